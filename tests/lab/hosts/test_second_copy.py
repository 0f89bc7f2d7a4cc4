"""The share is destroyed in mid-round, and a new one is made of the second copy.

Two test hosts run the real scripts, sshd and rsync. One has the lab's share as a folder.
"""

import shutil
import time

import pytest

from olympiad.marshal.history.store import Store
from olympiad.marshal.journal.model import journal
from tests.lab.hosts.backup_hosts import move_the_share
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots two more hosts, and restarts every seat")]

SEATS = ["seat-01", "seat-02", "seat-03"]
AS_THE_COPIER = "ssh -F /etc/olympiad/backup/ssh_config"


def copy_status(venue):
    return venue.json("status")["backup"]


def check_that_its_key_reads_the_stewards_folder_and_no_more(venue, copier):
    def can(command):
        return bool(copier.run(f"{command} </dev/null >&2 && echo yes || true"))

    rsync = f"rsync --rsh='{AS_THE_COPIER}'"
    assert can(f"{rsync} share::marshal/journal.jsonl")
    assert copier.run(f"{AS_THE_COPIER} share id </dev/null || true").startswith("@RSYNCD")
    assert not can(f"{rsync} share:/etc/hostname")
    assert not can(f"{rsync} share::marshal/../homes/")
    assert not can(f"{rsync} /etc/hostname share::marshal/")
    assert not can(f"{rsync} /etc/hostname share::incoming/")
    assert "PRIVATE KEY" not in venue.event.pulumi.run("stack", "export")


@pytest.mark.release
def test_everyone_is_back_with_their_work_their_tasks_and_the_clock(deployed, copier):
    venue, share = deployed, deployed.lab.share / "doomed"
    copy = copier.disk / "srv/copy/olympiad-copy/latest"
    (share / "marshal/tasks/final").mkdir()
    (share / "marshal/tasks/final/statement.md").write_text("Sort the paintings.")
    venue.olympiad("round", "start", "final", "--for", "5h")
    venue.olympiad("seat", "extend", "2", "10m", "--reason", "late")
    for seat in SEATS:
        with venue.contestant(seat) as visit:
            text = {"type": "file", "format": "text", "content": f"print('{seat}')"}
            visit.request("PUT", "/api/contents/solution.py", json=text).raise_for_status()
    saved = time.time()

    def is_copied(seat):
        last = Store(copy / "history" / seat).latest()
        return last and "solution.py" in last.files

    eventually(lambda: all(map(is_copied, SEATS)))
    print(f"in the copy {time.time() - saved:.0f} s after it was saved")
    eventually(lambda: copy_status(venue)["age"])
    check_that_its_key_reads_the_stewards_folder_and_no_more(venue, copier)
    assert "is newer than its copy" in venue.olympiad("backup", "restore", "--yes", status=1)

    share.rename(gone := share.with_name("gone"))
    shutil.rmtree(gone, ignore_errors=True)  # The steward may be writing in it.
    venue.olympiad("seat", "extend", "3", "5m", "--reason", "after the last copy")
    clock = venue.json("round", "status")["round"]
    move_the_share(venue, "")
    venue.olympiad("up", "--yes", "--override", "share lost")
    (venue.home("seat-01") / "solution.py").write_text("begun again")
    eventually(lambda: "not the share that was copied" in venue.olympiad("status"))
    assert all(map(is_copied, SEATS))
    began = time.time()
    said = venue.olympiad("backup", "restore", "--yes", "--reason", "drill")
    assert "kept as: solution.before-restore-1.py" in said
    print(f"restored in {(restored := time.time()) - began:.0f} s")

    for seat in SEATS:
        with venue.contestant(seat) as visit:
            assert visit.request("GET", "/files/solution.py").text == f"print('{seat}')"
    with venue.kernel("seat-01") as kernel:
        assert "paintings" in kernel.run("print(open('tasks/final/statement.md').read())")
    status = venue.json("round", "status")
    assert status["round"]["deadline"] == clock["deadline"]
    assert "seat-01" in status["proposed"]
    assert [each["seat"] for each in venue.journal("extend")] == ["seat-02", "seat-03"]
    eventually(lambda: float((copy / "backup/heartbeat").read_text()) > restored)
    kinds = [entry["kind"] for entry in journal.read((copy / "journal.jsonl").read_bytes())]
    assert {"start", "backup restore"} <= set(kinds)

    def pods():
        return {uid for uid, _ in venue.processes().values()}

    old = pods()
    venue.olympiad("round", "end", "--yes")
    eventually(lambda: len(pods() - old) == len(SEATS))
