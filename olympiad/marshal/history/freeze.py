"""Getting a home's frozen work, waiting for its cut, and archiving and clearing it in a reset."""

import shutil
import time
from collections.abc import Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from math import inf

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.cut import Cut
from olympiad.marshal.history.cutter import AT_ONCE, Deadline, deadlines_of
from olympiad.marshal.history.model.differences import differences
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS, Snapshot
from olympiad.marshal.history.workers import in_a_worker
from olympiad.marshal.storage import disk, homes, share

PATIENCE_SECONDS = GRACE_SECONDS + 1
"""How long an order waits for the last few cuts, once all the others are made."""
_MOST_LEFT_SHUT = AT_ONCE // 2
"""When more cuts than this are slow, the share is the cause, and the whole hall waits."""


def frozen(
    state: State, seat: str, started: StartedRound | None, home: str = ""
) -> dict[str, Snapshot]:
    """A seat's frozen work, by part: `work` as of its deadline, and with extra time `nominal` too.

    With no round, `work` is the home as it is now. `home` names the home of whoever had the seat in
    that round, since they may have moved or left.
    On a share with no room to freeze it, some files are read in the home: see `open_content`.
    """
    place = share.place_at(home, state) if home else share.place_of(seat, state)
    if not started:
        with share.snapshotter(seat, place) as snapshotter:
            with disk.unless_full():
                return {"work": snapshotter.pin("collected", place.disk)}
            return {"work": Cut(snapshotter, "collected").in_place(place.disk, inf)}
    deadlines = {"work": started.deadline(place.home)}
    deadlines |= {"nominal": started.deadline()} if started.deadline() < deadlines["work"] else {}
    return {part: _frozen_at(state, seat, place, started, at) for part, at in deadlines.items()}


def _frozen_at(
    state: State, seat: str, place: Place, started: StartedRound, deadline: float
) -> Snapshot:
    """A home's snapshot as of a deadline. If it was not frozen then, it is frozen now, as long as
    no reset has cleared it.
    """
    clock = state.clock(time.time())
    store, name = share.store_of(place.home), share.pin_name(started, deadline)
    has_left = place not in state.spec.places.values() and not store.has(name)
    if has_left or started in clock.started_rounds[clock.cleared :]:
        time.sleep(max(0, deadline + GRACE_SECONDS - time.time()))
        required = share.required_in(started, state)
        with disk.unless_full():
            share.pin_deadline(seat, place, started, deadline, required)
        with share.snapshotter(seat, place, required) as snapshotter:
            if not store.has(name):
                return Cut(snapshotter, name).in_place(place.disk, deadline)
    if not store.has(name):
        raise Refused(f"it had no part in {started.name}")
    return store.pinned(name)


def await_cuts(seat: str | None = None) -> None:
    """Return when that seat, or with None the hall, may be opened again after a deadline.

    That is when every deadline that has passed is cut. The hall does not wait for a few homes that
    take much longer than the rest: they are noted in the record, which keeps their seats alone shut
    in the next round until they are cut. A full share keeps no seat shut, and what then changes
    before it can be cut is flagged.
    """

    def cut(deadline: Deadline) -> None:
        time.sleep(max(0, deadline.due - time.time()))
        with disk.unless_full():
            deadline.cut()

    def homes_of(some: Iterable[Future[None]]) -> dict[str, str]:
        return {cuts[each].place.home: cuts[each].started.name for each in some}

    def with_the_slow(state: State, _now: float) -> State:
        uncut = {**homes_of(slow), **state.schedule.uncut}
        return state.with_schedule(replace(state.schedule, uncut=uncut))

    state, now, threads = record.fetch()[0], time.time(), ThreadPoolExecutor(AT_ONCE)
    cuts = {
        threads.submit(cut, each): each
        for each in deadlines_of(state, now)
        if each.at < now and seat in (None, each.seat)
        if seat or each.place.home not in state.schedule.uncut
    }
    threads.shutdown(wait=False)
    left, few = set(cuts), min(_MOST_LEFT_SHUT, len(homes_of(cuts)) // 2)
    while len(homes_of(left)) > few:
        left = wait(left, return_when=FIRST_COMPLETED).not_done
    slow = wait(left, PATIENCE_SECONDS).not_done
    for done in cuts.keys() - slow:
        done.result()
    if slow:
        record.change(with_the_slow)


@in_a_worker
def archive(state: State, seat: str, now: float) -> list[str]:
    """Freeze and verify all that a reset would clear. Returns a line for each loss."""
    place = state.spec.places[seat]
    with disk.unless_full():
        for each in deadlines_of(state, now):
            if each.seat == seat:
                share.pin_deadline(seat, place, each.started, each.at, each.required)
        with share.snapshotter(seat, place) as snapshotter:
            kept = snapshotter.pin(f"reset-{now:.3f}", place.disk)
            if not all(map(snapshotter.store.is_sound, kept.contents)):
                why = f"the archive of {seat} is damaged. Nothing was cleared"
                raise Declined("damaged archive", why, seat=seat)
        return [f"{seat}: {it.path!r}: {it.words}" for it in differences(kept) if it.is_loss]
    return [f"{seat}: the share is too full to archive it"]


@in_a_worker
def clear(state: State, seat: str) -> None:
    with share.snapshotter(seat, state.spec.places[seat]) as snapshotter:
        homes.clear(snapshotter.home)
        # Save an empty snapshot, so that no file of this round stands in for one of the next.
        snapshotter.store.save(Snapshot(time.time(), seat))
        # Only `--discard` leaves cuts that are not sealed.
        shutil.rmtree(snapshotter.store.folder / "cuts", ignore_errors=True)
