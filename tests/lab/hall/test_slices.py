"""Seats get their slices from the kubelet's device manager, containerd and nvidia-ctk's CDI file.

The cards are those of the lab's mock driver. These tests show which slice reaches which seat, and
that our programs find and read it through the driver's libraries. They show nothing of computing.
"""

import json
import re
from collections import Counter

import pytest

from olympiad.cluster.readiness.workers import diagnose_worker
from olympiad.config.stack.stackfile import read_plan
from olympiad.lab import faults
from olympiad.lab.layout import WORKERS
from tests.waiting import eventually

pytestmark = pytest.mark.lab

SLICE_MEMORY = 19968 << 20
TAKE_MEMORY = """
import ctypes
cuda, context, address = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
cuda.cuInit(0), cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
cuda.cuCtxSetCurrent(context)
print(cuda.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(3 << 30)))
"""


def in_seat(hall, seat, *command):
    return hall.lab.kubectl("exec", "-n", "olympiad", f"{seat}-0", "--", *command)


def slices_seen(hall, seat):
    return re.findall(r"MIG (\S+) .*UUID: (\S+)\)", in_seat(hall, seat, "nvidia-smi", "-L"))


def slices_given(hall):
    """By each pod's UID, from the kubelets' own records."""
    given = {}
    for worker in WORKERS:
        plugins = hall.lab.folder / "run" / worker / "lib/kubelet/device-plugins"
        record = json.loads((plugins / "kubelet_internal_checkpoint").read_text())
        for entry in record["Data"]["PodDeviceEntries"] or ():
            profile = entry["ResourceName"].removeprefix("nvidia.com/mig-")
            uuids = [uuid for group in entry["DeviceIDs"].values() for uuid in group]
            given[entry["PodUID"]] = [(profile, uuid) for uuid in uuids]
    return given


def assert_each_seat_has_its_own(hall):
    seen, given = {seat: slices_seen(hall, seat) for seat in hall.urls}, slices_given(hall)
    assert seen == {seat: given[hall.pod(seat)["metadata"]["uid"]] for seat in hall.urls}
    assert [profile for ((profile, _),) in seen.values()] == ["2g.20gb"] * len(seen)
    assert len({uuid for ((_, uuid),) in seen.values()}) == len(seen)


def test_a_seat_sees_the_slice_that_it_was_given_and_no_other(hall):
    assert_each_seat_has_its_own(hall)
    in_a_gate = ("exec", "-n", "olympiad-system", "daemonset/gate", "--")
    assert "nvidia" not in hall.lab.kubectl(*in_a_gate, "ls", "/dev", "/usr/bin")


def test_the_panel_shows_what_a_kernel_takes_of_its_own_slice(hall):
    def shown(visit):
        return visit.request("GET", "/olympiad/seat").json()["usage"].get("gpu")

    with hall.contestant("seat-02") as visit:
        with visit.kernel() as kernel:
            assert kernel.run(TAKE_MEMORY) == "0"
            eventually(lambda: shown(visit) == [3 << 30, SLICE_MEMORY], seconds=30)
        eventually(lambda: shown(visit) == [0, SLICE_MEMORY], seconds=30)


@pytest.mark.slow("waits twice for a kubelet's report")
def test_seats_keep_their_slices_while_the_device_plugin_restarts(hall):
    workers = {seat: hall.pod(seat)["spec"]["nodeName"] for seat in hall.urls}
    ((worker, _),) = Counter(workers.values()).most_common(1)
    staying, restarted = (seat for seat in workers if workers[seat] == worker)
    before, own = hall.processes(), slices_seen(hall, staying)

    with faults.without_slices(hall.lab, worker):
        assert slices_seen(hall, staying) == own
        gpu = read_plan(hall.event.stack_file).seat(staying).gpu
        assert "offers 0 of 3" in str(diagnose_worker(hall.get("nodes")[worker], gpu))
    assert hall.processes() == before

    hall.delete_pod(restarted)  # The new plugin must not hand out a slice that is in use.
    assert_each_seat_has_its_own(hall)
