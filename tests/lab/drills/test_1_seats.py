"""One contestant's worst, while the others work."""

import pytest

from olympiad.visit import CellFailed
from tests.lab.drills.working import undisturbed
from tests.waiting import eventually

pytestmark = pytest.mark.lab

CULPRIT, OTHERS = "seat-01", ["seat-02", "seat-03", "seat-04", "seat-05"]
BOMB = "bomb() { bomb | bomb & }; bomb; sleep 9999"


def save(visit, name, text):
    file = {"type": "file", "format": "text", "content": text}
    return visit.request("PUT", f"/api/contents/{name}", json=file)


def test_a_kernel_out_of_memory_dies_alone(hall):
    with undisturbed(hall, [CULPRIT, *OTHERS]):
        with hall.kernel(CULPRIT) as kernel, pytest.raises(CellFailed, match="died"):
            kernel.run("b'x' * 2**31")
        eventually(lambda: hall.journal("memory", CULPRIT))


def test_a_fork_bomb_stays_in_its_seat_and_a_restart_ends_it(hall):
    uid = hall.pod(CULPRIT)["metadata"]["uid"]
    with undisturbed(hall, OTHERS), hall.contestant(CULPRIT) as visit:
        assert save(visit, "before.txt", "kept").is_success
        with visit.kernel() as kernel:
            kernel.run(f"import subprocess; subprocess.Popen(['bash', '-c', {BOMB!r}], stderr=-3)")
            eventually(lambda: hall.limits_met(uid))
            hall.olympiad("seat", "restart", CULPRIT)
    with hall.contestant(CULPRIT) as visit:
        assert visit.request("GET", "/files/before.txt").text == "kept"


def test_a_full_home_refuses_a_save_and_keeps_the_last_and_full_scratch_space_stops_none(hall):
    home, fill = hall.home(CULPRIT), "open(%r, 'wb', buffering=0).writelines([bytes(2**20)] * 99)"
    hall.run_inside("mount", "-t", "tmpfs", "-o", "size=2m,uid=1000,gid=100", "tmpfs", home)
    try:
        hall.delete_pod(CULPRIT)
        with undisturbed(hall, OTHERS), hall.contestant(CULPRIT) as visit, visit.kernel() as kernel:
            with pytest.raises(CellFailed, match="No space left"):
                kernel.run(fill % "/tmp/filler")
            assert save(visit, "work.txt", "first").is_success
            with pytest.raises(CellFailed, match="No space left"):
                kernel.run(fill % "filler")
            assert "No space left" in save(visit, "work.txt", "second").text
            assert hall.run_inside("ls", "-A", home).split() == ["filler", "work.txt"]
            assert visit.request("GET", "/files/work.txt").text == "first"
            visit.request("DELETE", "/api/contents/filler").raise_for_status()
            assert save(visit, "work.txt", "second").is_success
    finally:
        hall.run_inside("umount", "--lazy", home)
        hall.delete_pod(CULPRIT)
