"""The steward's duty at a deadline: to cut each home at once, and to seal the cuts afterwards."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import cut
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.journal.journal_queue import submit
from olympiad.marshal.journal.model.entries import NoSnapshot
from olympiad.marshal.storage import share

AT_ONCE = 8
"""Of the homes whose seats are shut. Those that are still being worked in do not queue."""
RETRY_SECONDS = 5
_HURRY_SECONDS, _LOOK_SECONDS = 15, 60


@dataclass(frozen=True)
class Deadline:
    """A time at which a home is frozen: its own, and with extra time the nominal one too."""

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
        """A seat that stops has a moment for its last writes to arrive."""
        return self.at + (0 if self.is_worked_past else GRACE_SECONDS)

    def cut(self) -> None:
        share.cut_deadline(self.seat, self.place, self.started, self.at, self.required)


def deadlines_of(state: State, now: float) -> Iterator[Deadline]:
    """Past and to come, of the rounds since the last reset."""
    clock = state.clock(now)
    for started in clock.started_rounds[clock.cleared :]:
        required = share.required_in(started, state)
        for seat, place in state.spec.timed.items():
            for at in sorted({started.deadline(), started.deadline(place.home)}):
                yield Deadline(seat, place, started, at, required)


class Cutter:
    def __init__(self, view: View) -> None:
        self._view = view
        self._at_once, self._in_turn = ThreadPoolExecutor(1000), ThreadPoolExecutor(AT_ONCE)
        self._cuts: dict[tuple[str, float], Future[bool]] = {}
        self._sealed_at: dict[str, float] = {}
        """By home. A command may cut one too, so each is looked at now and then."""
        self._failed_at: dict[object, float] = {}
        self._hurry_until = 0.0

    @property
    def is_hurrying(self) -> bool:
        """Whether cuts have just begun and are not done. Whatever else uses the share gives way."""
        return time.time() < self._hurry_until and not all(map(Future.done, [*self._cuts.values()]))

    def cut_what_is_due(self) -> None:
        now = time.time()
        for each in deadlines_of(self._view.state, now):
            last = self._cuts.get(key := (each.place.home, each.at))
            is_wanted = not last or (last.done() and not last.result())
            if each.due < now and is_wanted and self._may_try(key):
                self._hurry_until = self._hurry_until if last else now + _HURRY_SECONDS
                threads = self._at_once if each.is_worked_past else self._in_turn
                work = partial(self._cut, each)
                self._cuts[key] = threads.submit(self._try, key, each.seat, each.place, work)

    def seal_what_is_cut(self) -> None:
        for seat, place in self._view.state.spec.timed.items():
            is_stale = time.time() > self._sealed_at.get(home := place.home, 0) + _LOOK_SECONDS
            if is_stale and self._may_try(home) and not self.is_hurrying:
                self._sealed_at[home] = time.time()
                if not self._try(home, seat, place, partial(_seal, seat, place)):
                    self._sealed_at.pop(home, None)

    def _cut(self, deadline: Deadline) -> None:
        deadline.cut()
        self._sealed_at.pop(deadline.place.home, None)

    def _may_try(self, key: object) -> bool:
        return time.time() > self._failed_at.get(key, 0) + RETRY_SECONDS

    def _try(self, key: object, seat: str, place: Place, work: Callable[[], None]) -> bool:
        """The first failure is journalled."""
        try:
            work()
        except Exception as error:
            is_new, self._failed_at[key] = key not in self._failed_at, time.time()
            if is_new:
                submit(NoSnapshot(seat=seat, home=place.home, why=f"at its deadline, {error}"))
            return False
        self._failed_at.pop(key, None)
        return True


def _seal(seat: str, place: Place) -> None:
    with share.snapshotter(seat, place) as snapshotter:
        for name in cut.unsealed(snapshotter.store):
            cut.Cut(snapshotter, name).seal()
