"""Where things are on the share, as the steward mounts it."""

import fcntl
import io
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.cut import Cut
from olympiad.marshal.history.model.snapshot import File
from olympiad.marshal.history.snapshots import Snapshotter
from olympiad.marshal.history.store import Store
from olympiad.marshal.history.workers import in_a_worker
from olympiad.marshal.journal.journal_queue import SCRATCH
from olympiad.marshal.storage import fresh, homes

HOMES, OWN = Path("/share/homes"), Path("/share/marshal")
JOURNAL = OWN / "journal.jsonl"


def place_of(seat: str, state: State) -> Place:
    if not (place := state.spec.places.get(seat)):
        raise Refused(f"{seat} is not in the hall; run `olympiad up`")
    return place


def place_at(home: str, state: State) -> Place:
    """The place of this home. For someone who has left, one with the hall's largest disk."""
    places = state.spec.places.values()
    left = Place(home, timed=True, disk=max(place.disk for place in places))
    return next((place for place in places if place.home == home), left)


def homes_with_history() -> set[str]:
    """Every home that was ever in the hall. The steward cannot list the folder of homes itself."""
    return {each.name for each in fresh.path(OWN / "history").glob("*")}


def store_of(home: str) -> Store:
    return Store(OWN / "history" / home)


@contextmanager
def snapshotter(
    seat: str, place: Place, required: Sequence[str] = (), *, wait: bool = True
) -> Iterator[Snapshotter]:
    """A home's snapshotter. Only one thread or process holds it at a time."""
    with lock(place.home, wait=wait):
        yield _snapshotter(seat, place, required)


def open_content(home: str, file: File) -> AbstractContextManager[BinaryIO]:
    """Open one of a snapshot's files. It is in the store, unless the share had no room for it."""
    if path := file.get("in_home"):
        return homes.reading(HOMES / home, path)
    # Making the `Path` would take longer than reading a small file.
    stored = file.get("kept_at") or f"{OWN}/history/{home}/contents/{file['sha256']}"
    return open(stored, "rb", io.DEFAULT_BUFFER_SIZE)  # noqa: PTH123


def required_in(started: StartedRound | None, state: State) -> Sequence[str]:
    return next(
        (each.required for each in state.spec.rounds if started and each.name == started.name), ()
    )


def pin_name(started: StartedRound, deadline: float) -> str:
    return f"{started.name}-{deadline:.3f}"


@in_a_worker
def cut_deadline(
    seat: str, place: Place, started: StartedRound, deadline: float, required: Sequence[str] = ()
) -> None:
    """Cut a home at a deadline, unless that has been done. Afterwards the home may change.

    The cut has a lock of its own, so it does not wait for a snapshot of the same home.
    """
    cut = Cut(_snapshotter(seat, place, required), pin_name(started, deadline))
    with lock(f"{place.home}.{cut.name}"):
        if not cut.is_made:
            cut.make(place.disk, deadline)


@in_a_worker
def pin_deadline(
    seat: str, place: Place, started: StartedRound, deadline: float, required: Sequence[str] = ()
) -> None:
    """Cut a home at a deadline and seal the cut, as far as either is still to be done."""
    cut_deadline(seat, place, started, deadline, required)
    with snapshotter(seat, place) as held:
        Cut(held, pin_name(started, deadline)).seal()


def _snapshotter(seat: str, place: Place, required: Sequence[str]) -> Snapshotter:
    return Snapshotter(seat, fresh.path(HOMES / place.home), store_of(place.home), required)


@contextmanager
def lock(name: str, *, wait: bool = True) -> Iterator[None]:
    """Hold a lock among this pod's threads and processes. It is freed if its holder dies.

    It is on the pod's own disk, which is enough because only one steward has the share at a time.
    """
    with (SCRATCH / f"{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
