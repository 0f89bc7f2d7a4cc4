"""Where things are on the share, as the steward mounts it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from olympiad.marshal.clock import Run
from olympiad.marshal.post import SCRATCH
from olympiad.marshal.roll import Place
from olympiad.marshal.steward.snapshots import Camera
from olympiad.marshal.steward.store import Store

HOMES, OWN = Path("/share/homes"), Path("/share/marshal")
JOURNAL = OWN / "journal.jsonl"


def store_of(home: str) -> Store:
    return Store(OWN / "history" / home)


@contextmanager
def camera(seat: str, place: Place) -> Iterator[Camera]:
    """One at a time for each home, among the steward's threads and the staff's commands."""
    with (SCRATCH / f"{place.home}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield Camera(seat, HOMES / place.home, store_of(place.home))


def pin_name(run: Run, deadline: float) -> str:
    return f"{run.name}-{deadline:.3f}"


def pin_deadline(seat: str, place: Place, run: Run, deadline: float) -> None:
    with camera(seat, place) as held:
        if not held.store.has(name := pin_name(run, deadline)):
            held.pin(name, place.disk, deadline)
