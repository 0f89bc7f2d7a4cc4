"""Where things are on the share, as the steward mounts it."""

import fcntl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.journal_queue import SCRATCH
from olympiad.marshal.model.hall_spec import Place
from olympiad.marshal.model.run import Refused, Run
from olympiad.marshal.model.snapshot import File
from olympiad.marshal.model.state import State
from olympiad.marshal.steward import fresh, homes
from olympiad.marshal.steward.cut import Cut
from olympiad.marshal.steward.snapshots import Snapshotter
from olympiad.marshal.steward.store import Store

HOMES, OWN = Path("/share/homes"), Path("/share/marshal")
JOURNAL = OWN / "journal.jsonl"


def place_of(seat: str, state: State) -> Place:
    if not (place := state.spec.places.get(seat)):
        raise Refused(f"{seat} is not in the hall; run `olympiad up`")
    return place


def place_at(home: str, state: State) -> Place:
    """The place that has a home. Someone who has left the hall is given the largest."""
    places = state.spec.places.values()
    left = Place(home, timed=True, disk=max(place.disk for place in places))
    return next((place for place in places if place.home == home), left)


def homes_with_history() -> set[str]:
    """Every home that was ever in the hall. The folder of homes itself cannot be listed."""
    return {each.name for each in fresh.path(OWN / "history").glob("*")}


def store_of(home: str) -> Store:
    return Store(OWN / "history" / home)


@contextmanager
def snapshotter(
    seat: str, place: Place, required: Sequence[str] = (), *, wait: bool = True
) -> Iterator[Snapshotter]:
    """A home's snapshotter, held by one thread or command at a time."""
    with lock(place.home, wait=wait):
        yield _snapshotter(seat, place, required)


@contextmanager
def open_content(home: str, file: File) -> Iterator[BinaryIO]:
    """The bytes of one of a snapshot's files."""
    stored = Path(file.get("kept_at") or store_of(home).content(file["sha256"]))
    path = file.get("in_home")
    with homes.reading(HOMES / home, path) if path else stored.open("rb") as stream:
        yield stream


def required_in(run: Run | None, state: State) -> Sequence[str]:
    return next((each.required for each in state.spec.rounds if run and each.name == run.name), ())


def pin_name(run: Run, deadline: float) -> str:
    return f"{run.name}-{deadline:.3f}"


def cut_deadline(
    seat: str, place: Place, run: Run, deadline: float, required: Sequence[str] = ()
) -> None:
    """Cut a home at a deadline.

    After this the home may change. It has a lock of its own, so it waits for no snapshot.
    """
    cut = Cut(_snapshotter(seat, place, required), pin_name(run, deadline))
    with lock(f"{place.home}.{cut.name}"):
        if not cut.is_made:
            cut.make(place.disk, deadline)


def pin_deadline(
    seat: str, place: Place, run: Run, deadline: float, required: Sequence[str] = ()
) -> None:
    cut_deadline(seat, place, run, deadline, required)
    with snapshotter(seat, place) as held:
        Cut(held, pin_name(run, deadline)).seal()


def _snapshotter(seat: str, place: Place, required: Sequence[str]) -> Snapshotter:
    return Snapshotter(seat, fresh.path(HOMES / place.home), store_of(place.home), required)


@contextmanager
def lock(name: str, *, wait: bool = True) -> Iterator[None]:
    """A lock on the pod's own disk: only one steward has the share at a time."""
    with (SCRATCH / f"{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
