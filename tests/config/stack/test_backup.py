import pytest

from olympiad.config.plan.arrangements import Flow, flows
from olympiad.config.plan.cautions import warnings_about
from tests.events import event, own_cluster, plan, problems

BACKUP = {"backup": {"host": "192.0.2.21", "path": "/srv/copy"}}
NFS, WORKER = "192.0.2.20", "192.0.2.101"
SHARED = {"storage": {"hostPath": {"path": "/srv/olympiad", "shared": True}}}
EXISTING = {"storage.nfs.existing": True}


@pytest.mark.parametrize(
    ("changes", "source"),
    [
        ({}, NFS),
        (SHARED, WORKER),
        (SHARED | {"backup.host": WORKER}, WORKER),
        (EXISTING | {"backup.source": {"host": "192.0.2.21", "path": "/mnt/a"}}, "192.0.2.21"),
    ],
)
def test_each_kind_of_storage_has_a_source_that_is_logged_in_to(changes, source):
    planned = plan(BACKUP | changes)
    copier = planned.event.backup.host
    assert planned.event.backup_hosts == (copier, source)
    assert {planned.event.logins[host].user for host in (copier, source)} == {"ubuntu"}
    assert Flow(copier, source, "TCP 22") in flows(planned)


def test_a_host_keeps_the_login_that_it_has():
    logins = event(BACKUP | {"backup.ssh": {"user": "keeper"}}).logins
    assert (logins["192.0.2.21"].user, logins[NFS].user) == ("keeper", "ubuntu")


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"backup.host": NFS}, "backup.host: 192.0.2.20 holds the share"),
        ({"storage": {"hostPath": "/srv/a"}, "backup.host": WORKER}, "would be lost with it"),
        (SHARED | {"backup.path": "/srv/olympiad/copy"}, "must not be within the share"),
        (EXISTING, "backup.source: an existing NFS server is never logged in to"),
        ({"backup.path": "/srv/a b"}, "backup.path: '/srv/a b' may hold only"),
        ({"backup.path": None}, "backup.path"),
    ],
)
def test_refused(changes, words):
    (problem,) = problems(BACKUP | changes)
    assert words in problem


def test_a_cluster_that_exists_gives_no_login(tmp_path):
    (problem,) = problems(own_cluster(tmp_path) | BACKUP)
    assert problem == f"backup.ssh: is needed to log in to 192.0.2.21 and {WORKER}"


def test_only_a_copy_on_a_second_machine_goes_without_a_warning():
    roomy = BACKUP | {"seats.count": 3}
    assert warnings_about(plan(roomy)) == []
    last_machine = {"backup.host": NFS, "backup.source": {"host": NFS, "path": "/srv/olympiad"}}
    (warning,) = warnings_about(plan(roomy | last_machine))
    assert "would be lost with it" in warning


SERVERS = FIRST, SECOND, THIRD = "192.0.2.10", "192.0.2.11", "192.0.2.12"
THREE = {"cluster.rke2.servers": list(SERVERS)}


@pytest.mark.parametrize(
    ("changes", "hosts"),
    [
        ({}, (FIRST, NFS)),
        ({"backup": True}, (FIRST, NFS)),
        (THREE, (FIRST, NFS)),
        (THREE | {"storage.nfs.host": "192.0.2.22"}, (FIRST, "192.0.2.22")),
        (THREE | {"storage.nfs.host": THIRD}, (FIRST, THIRD)),
        (THREE | {"storage.nfs.host": FIRST}, (SECOND, FIRST)),
        (THREE | {"pools.a100.hosts": [FIRST, WORKER], "seats.count": 1}, (SECOND, NFS)),
        (SHARED, (FIRST, WORKER)),
        (EXISTING, (FIRST, FIRST)),
        ({"storage.nfs.host": FIRST}, ()),
        ({"backup": False}, ()),
        ({"backup": "false"}, ()),
    ],
)
def test_unasked_the_first_server_with_neither_seats_nor_the_share_keeps_it(changes, hosts):
    planned = plan(changes)
    assert planned.event.backup_hosts == hosts
    assert any("There is no second copy" in each for each in warnings_about(planned)) == (not hosts)
    assert set(hosts) <= planned.event.logins.keys()


def test_a_cluster_that_exists_has_no_machine_for_a_default_copy(tmp_path):
    assert event(own_cluster(tmp_path)).second_copy is None


@pytest.mark.parametrize("value", ["off", 0, ["192.0.2.21"]])
def test_only_false_turns_it_off(value):
    assert problems({"backup": value}) == [
        "backup: must be false, or a group of settings with host and path"
    ]


def test_a_misspelt_key_is_named():
    assert "backup.paht: unknown key; did you mean 'path'?" in problems(BACKUP | {"backup.paht": 1})
