"""What commands ask of a home: its frozen work, an archive of it, and that it be cleared."""

import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from math import inf

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.cut import Cut
from olympiad.marshal.history.cutter import AT_ONCE, Deadline, deadlines_of
from olympiad.marshal.history.model.differences import differences
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS, Snapshot
from olympiad.marshal.storage import disk, homes, share


def frozen(
    state: State, seat: str, started: StartedRound | None, home: str = ""
) -> dict[str, Snapshot]:
    """A seat's frozen `work`, and with extra time its `nominal`. With no run, the home as it is.

    `home` is that of whoever had the seat, who may since have moved or left.
    On a share with no room to freeze it, some files are read in the home: see `open_content`.
    """
    place = share.place_at(home, state) if home else share.place_of(seat, state)
    if not started:
        with share.snapshotter(seat, place) as snapshotter:
            with _unless_full():
                return {"work": snapshotter.pin("collected", place.disk)}
            return {"work": Cut(snapshotter, "collected").in_place(place.disk, inf)}
    deadlines = {"work": started.deadline(place.home)}
    deadlines |= {"nominal": started.deadline()} if started.deadline() < deadlines["work"] else {}
    return {part: _frozen_at(state, seat, place, started, at) for part, at in deadlines.items()}


def _frozen_at(
    state: State, seat: str, place: Place, started: StartedRound, deadline: float
) -> Snapshot:
    """A home that no reset has cleared since can still be frozen as of a deadline that is past."""
    clock = state.clock(time.time())
    store, name = share.store_of(place.home), share.pin_name(started, deadline)
    has_left = place not in state.spec.places.values() and not store.has(name)
    if has_left or started in clock.started_rounds[clock.cleared :]:
        time.sleep(max(0, deadline + GRACE_SECONDS - time.time()))
        required = share.required_in(started, state)
        with _unless_full():
            share.pin_deadline(seat, place, started, deadline, required)
        with share.snapshotter(seat, place, required) as snapshotter:
            if not store.has(name):
                return Cut(snapshotter, name).in_place(place.disk, deadline)
    if not store.has(name):
        raise Refused(f"it had no part in {started.name}")
    return store.pinned(name)


def await_cuts(seat: str | None = None) -> bool:
    """Returns when every deadline that has passed is cut, so that a seat may be opened again.

    A full share does not keep it shut: what changes before it can be cut is then flagged.
    """

    def cut(deadline: Deadline) -> None:
        time.sleep(max(0, deadline.due - time.time()))
        with _unless_full():
            deadline.cut()

    state, now = record.fetch()[0], time.time()
    passed = (each for each in deadlines_of(state, now) if each.at < now)
    with ThreadPoolExecutor(AT_ONCE) as threads:
        list(threads.map(cut, (each for each in passed if seat in (None, each.seat))))
    return True


def archive(state: State, seat: str, now: float) -> list[str]:
    """Freeze and verify all that a reset would clear. Returns what could not be kept."""
    place = state.spec.places[seat]
    with _unless_full():
        for each in deadlines_of(state, now):
            if each.seat == seat:
                share.pin_deadline(seat, place, each.started, each.at, each.required)
        with share.snapshotter(seat, place) as snapshotter:
            kept = snapshotter.pin(f"reset-{now:.3f}", place.disk)
            if not all(map(snapshotter.store.is_sound, kept.contents)):
                raise Refused(f"the archive of {seat} is damaged. Nothing was cleared")
        return [f"{seat}: {it.path!r}: {it.words}" for it in differences(kept) if it.is_loss]
    return [f"{seat}: the share is too full to archive it"]


def clear(state: State, seat: str) -> None:
    with share.snapshotter(seat, state.spec.places[seat]) as snapshotter:
        homes.clear(snapshotter.home)
        snapshotter.store.save(Snapshot(time.time(), seat))  # The next round owes this one nothing.
        shutil.rmtree(
            snapshotter.store.folder / "cuts", ignore_errors=True
        )  # Given up by --discard.


@contextmanager
def _unless_full() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in disk.FULL:
            raise
