"""The round clock: a fold over the staff's orders. Pure.

Whoever has the same orders and schedule gets the same answer, so no process owns the time.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from math import inf
from typing import Any

from olympiad.marshal.model.hall_spec import Place, Round
from olympiad.marshal.model.keys import Issue
from olympiad.marshal.model.orders import ORDER_KINDS, THE_SCHEDULE, Start, read_order
from olympiad.marshal.model.run import LEAD_SECONDS, Phase, Run

Order = Mapping[str, Any]
"""An order as it is stored, with the time `at` which it was given. `orders.py` has the kinds."""
ORDERS = tuple(ORDER_KINDS)
"""The kinds of entry that are orders."""


@dataclass(frozen=True)
class Clock:
    rounds: tuple[Round, ...]
    runs: tuple[Run, ...] = ()
    cleared: int = 0
    """How many of the runs a reset has followed."""
    resets: int = 0
    reissues: Mapping[str, int] = field(default_factory=dict)
    held: bool = False
    """Paused between rounds, so that the next does not start by itself."""
    free_since: float = 0
    """No round starts by itself before this."""
    collected: float = 0

    @classmethod
    def of(cls, rounds: tuple[Round, ...], orders: Iterable[Order]) -> "Clock":
        return reduce(Clock.after, orders, cls(rounds))

    @property
    def run(self) -> Run | None:
        """The one that the homes belong to."""
        return self.runs[-1] if len(self.runs) > self.cleared else None

    @property
    def next(self) -> Round | None:
        """The one after the last that has been run."""
        done = {run.name for run in self.runs}
        last = max((n for n, each in enumerate(self.rounds) if each.name in done), default=-1)
        return next(iter(self.rounds[last + 1 :]), None)

    @property
    def unstarted(self) -> list[Round]:
        done = {run.name for run in self.runs}
        return [each for each in self.rounds if each.name not in done]

    @property
    def scheduled(self) -> Round | None:
        """The next that starts by itself, even if one that is started by hand was left out."""
        return next((each for each in self.unstarted if each.start is not None), None)

    @property
    def next_start(self) -> float | None:
        """When the next scheduled round starts, if that is known."""
        if self.held or not (each := self.scheduled):
            return None
        start = max(each.start or 0, self.free_since, self.runs[-1].last if self.runs else 0)
        return start if start < inf else None

    def due(self, now: float) -> Order | None:
        """The order that the schedule gives by now."""
        if not (each := self.scheduled) or (start := self.next_start) is None or start > now:
            return None
        order = start_order(each, start, lead=0)
        return order | {"id": f"scheduled-{each.name}", "by": THE_SCHEDULE}

    def at(self, now: float) -> "Clock":
        return self.after(order).at(now) if (order := self.due(now)) else self

    def needs_reset(self, round: Round) -> bool:
        """Whether it asks for clear homes, and they are another round's."""
        return bool(round.reset and self.run)

    def is_running(self, now: float) -> bool:
        """Whether anyone still has time in the round, paused or not."""
        return bool(self.run and now < self.run.last)

    def uncollected(self, practice: Collection[str]) -> list[str]:
        """The rounds, but for those, that have not been collected since their last deadline."""
        return [r.name for r in self.runs if r.collected < r.last and r.name not in practice]

    def phase(self, now: float, home: str | None = None) -> Phase:
        if not (run := self.run):
            return Phase.WAITING if self.rounds or self.runs else Phase.OPEN
        if now < run.start:
            return Phase.WAITING
        if now < run.deadline(home):
            return Phase.RUNNING if run.paused is None else Phase.PAUSED
        return Phase.REVIEW if run.last <= now < run.last + run.review else Phase.OVER

    def issue(self, home: str, timed: bool) -> Issue:
        """A reset leaves the staff's passwords as they are."""
        return self.resets if timed else 0, self.reissues.get(home, 0)

    def obey(self, order: Order) -> "Clock":
        """The clock after a new order, which is checked more strictly than a recorded one."""
        read_order(order).check(self, order["at"])
        return self.after(order)

    def after(self, order: Order) -> "Clock":
        return read_order(order).apply(self, order["at"])


def start_order(round: Round, now: float, lead: float = LEAD_SECONDS) -> dict[str, Any]:
    """The stored order that starts a round, `lead` seconds from now."""
    order = Start(
        round=round.name,
        seconds=round.seconds,
        start=now + lead,
        review=round.review,
        keeps_hold=round.start is None,
    )
    return order.stored() | {"at": now}


def phase_of(place: Place, clock: Clock, now: float) -> Phase:
    return clock.phase(now, place.home) if place.timed else Phase.OPEN
