import pytest
import yaml

from olympiad.components.rke2 import scripts
from olympiad.components.rke2.files import node_files
from olympiad.config.plan.credentials import Keyring
from olympiad.deploy.program.recording import Secret
from tests.events import SECRET, event, run_program

KEYRING, SERVER, WORKER = Keyring(SECRET), "192.0.2.10", "192.0.2.101"
PROXIED = {"sources.proxy": "http://192.0.2.1:3128", "sources.noProxy": "192.0.2.0/24"}


@pytest.fixture(scope="module")
def venue():
    return run_program({"seats.count": 1, "cluster.rke2.api": "127.0.0.1:7000"}, preview=True)


def test_no_command_can_undo_anything_or_show_a_secret(venue):
    commands = [each.inputs for each in venue.resources if each.type == "command:remote:Command"]
    assert {command["create"] for command in commands} == {
        "sudo -n timeout --kill-after=20 1200 bash -s"
    }
    for command in commands:
        assert not {"delete", "triggers", "environment"} & command.keys()
        assert isinstance(command["stdin"], Secret)


def test_the_hall_waits_for_its_nodes_charts_and_share(venue):
    namespace = next(each for each in venue.resources if each.name == "hall-perimeter-seats")
    assert {urn.rpartition("::")[2] for urn in namespace.dependencies} == {
        "charts-cert-manager",
        "charts-csi-driver-nfs",
        "charts-gpu-operator",
        "nfs",
        "rke2-members",
    }


@pytest.mark.parametrize("host", [SERVER, WORKER])
@pytest.mark.parametrize(
    "change",
    [
        {"pools.a100.hosts": "192.0.2.[101:123]"},
        {"seats.count": 3, "pools.a100.gpu.mig": "4g.40gb"},
        {"cluster.rke2.servers": ["192.0.2.11", SERVER, "192.0.2.12"]},
        {"cluster.rke2.interface": "eth1", "event.domain": "other.example.org"},
    ],
)
def test_what_is_not_a_nodes_business_does_not_restart_it(host, change):
    before, after = (node_files(event(PROXIED | each), KEYRING, host) for each in ({}, change))
    assert before == after


def test_a_proxy_and_mirrors_reach_every_node():
    changed = event(PROXIED | {"sources.mirrors": {"quay.io": "https://mirror.example.org"}})
    files = node_files(changed, KEYRING, WORKER)
    environment = dict(line.split("=") for line in files["/etc/default/rke2-agent"].splitlines())
    assert environment["HTTPS_PROXY"] == "http://192.0.2.1:3128"
    assert {"192.0.2.0/24", "10.43.0.0/16"} <= set(environment["NO_PROXY"].split(","))
    mirrors = yaml.safe_load(files["/etc/rancher/rke2/registries.yaml"])["mirrors"]
    assert mirrors == {"*": {}, "quay.io": {"endpoint": ["https://mirror.example.org"]}}
    assert scripts.prepare(changed, KEYRING, WORKER, {}).values["proxy"] == "http://192.0.2.1:3128"


def test_a_server_that_is_in_a_pool_is_one_node_that_takes_seats():
    box = event({"pools.a100.hosts": SERVER, "seats.count": 3})
    assert box.nodes == (SERVER,)
    assert scripts.join(box, KEYRING, SERVER).values["role"] == "server"
    assert "olympiad/pool=a100" in scripts.members(box).values["labels"]["node-192-0-2-10"]


def test_each_node_has_an_nfs_identity_of_its_own_that_no_other_changes():
    def identities(venue):
        return {h: scripts.prepare(venue, KEYRING, h, {}).values["nfs_client"] for h in venue.nodes}

    before, after = identities(event()), identities(event({"pools.a100.hosts": "192.0.2.[99:122]"}))
    assert before.items() <= after.items()
    assert len(set(after.values())) == 25
    assert all(each.isalnum() and len(each) < 64 for each in after.values())  # The kernel's limit.


def test_nothing_else_asks_for_the_seats_image_before_one_worker_has_it(venue):
    image = event().seats.image
    first, *rest = sorted(
        (r for r in venue.resources if "template" in r.inputs.get("spec", {})),
        key=lambda each: each.name != "hall-first-pull",
    )
    runs_it = [each for each in rest if image in repr(each.inputs)]
    assert sorted(each.name for each in runs_it) == ["hall-image-keeper", "seat-01"]
    assert all(first.urn in each.dependencies for each in runs_it)


def test_the_destroy_guard_goes_before_all_of_the_hall_and_its_monitoring(venue):
    made = [each for each in venue.resources if "kind" in each.inputs]
    own = [each for each in made if each.name == "destroy-guard"]
    (guard,) = (each for each in own if each.inputs["kind"] == "ConfigMap")
    assert {each.urn for each in made} - guard.dependencies == {
        each.urn for each in own if not each.type.endswith("Binding")
    }
