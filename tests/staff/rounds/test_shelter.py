"""Sheltering a seat and admitting a worker, from the command line to the gate and the steward."""

import json
import time
from copy import deepcopy

import pytest

from olympiad.config.stack.stackfile import read_plan
from olympiad.marshal import kube
from olympiad.marshal.hall.model.kube_objects import NODES, SEAT_PODS, SEAT_SERVERS
from olympiad.marshal.hall.model.seat_pods import by_name
from olympiad.marshal.recovery.model.marks import EXTRA_SLICE, SINCE, TAINT
from olympiad.marshal.recovery.model.resizing import TAKEN_OVER
from olympiad.marshal.recovery.model.room import with_room
from olympiad.marshal.recovery.model.shelter import as_ordered
from olympiad.marshal.recovery.resizer import Resizer
from olympiad.staff import repair
from olympiad.staff.repair import evacuation, shelter
from tests.events import objects, run_program

FULL, EXTRA = "nvidia.com/mig-2g.20gb", "nvidia.com/mig-1g.20gb"
OWN, SMALL = {"cpu": "8", "memory": "64Gi", FULL: "1"}, {"cpu": "6", "memory": "52Gi", EXTRA: "1"}
SEATS = [f"seat-0{number}" for number in range(1, 6)]


def put_worker(contest, name, verdict=None, full=3, extra=1):
    offers = {"cpu": "31750m", "memory": "250Gi", FULL: str(full), EXTRA: str(extra)}
    taints = [{"key": TAINT, "value": verdict, "effect": "NoSchedule"}] if verdict else []
    status = {"allocatable": offers, "conditions": [{"type": "Ready", "status": "True"}]}
    about = {"name": name, "labels": {"olympiad/pool": "a100"}}
    contest.api.put(NODES, {"metadata": about, "spec": {"taints": taints}, "status": status})


def put_seat(contest, seat, worker, requests=OWN, revision="own", **marks):
    pod = contest.api.seat(seat, worker=worker)
    labels = {"olympiad/role": "contestant", "olympiad/seat": seat}
    pod["metadata"]["labels"] |= labels | {"controller-revision-hash": revision}
    pod["metadata"]["annotations"] |= marks | (
        {EXTRA_SLICE: "1g.20gb"} if EXTRA in requests else {}
    )
    pod["spec"] |= {"nodeSelector": {"olympiad/pool": "a100"}}
    pod["spec"] |= {"containers": [{"resources": {"requests": requests}}]}
    contest.api.put(SEAT_PODS, pod)


@pytest.fixture
def hall(contest, monkeypatch):
    """Worker w1 is full, and w2 is lost with seat-04 and seat-05. No command waits."""
    contest.seat_people("Anna", "Boris", "Chen", "Dara", "Emil")
    contest.deploy(**{"pools.a100.hosts": ["w1", "w2"]})
    put_worker(contest, "w1")
    put_worker(contest, "w2", "lost")
    for seat in SEATS[:3]:
        put_seat(contest, seat, "w1")
    for seat in SEATS[3:]:
        put_seat(contest, seat, "w2", **{SINCE: "1"})
    for module in (repair, shelter, evacuation):
        monkeypatch.setattr(module, "PATIENCE_SECONDS", 0)
    return contest


def ordered(hall, *command):
    return "The order stands" in hall("seat", *command).err


def test_the_order_gives_one_extra_slice_to_one_stranded_seat(hall):
    assert "node evacuate w1" in hall("seat", "shelter", "1").err
    assert "is not on an extra slice" in hall("seat", "unshelter", "4").err
    assert hall.state.extra_places("a100") == 2
    assert ordered(hall, "shelter", "5")
    assert "already been sent" in hall("seat", "shelter", "5").err
    assert "no extra slice is free for seat-04" in hall("seat", "shelter", "4").err
    assert (hall.kinds(), hall.state.extra_places("a100")) == (["shelter"], 1)

    pods, nodes = hall.api.items(SEAT_PODS), hall.api.items(NODES)
    assert with_room({"w2"}, pods, nodes) == set()
    assert with_room({"w2"}, as_ordered(hall.state, {"w2"}, pods), nodes) == {"seat-05-0"}


def test_a_refusal_for_one_seat_is_told_though_the_wait_for_another_fails(hall):
    said = hall("seat", "shelter", "4", "5").err
    assert "no extra slice is free for seat-05" in said
    assert hall.kinds() == ["shelter"]


def test_a_seat_that_has_a_full_place_or_no_extra_slice_is_not_sheltered(hall):
    hall.api.remove(SEAT_PODS, "seat-01-0")
    assert "on its way to a full place" in hall("seat", "shelter", "4").err
    hall.deploy(**{"pools.a100.gpu.extra": None})
    assert "has no extra slices" in hall("seat", "shelter", "5").err
    assert hall.kinds() == []


@pytest.fixture
def sheltered(hall):
    assert ordered(hall, "shelter", "5")
    put_seat(hall, "seat-05", "w1", SMALL, "small")
    return hall


def test_a_seat_goes_back_only_when_there_is_room_that_no_stranded_seat_needs(sheltered):
    hall = sheltered
    hall.api.remove(SEAT_PODS, "seat-01-0")  # That place is seat-04's.
    assert "no full place is free" in hall("seat", "unshelter", "5").err
    told = json.loads(hall("status", "--json").out)
    waiting = {"seat": "seat-05", "speed": "half speed", "room": False}
    assert told["extra"] == {"planned": 2, "offered": 1, "sheltered": [waiting]}
    assert [seat["extra"] for seat in told["seats"]] == [None] * 4 + ["1g.20gb"]
    put_worker(hall, "w2")
    assert "there is room for `olympiad seat unshelter seat-05`" in hall("status").out
    assert ordered(hall, "unshelter", "5")
    assert not hall.state.sheltered


def test_a_seat_goes_back_by_itself_only_with_room_and_between_rounds(sheltered):
    def is_still_sheltered():
        (resizer := Resizer()).state = sheltered.state
        resizer.bring_back()
        return bool(sheltered.state.sheltered)

    assert is_still_sheltered()
    sheltered.ran("practice", ended=-600)
    put_worker(sheltered, "w2")
    assert is_still_sheltered()
    sheltered("round", "end", "--yes")
    time.sleep(max(0, sheltered.state.planned.last_deadline - time.time()))
    assert not is_still_sheltered()
    assert sheltered.api.orders[-1]["by"] == "the steward"


def test_the_steward_resizes_a_seat_again_after_pulumi_and_replaces_only_the_right_pod(
    hall, monkeypatch
):
    made = objects(run_program({"seats.count": 5}, preview=True), "StatefulSet")["seat-05"]
    made["metadata"]["generation"], own = 1, made["spec"]["template"]

    def store(server):
        """As Kubernetes does for whoever applies as Pulumi's field manager."""
        old = hall.api.get(SEAT_SERVERS, "seat-05") or made
        server = deepcopy(server)
        taken = {k: v for k, v in old["metadata"]["labels"].items() if k == TAKEN_OVER}
        server["metadata"] |= {"labels": server["metadata"]["labels"] | taken, "generation": 1}
        server["spec"]["updateStrategy"] = old["spec"].get("updateStrategy", {})
        revision = "own" if server["spec"]["template"] == own else "small"
        status = {"observedGeneration": 1, "updateRevision": revision}
        hall.api.put(SEAT_SERVERS, server | {"status": status})

    def settle():
        """Each step is taken by a new steward. The result is the StatefulSet's spec."""
        for _ in range(4):
            (resizer := Resizer()).state = hall.state
            resizer.servers = by_name({"items": hall.api.items(SEAT_SERVERS, TAKEN_OVER)})
            resizer.look()
        return hall.api.get(SEAT_SERVERS, "seat-05")["spec"]

    monkeypatch.setattr(
        kube, "apply", lambda _, body, manager: manager == "olympiad" and store(body)
    )
    store(made)
    assert ordered(hall, "shelter", "5")
    small = settle()
    (container,), volumes = (small["template"]["spec"][it] for it in ("containers", "volumes"))
    assert container["resources"] == {"requests": SMALL, "limits": SMALL}
    assert {"name": "OMP_NUM_THREADS", "value": "6"} in container["env"]
    assert {"name": "shm", "emptyDir": {"medium": "Memory", "sizeLimit": "13Gi"}} in volumes
    assert small["updateStrategy"] == {"type": "OnDelete"}
    assert hall.api.get(SEAT_PODS, "seat-05-0")  # Only a warden may move it off its lost worker.

    put_seat(hall, "seat-05", "w1", SMALL, "small")
    store(made)
    assert settle() == small
    assert hall.api.get(SEAT_PODS, "seat-05-0")

    put_worker(hall, "w2")
    assert ordered(hall, "unshelter", "5")
    assert settle()["template"] == own
    assert not hall.api.get(SEAT_PODS, "seat-05-0")
    put_seat(hall, "seat-05", "w2")
    assert settle()["updateStrategy"] == {"type": "RollingUpdate"}
    assert (
        hall.api.get(SEAT_SERVERS, "seat-05")["metadata"]["annotations"]
        == made["metadata"]["annotations"]
    )

    put_worker(hall, "w2", "lost")
    assert ordered(hall, "shelter", "5")
    settle()
    put_worker(hall, "w2")  # It comes back before a warden has moved the seat.
    assert (settle()["template"], hall.state.sheltered) == (own, {})
    assert hall.api.get(SEAT_PODS, "seat-05-0")


@pytest.mark.parametrize(("full", "extra"), [(0, 0), (3, 0), (3, 1)])
def test_admit_succeeds_only_for_a_worker_that_offers_its_slices(hall, full, extra):
    put_worker(hall, "w2", "evacuated", full, extra)
    said = hall("node", "admit", "w2")
    assert ("may take seats" in said.out, "is short of slices" in said.err) == (extra, not extra)
    assert hall.api.get(NODES, "w2")["spec"]["taints"] == []


def test_admit_does_not_release_a_change_of_driver_in_mid_round(hall, monkeypatch):
    driver = read_plan(hall.stack_file).event.versions.nvidia_driver
    monkeypatch.setattr(evacuation, "operators_driver", lambda _: driver)
    old = {"nodeName": "w1", "containers": [{"name": "nvidia-driver-ctr", "image": "driver:1-os"}]}
    hall.api.put("/api/v1/namespaces/gpu-operator/pods", {"metadata": {"name": "d"}, "spec": old})
    put_worker(hall, "w2", "evacuated")
    hall.ran("practice", ended=-600)
    assert "restart their seats in mid-round" in hall("node", "admit", "w2").err
    assert hall.api.get(NODES, "w2")["spec"]["taints"]
