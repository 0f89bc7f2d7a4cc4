"""What a worker does before and after it is cut off. This file runs in the emulated machine."""

import json
import mmap
import os
import sys
import threading
import time
from pathlib import Path

from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.recovery import inodes
from olympiad.marshal.recovery.mover import renew_home

NAMES = ["buffered", "mapped", "flying", "emptied", "renamed", "removed", "new.tmp"]
MODEL = 40 * 2**20
"""It does not fit into the quota twice."""


def places(home):
    """Each kind of change has a folder of its own, since one that waits locks its folder."""
    return {name: Path(home, name.replace("new.tmp", "renamed"), name) for name in NAMES} | {
        "top": Path(home, "top")
    }


def old_seat(home):
    """Works in the home until the cut, and then has one change of each kind waiting."""
    files = places(home)
    for path in files.values():
        path.parent.mkdir(exist_ok=True)
        path.write_text("first")
    with Path(home, "model").open("wb") as new:
        new.write(b"first".ljust(MODEL))
    buffered, mapped, flying = (files[name].open("r+b", 0) for name in NAMES[:3])
    model, memory = Path(home, "model").open("r+b", 0), mmap.mmap(mapped.fileno(), 0)  # noqa: SIM115
    for path in files.values():
        path.read_bytes()
    assert memory[:5] == model.read(5) == flying.read(5) == buffered.read(5)
    Path("/tmp/worker/opened").touch()
    while not Path("/tmp/worker/cut").exists():
        time.sleep(0.1)
    memory[:5] = b"STALE"
    changes = [
        lambda: os.pwrite(buffered.fileno(), b"STALE", 0),
        lambda: os.pwrite(model.fileno(), b"STALE", 0),
        lambda: (os.pwrite(flying.fileno(), b"STALE", 0), os.fsync(flying.fileno())),
        lambda: files["emptied"].open("w"),
        lambda: files["new.tmp"].replace(files["renamed"]),
        files["removed"].unlink,
        lambda: files["top"].open("w"),
    ]
    for change in changes:
        threading.Thread(target=change, daemon=True).start()
    time.sleep(600)


def new_seat(home):
    """Returns what it found, and then saves over all of it in place."""
    found = contents(home)
    for name, path in (places(home) | {"model": Path(home, "model")}).items():
        with path.open("r+") as file:
            file.write("draft" if name == "new.tmp" else "later")
    return found


def contents(home):
    every = (path for path in Path(home).rglob("*") if path.is_file())
    return {path.name: path.read_bytes()[:5].decode() for path in every}


def steward(home):
    spec = HallSpec("", "", 443, {home: Place(home, True, 2**30)}, (), Keeping(1, 1, 1))
    return renew_home(State(spec, ()), home)


def old_steward(journal):
    with Path(journal).open("ab", 0) as file:
        file.write(b"first\n")
        os.fsync(file.fileno())
        file.write(b"STALE\n")
        time.sleep(600)


def new_steward(journal, renews):
    if renews:
        inodes.renew_own_file(Path(journal))
    with Path(journal).open("a") as file:
        file.write("later\n")


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*json.loads(sys.argv[2]))))
