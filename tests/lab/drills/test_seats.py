"""One contestant's worst, while the others work."""

import pytest

from olympiad.staff.client.visit import CellFailed
from tests.lab.drills.working import undisturbed
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("the drills wait out real timeouts")]

CULPRIT, OTHERS = "seat-01", ["seat-02", "seat-03", "seat-04", "seat-05"]
BOMB = "bomb() { bomb | bomb & }; bomb; sleep 9999"


def test_a_kernel_out_of_memory_dies_alone(hall):
    with undisturbed(hall, [CULPRIT, *OTHERS]):
        before = len(hall.journal("memory", CULPRIT))
        with hall.kernel(CULPRIT) as kernel, pytest.raises(CellFailed, match="died"):
            kernel.run("b'x' * 2**31")
        eventually(lambda: len(hall.journal("memory", CULPRIT)) > before)


@pytest.mark.release
def test_a_fork_bomb_stays_in_its_seat_and_a_restart_ends_it(hall):
    uid = hall.pod(CULPRIT)["metadata"]["uid"]
    before = hall.limits_met(uid)
    with undisturbed(hall, OTHERS), hall.contestant(CULPRIT) as visit:
        file = {"type": "file", "format": "text", "content": "kept"}
        assert visit.request("PUT", "/api/contents/before.txt", json=file).is_success
        with visit.kernel() as kernel:
            kernel.run(f"import subprocess; subprocess.Popen(['bash', '-c', {BOMB!r}], stderr=-3)")
            eventually(lambda: hall.limits_met(uid) > before)
            hall.olympiad("seat", "restart", CULPRIT)
    with hall.contestant(CULPRIT) as visit:
        assert visit.request("GET", "/files/before.txt").text == "kept"
