"""What the historian does at a deadline: it cuts each home at once, and then seals the cuts.

Each cut and each seal runs in a worker process, and several run at a time. So a home that takes
minutes occupies one worker, while the others go on with the rest of the hall.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import cut
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.history.workers import in_a_worker
from olympiad.marshal.journal.journal_queue import submit
from olympiad.marshal.journal.model.entries import NoSnapshot
from olympiad.marshal.storage import share

AT_ONCE = 8
"""How many homes are cut at a time, of those whose seats are shut."""
_URGENT_AT_ONCE = 32
"""How many more are cut, of those whose owners have extra time and are still working."""
_SEALS_AT_ONCE = 4
RETRY_SECONDS = 5
_HURRY_SECONDS, _LOOK_SECONDS = 15, 60


@dataclass(frozen=True)
class Deadline:
    """A time at which a home is frozen. With extra time it has two: the nominal, and its own."""

    seat: str
    place: Place
    started: StartedRound
    at: float
    required: Sequence[str]

    @property
    def is_worked_past(self) -> bool:
        return self.at < self.started.deadline(self.place.home)

    @property
    def due(self) -> float:
        """When to cut. A seat that has stopped is given a moment for its last writes to arrive."""
        return self.at + (0 if self.is_worked_past else GRACE_SECONDS)

    def cut(self) -> None:
        share.cut_deadline(self.seat, self.place, self.started, self.at, self.required)


def deadlines_of(state: State, now: float) -> Iterator[Deadline]:
    """Every home's deadlines, past and to come, in the rounds since the last reset."""
    clock = state.clock(now)
    for started in clock.started_rounds[clock.cleared :]:
        required = share.required_in(started, state)
        for seat, place in state.spec.timed.items():
            for at in sorted({started.deadline(), started.deadline(place.home)}):
                yield Deadline(seat, place, started, at, required)


class Cutter:
    def __init__(self, view: View) -> None:
        self._view = view
        self._urgent, self._in_turn = (
            ThreadPoolExecutor(_URGENT_AT_ONCE),
            ThreadPoolExecutor(AT_ONCE),
        )
        self._sealers = ThreadPoolExecutor(_SEALS_AT_ONCE)
        self._cuts: dict[tuple[str, float], Future[bool]] = {}
        self._seals: dict[str, Future[None]] = {}
        self._sealed_at: dict[str, float] = {}
        """When each home was last looked at for cuts to seal. Another process may make one too."""
        self._failed_at: dict[object, float] = {}
        self._hurry_until = 0.0

    @property
    def is_hurrying(self) -> bool:
        """Whether a deadline has just passed, and some cuts still wait for their turn.

        A cut that has begun does not count, or one large home would hold up everything else.
        """
        waiting = (not (each.running() or each.done()) for each in [*self._cuts.values()])
        return time.time() < self._hurry_until and any(waiting)

    def give_way(self) -> None:
        """Seals and snapshots call this first, so that the cuts have the share to themselves."""
        while self.is_hurrying:
            time.sleep(0.1)

    def cut_what_is_due(self) -> None:
        now = time.time()
        for each in deadlines_of(self._view.state, now):
            last = self._cuts.get(key := (each.place.home, each.at))
            is_wanted = not last or (last.done() and not last.result())
            if each.due < now and is_wanted and self._may_try(key):
                self._hurry_until = self._hurry_until if last else now + _HURRY_SECONDS
                threads = self._urgent if each.is_worked_past else self._in_turn
                work = partial(self._cut, each)
                self._cuts[key] = threads.submit(self._try, key, each.seat, each.place, work)

    def seal_what_is_cut(self) -> None:
        for seat, place in self._view.state.spec.timed.items():
            is_stale = time.time() > self._sealed_at.get(home := place.home, 0) + _LOOK_SECONDS
            is_free = home not in self._seals or self._seals[home].done()
            if is_stale and is_free and self._may_try(home):
                self._seals[home] = self._sealers.submit(self._seal, seat, place)

    def open_what_is_cut(self) -> None:
        """Open the seats that `await_cuts` left shut, once their cuts have been made or failed."""
        state, now = self._view.state, time.time()
        opened = set(state.schedule.uncut)
        for each in deadlines_of(state, now) if opened else ():
            last = self._cuts.get((each.place.home, each.at))
            if each.at < now and not (last and last.done()):
                opened.discard(each.place.home)

        def without_them(state: State, _now: float) -> State:
            uncut = {home: it for home, it in state.schedule.uncut.items() if home not in opened}
            return state.with_schedule(replace(state.schedule, uncut=uncut))

        if opened:
            record.change(without_them)

    def _seal(self, seat: str, place: Place) -> None:
        self.give_way()
        self._sealed_at[place.home] = time.time()
        if not self._try(place.home, seat, place, partial(seal_cuts, seat, place)):
            self._sealed_at.pop(place.home, None)

    def _cut(self, deadline: Deadline) -> None:
        deadline.cut()
        self._sealed_at.pop(deadline.place.home, None)

    def _may_try(self, key: object) -> bool:
        return time.time() > self._failed_at.get(key, 0) + RETRY_SECONDS

    def _try(self, key: object, seat: str, place: Place, work: Callable[[], None]) -> bool:
        """Do the work, and return whether it succeeded.

        Only the first of several failures in a row is journalled.
        """
        try:
            work()
        except Exception as error:
            is_new, self._failed_at[key] = key not in self._failed_at, time.time()
            if is_new:
                submit(NoSnapshot(seat=seat, home=place.home, why=f"at its deadline, {error}"))
            return False
        self._failed_at.pop(key, None)
        return True


@in_a_worker
def seal_cuts(seat: str, place: Place) -> None:
    """Seal a home's unsealed cuts.

    The home is locked only if it has one, because a snapshot that finds it locked is skipped.
    """
    for name in cut.unsealed(share.store_of(place.home)):
        with share.snapshotter(seat, place) as snapshotter:
            cut.Cut(snapshotter, name).seal()
