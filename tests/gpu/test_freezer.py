"""A warden freezes, thaws and ends the processes of a seat that is computing on the card."""

import os
import select
import uuid
from pathlib import Path

import pytest

from olympiad.marshal.recovery.freezer import Freezer
from tests.gpu.card import GIB, HOLD
from tests.gpu.test_probe import probe
from tests.waiting import eventually

pytestmark = pytest.mark.gpu

TOP = Path("/sys/fs/cgroup")
COMPUTE = f"""{HOLD}
from olympiad.staff.check.inside import cuda as probe
probe.find_spec = lambda _: None  # PyTorch would only slow it.
while True:
    probe.gpu()  # It raises an error if any result is wrong.
    print()
"""


@pytest.fixture
def pod():
    """The UID and the control group of a pod that has no processes yet."""
    uid, top = str(uuid.uuid4()), TOP if (TOP / "cgroup.procs").exists() else TOP / "freezer"
    try:
        (group := top / f"gpu-test-pod{uid}").mkdir()
    except OSError as error:
        pytest.skip(f"needs root, and a freezer among the control groups: {error}")
    yield uid, group
    eventually(lambda: not (group / "cgroup.procs").read_text(), seconds=30)
    group.rmdir()


def computes(process, seconds):
    """Whether it has finished a computation since this was last asked, or does within that time."""
    ready, _, _ = select.select([process.stdout], [], [], seconds)
    return bool(ready and os.read(process.stdout.fileno(), 2**16))


def is_frozen(group):
    if (events := group / "cgroup.events").exists():
        return "frozen 1" in events.read_text()
    return (group / "freezer.state").read_text().strip() == "FROZEN"


def test_a_frozen_process_keeps_its_memory_harms_no_other_and_goes_on_when_thawed(card, pod):
    (uid, group), freezer = pod, Freezer(TOP)
    with card.freed_afterwards() as before, card.running(COMPUTE) as process:
        (group / "cgroup.procs").write_text(str(process.pid))
        assert computes(process, 60)
        try:
            freezer.set(uid, frozen=True)
            eventually(lambda: is_frozen(group), seconds=30)
            computes(process, 0)
            assert card.memory()[0] - before >= 2 * GIB
            assert probe(card)["count"]
            assert not computes(process, 1)
        finally:
            freezer.set(uid, frozen=False)
        assert computes(process, 60)
        assert computes(process, 60)  # This one began after the thaw.
        freezer.end(uid)
        assert process.wait(30) == -9
