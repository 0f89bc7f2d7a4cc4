"""What the lab's one kind of seat cannot show."""

import pytest

from tests.events import SECRET, objects, run_program


def recording(changes, **options):
    return run_program(
        {"seats.count": 1, "pools.a100.hosts": "w"} | changes, preview=True, **options
    )


def environment(hall, seat):
    """The variables that the seat's container starts with."""
    (container,) = objects(hall, "StatefulSet")[seat]["spec"]["template"]["spec"]["containers"]
    (source,) = container["envFrom"]
    shared = objects(hall, "ConfigMap")[source["configMapRef"]["name"]]["data"]
    return shared | {each["name"]: each["value"] for each in container["env"]}


def template(changes, **options):
    return objects(recording(changes, **options), "StatefulSet")["seat-01"]["spec"]["template"]


@pytest.mark.parametrize(
    ("gpu", "device"),
    [
        ({"model": "A100-80GB", "mig": "2g.20gb"}, {"nvidia.com/mig-2g.20gb": "1"}),
        ({"model": "H200", "count": 8}, {"nvidia.com/gpu": "1"}),
        (None, {}),
    ],
)
def test_requests_equal_limits_with_one_device(gpu, device):
    (container,) = template({"pools.a100.gpu": gpu})["spec"]["containers"]
    share = {"cpu": "8", "memory": "64Gi"} | device
    assert container["resources"] == {"requests": share, "limits": share}
    assert {"name": "NVIDIA_VISIBLE_DEVICES", "value": "void"} in container["env"]


@pytest.mark.parametrize(("cpu", "threads"), [(8, "8"), (2.9, "2"), ("500m", "1")])
def test_thread_counts_follow_the_cpu_limit(cpu, threads):
    variables = environment(recording({"seats.cpu": cpu}), "seat-01")
    assert {value for name, value in variables.items() if "THREADS" in name} == {threads}


def test_each_seat_has_its_roles_variables_and_restarts_when_they_change():
    hall = recording({"roles.jury": {"count": 1, "cpu": 2}})
    seat, jury = (environment(hall, each) for each in ("seat-01", "jury-01"))
    assert (seat["SEAT"], seat["OMP_NUM_THREADS"]) == ("seat-01", "8")
    assert (jury["SEAT"], jury["OMP_NUM_THREADS"]) == ("jury-01", "2")
    before = objects(hall, "StatefulSet")["seat-01"]["spec"]["template"]
    assert template({}) == before != template({"event.timezone": "Asia/Tokyo"})


def test_a_new_secret_restarts_the_seat():
    assert template({}, secret=SECRET) != template({}, secret=SECRET.upper())


@pytest.mark.parametrize(
    "change",
    [{"event.name": "Other"}, {"seats.disk": "1Ti"}, {"network.allow": []}, {"event.port": 8443}],
)
def test_what_a_seat_does_not_hold_does_not_restart_it(change):
    assert template(change) == template({})


def test_a_share_that_moves_gets_new_volumes():
    before = objects(recording(unwatched := {"monitoring.enabled": False}), "PersistentVolume")
    after = objects(recording(unwatched | {"storage.nfs.path": "/srv/other"}), "PersistentVolume")
    assert len(before) == 14
    assert not before.keys() & after.keys()
    assert {volume["spec"]["persistentVolumeReclaimPolicy"] for volume in after.values()} == {
        "Retain"
    }
