"""What one NFS client sees just after another has written. This file runs in the emulated machine.

A scene is one process, so that no cache has time to expire between its steps. One that returns
`stale` shows with it that a plain `stat` was deceived, and so that the scene could have failed.
"""

import fcntl
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins.intake import hand_in
from olympiad.marshal.grading.model.requests import TakeHandIn
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.cut import Cut
from olympiad.marshal.history.snapshots import Snapshotter
from olympiad.marshal.history.store import Store
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.storage import homes, share
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.marshal.tasks.release import Tasks

MUCH = 2**30
SHARED = 0x2000  # FIEMAP_EXTENT_SHARED
HOME = Path("/seats/homes/seat-01")


def snapshotter_on(client):
    root = Path("/", client)
    return Snapshotter("seat-01", root / "homes/seat-01", Store(root / "marshal/history/seat-01"))


def texts(snapshotter, files):
    return {
        path: snapshotter.store.content(file["sha256"]).read_text() for path, file in files.items()
    }


def listed():
    return sorted(path.name for path in HOME.iterdir())


def last_second(as_of_a_deadline):
    snapshotter, out = snapshotter_on("share"), HOME / "out"
    out.mkdir()
    for name in ("overwritten", "replaced", "deleted"):
        (out / name).write_text("OLD")
    time.sleep(1.1)
    snapshotter.take(MUCH, MUCH)
    (out / "overwritten").write_text("NEW")
    for name in ("draft", "new"):
        (HOME / name).write_text("NEW")
    (HOME / "draft").replace(out / "replaced")
    (out / "deleted").unlink()
    kept = snapshotter.pin("x", MUCH, *[time.time()] * as_of_a_deadline)
    return {"files": texts(snapshotter, kept.files), "said": kept.notes | kept.doubts}


def overwritten_in_place(client):
    """Nothing in its folder changes, so nothing else makes the client ask again."""
    snapshotter = snapshotter_on(client)
    (HOME / "answer").write_text("OLD")
    time.sleep(1.1)
    snapshotter.take(MUCH, MUCH)
    snapshotter.take(MUCH, MUCH)
    seen = (snapshotter.home / "answer").stat().st_ctime_ns
    (HOME / "answer").write_text("NEW")
    stale = (snapshotter.home / "answer").stat().st_ctime_ns == seen
    return {
        "stale": stale,
        "files": texts(snapshotter, snapshotter.pin("x", MUCH, time.time()).files),
    }


def after_the_deadline():
    snapshotter = snapshotter_on("share")
    (HOME / "other").mkdir()
    for name in ("changed", "deleted", "other/answer"):
        (HOME / name).write_text("in time")
    time.sleep(1.1)
    snapshotter.take(MUCH, MUCH)
    deadline = time.time()
    time.sleep(2.5)
    snapshotter.take(MUCH, MUCH)
    (HOME / "changed").write_text("too late")
    os.utime(HOME / "changed", (0, 0))
    (HOME / "deleted").unlink()
    (HOME / "other").rename(HOME / "out")
    kept = snapshotter.pin("x", MUCH, deadline)
    return {"files": texts(snapshotter, kept.files), "aside": texts(snapshotter, kept.aside)}


def unshared_bytes(file):
    """From its extents. The free space would not do, since XFS frees deleted files much later."""
    listing = subprocess.check_output(["/usr/sbin/xfs_io", "-rc", "fiemap -v", file], text=True)
    extents = [line.split()[-2:] for line in listing.splitlines()[2:]]
    return sum(512 * int(sectors) for sectors, flags in extents if not int(flags, 16) & SHARED)


def cut_of_a_model(client):
    """`took` is the bytes of the model that the cut does not share with it."""
    (HOME / "model.pt").write_bytes(os.urandom(2**20) * 32)
    snapshotter = snapshotter_on(client)
    (cut := Cut(snapshotter, "x")).make(MUCH, time.time())
    took = unshared_bytes("/srv/hall/homes/seat-01/model.pt")
    with (HOME / "model.pt").open("r+b") as model:
        original = model.read()
        model.seek(0)
        model.write(b"trained further")
    cut.seal()
    kept = snapshotter.store.content(snapshotter.store.pinned("x").files["model.pt"]["sha256"])
    return {"took": took, "is_whole": kept.read_bytes() == original}


def restored_and_cleared():
    snapshotter = snapshotter_on("share")
    (HOME / "a").write_text("work")
    content = snapshotter.store.content(snapshotter.pin("x", MUCH).files["a"]["sha256"])
    listings = [listed()]
    homes.write_new(snapshotter.home, "copy", content)
    listings.append({name: (HOME / name).read_text() for name in listed()})
    (HOME / "unseen").mkdir()
    homes.clear(snapshotter.home)
    return [*listings, listed()]


def restored_past_the_quota():
    snapshotter = snapshotter_on("share")
    (HOME / "model").write_bytes(bytes(40 * 2**20))
    content = snapshotter.store.content(snapshotter.pin("x", MUCH).files["model"]["sha256"])
    try:
        homes.write_new(snapshotter.home, "copy", content)
    except OSError as error:
        # The client hides a deleted file under this name until its failed writes have ended.
        return [error.strerror, [name for name in listed() if not name.startswith(".nfs")]]


def released():
    tasks, given = Tasks(Path("/share/marshal")), Path("/other/marshal/tasks/day-1")
    had_none = not tasks.stage("day-1")
    given.mkdir()
    (given / "statement").write_text("wrong")
    had_some = tasks.stage("day-1") and tasks.stage("day-1")
    (given / "statement").write_text("right")
    was_hidden = not (seen := Path("/seats/marshal/released/day-1/statement")).exists()
    tasks.release("day-1")
    return [had_none, had_some, was_hidden, seen.read_text()]


def handed_in():
    """A file that is overwritten, and one that is new, just after the steward has looked."""
    rules = TaskRules("day", "one", submit=("*.py",))
    (folder := HOME / "one").mkdir()
    (folder / "a.py").write_text("OLD")
    time.sleep(1.1)
    (book := Book(Journal(share.JOURNAL))).tasks = {rules.key: rules}
    spec = HallSpec("", "", 0, {"seat-01": Place("seat-01", True, MUCH)}, (), Keeping(1, 1, 1))
    state = State(spec, (start_order(Round("day", 3600), time.time(), 0),))
    hand_in(book, state, TakeHandIn(seat="seat-01", task="one", id="hand-in-1", at=time.time()))
    (folder / "a.py").write_text("NEW")
    (folder / "b.py").write_text("NEW")
    hand_in(book, state, TakeHandIn(seat="seat-01", task="one", id="hand-in-2", at=time.time()))
    copies = Path("/other/marshal/grading/hand-ins")
    return {str(each.relative_to(copies)): each.read_text() for each in copies.glob("*/*")}


def moved_and_back():
    """The steward goes to another worker, and comes back to one that remembers how things were."""
    here, there = snapshotter_on("share"), snapshotter_on("other")
    Journal(Path("/share/marshal/journal.jsonl")).add([{"id": "1", "kind": "x", "at": 1}])
    here.pin("first", MUCH)
    before = [here.store.has("x"), Cut(here, "y").is_made, here.store.latest()]
    Journal(Path("/other/marshal/journal.jsonl")).add([{"id": "2", "kind": "x", "at": 2}])
    (HOME / "a").write_text("work")
    there.take(MUCH, MUCH)
    there.pin("x", MUCH)
    Cut(there, "y").make(MUCH, time.time())
    after = [here.store.has("x"), Cut(here, "y").is_made, texts(here, here.store.latest().files)]
    Journal(Path("/share/marshal/journal.jsonl")).add([{"id": "3", "kind": "x", "at": 3}])
    entries = Journal(Path("/other/marshal/journal.jsonl")).entries
    return {"before": before, "after": after, "journal": [entry["id"] for entry in entries]}


def locked():
    def takes(lock):
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    with Path("/other/marshal/steward.lock").open("w") as second:
        with Path("/share/marshal/steward.lock").open("w") as first:
            outcomes = [takes(first), takes(second)]
        return [*outcomes, takes(second)]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.load(sys.stdin))))
