"""The share is destroyed in mid-round, and a new one is made of the second copy.

Two test hosts run the real scripts, sshd and rsync. One has the lab's share as a folder.
"""

import json
import shutil
import time

import pytest

from olympiad.marshal.model import journal
from olympiad.marshal.steward.store import Store
from tests.lab.hosts.machines import Machine
from tests.lab.hosts.venue import Stage
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots two more hosts, and restarts every seat")]

SOURCE, COPIER = "10.40.0.120", "10.40.0.121"
SEATS = ["seat-01", "seat-02", "seat-03"]
AS_THE_COPIER = "ssh -F /etc/olympiad/backup/ssh_config"


def ask(venue, *arguments, status=0):
    done = venue.olympiad(*arguments)
    print("$ olympiad", *arguments, f"\n{done.stderr}{done.stdout}")
    assert done.returncode == status
    return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr


def move_the_share(venue, folder):
    """In the stack file, to that folder of the lab's."""
    (path := venue.lab.share / folder).mkdir(exist_ok=True)
    source = {"host": SOURCE, "path": f"/srv/share/{folder}"}
    storage = {"hostPath": {"path": str(path), "shared": True}}
    venue.event.set(storage=storage, backup={"source": source})


def copy_status(venue):
    return ask(venue, "status", "--json")["backup"]


@pytest.fixture
def copier(deployed, debian_root):
    venue, public_key = deployed, (deployed.event.folder / "key.pub").read_text()
    (link := venue.lab.folder / "hosts" / SOURCE / "share").parent.mkdir(parents=True)
    link.symlink_to(venue.lab.share)
    machines = [Machine(venue, name, debian_root, public_key) for name in (SOURCE, COPIER)]
    for machine in machines:
        machine.await_boot()
    venue.stage = Stage.SPENT  # Until the test has passed.
    with venue.tried():
        backup = {"host": COPIER, "path": "/srv/copy", "ssh": {"user": "organiser", "key": "key"}}
        venue.event.set(backup=backup, history={"every": "2s"})
        move_the_share(venue, "doomed")
        venue.doctor("--trust-new")
        venue.up()
        yield machines[1]
    machines[1].run("systemctl stop olympiad-copy || true")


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
    ask(venue, "round", "start", "final", "--for", "5h")
    ask(venue, "seat", "extend", "2", "10m", "--reason", "late")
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
    assert "is newer than its copy" in ask(venue, "backup", "restore", "--yes", status=1)

    share.rename(gone := share.with_name("gone"))
    shutil.rmtree(gone, ignore_errors=True)  # The steward may be writing in it.
    ask(venue, "seat", "extend", "3", "5m", "--reason", "after the last copy")
    clock = ask(venue, "round", "status", "--json")["round"]
    move_the_share(venue, "")
    ask(venue, "up", "--yes", "--override", "share lost")
    (venue.home("seat-01") / "solution.py").write_text("begun again")
    eventually(lambda: "not the share that was copied" in ask(venue, "status"))
    assert all(map(is_copied, SEATS))
    began = time.time()
    said = ask(venue, "backup", "restore", "--yes", "--reason", "drill")
    assert "kept as: solution.before-restore-1.py" in said
    print(f"restored in {(restored := time.time()) - began:.0f} s")

    for seat in SEATS:
        with venue.contestant(seat) as visit:
            assert visit.request("GET", "/files/solution.py").text == f"print('{seat}')"
    with venue.kernel("seat-01") as kernel:
        assert "paintings" in kernel.run("print(open('tasks/final/statement.md').read())")
    status = ask(venue, "round", "status", "--json")
    assert status["round"]["deadline"] == clock["deadline"]
    assert "seat-01" in status["proposed"]
    assert [each["seat"] for each in venue.journal("extend")] == ["seat-02", "seat-03"]
    eventually(lambda: float((copy / "backup/heartbeat").read_text()) > restored)
    kinds = [entry["kind"] for entry in journal.read((copy / "journal.jsonl").read_bytes())]
    assert {"start", "backup restore"} <= set(kinds)

    def pods():
        return {uid for uid, _ in venue.processes().values()}

    old = pods()
    ask(venue, "round", "end", "--yes")
    eventually(lambda: len(pods() - old) == len(SEATS))  # The next test counts restarts.
    venue.stage = Stage.DEPLOYED
