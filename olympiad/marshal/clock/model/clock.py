"""The round clock: a fold over the staff's orders. Pure.

Whoever has the same orders and schedule gets the same answer, so no process owns the time.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from math import inf
from typing import Any

from olympiad.marshal.clock.model.orders import ORDER_KINDS, THE_SCHEDULE, Start, read_order
from olympiad.marshal.clock.model.started_round import (
    LEAD_SECONDS,
    Appeal,
    Desk,
    Gap,
    Phase,
    Sanction,
    StartedRound,
)
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import Allowance, Place, Round
from olympiad.marshal.hall.model.keys import Issue

Order = Mapping[str, Any]
"""An order as it is stored, with the time `at` which it was given. `orders.py` has the kinds."""
ORDERS = tuple(ORDER_KINDS)
"""The kinds of entry that are orders."""


@dataclass(frozen=True)
class Clock:
    rounds: tuple[Round, ...]
    started_rounds: tuple[StartedRound, ...] = ()
    cleared: int = 0
    """How many of the started rounds have been followed by a reset."""
    resets: int = 0
    reissues: Mapping[str, int] = field(default_factory=dict)
    held: bool = False
    """Paused between rounds, so that the next does not start by itself."""
    free_since: float = 0
    """No round starts by itself before this."""
    collected: float = 0
    allowances: Mapping[str, Allowance] = field(default_factory=dict)
    """Those of the rounds to come. Like what follows, they are by home."""
    lapsing_reissues: Mapping[str, int] = field(default_factory=dict)
    logouts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The sessions that were ended by logging out. A reset does not clear them."""
    desks: Mapping[str, Desk] = field(default_factory=dict)
    sanctions: Mapping[str, Sanction] = field(default_factory=dict)
    appeal: Appeal | None = None
    blackout: Gap | None = None
    """The gap that the hall came back from paused or held, until the staff go on."""

    @classmethod
    def of(
        cls,
        rounds: tuple[Round, ...],
        orders: Iterable[Order],
        allowances: Mapping[str, Allowance] | None = None,
    ) -> "Clock":
        return reduce(Clock.after, orders, cls(rounds, allowances=allowances or {}))

    @property
    def current(self) -> StartedRound | None:
        """The round that the homes belong to: the last that was started, until a reset."""
        return self.started_rounds[-1] if len(self.started_rounds) > self.cleared else None

    @property
    def next(self) -> Round | None:
        """The one after the last that has been run."""
        done = {started.name for started in self.started_rounds}
        last = max((n for n, each in enumerate(self.rounds) if each.name in done), default=-1)
        return next(iter(self.rounds[last + 1 :]), None)

    @property
    def unstarted(self) -> list[Round]:
        done = {started.name for started in self.started_rounds}
        return [each for each in self.rounds if each.name not in done]

    @property
    def scheduled(self) -> Round | None:
        """The next that starts by itself, even if one that is started by hand was left out."""
        return next((each for each in self.unstarted if each.start is not None), None)

    @property
    def next_start(self) -> float | None:
        """When the next scheduled round starts, if that is known."""
        if self.held or self.stopped_seats or not (each := self.scheduled):
            return None
        start = max(
            each.start or 0,
            self.free_since,
            self.started_rounds[-1].last if self.started_rounds else 0,
        )
        return start if start < inf else None

    def due(self, now: float) -> Order | None:
        """The order that the schedule gives by now."""
        if not (each := self.scheduled) or (start := self.next_start) is None or start > now:
            return None
        order = start_order(each, start, lead=0, allowances=self.allowances)
        return order | {"id": f"scheduled-{each.name}", "by": THE_SCHEDULE}

    def at(self, now: float) -> "Clock":
        return self.after(order).at(now) if (order := self.due(now)) else self

    def needs_reset(self, round: Round) -> bool:
        """Whether it asks for clear homes, and they are another round's."""
        return bool(round.reset and self.current)

    def is_running(self, now: float) -> bool:
        """Whether anyone still has time in the round, paused or not."""
        return bool(self.current and now < self.current.last)

    def uncollected(self, practice: Collection[str]) -> list[str]:
        """The rounds, but for those, that have not been collected since their last deadline."""
        return [
            r.name for r in self.started_rounds if r.collected < r.last and r.name not in practice
        ]

    @property
    def disqualified(self) -> dict[str, str]:
        """The reasons, by home."""
        return {h: it.reason for h, it in self.sanctions.items() if it.phase is Phase.DISQUALIFIED}

    @property
    def stopped_seats(self) -> list[str]:
        """The seats that a suspension has left with time to use."""
        stopped = self.current.stopped if self.current else {}
        return [it.seat or home for home, it in self.sanctions.items() if home in stopped]

    @property
    def unused_time(self) -> str | None:
        """Which stopped clocks keep the round from being closed, and what to do about them."""
        if not (seats := self.stopped_seats):
            return None
        return (
            f"{self.latest().name} still has time on the stopped clock of {', '.join(seats)}. "
            "`olympiad seat resume` gives it back; `olympiad round end --discard-time` discards it"
        )

    def require_no_stopped_clock(self) -> None:
        if why := self.unused_time:
            raise Refused(why)

    def without_stopped(self, homes: Collection[str], now: float) -> "Clock":
        """The clock with those homes' stopped time gone.

        A scheduled start that waited for them then comes after `now`, and not in the past.
        """
        if not (started := self.current) or not started.stopped.keys() & homes:
            return self
        stopped = {home: left for home, left in started.stopped.items() if home not in homes}
        clock = self.with_current(replace(started, stopped=stopped))
        return replace(clock, free_since=now + LEAD_SECONDS)

    def under_appeal(self, now: float) -> str | None:
        """The earlier round whose frozen work the seats show, if there is one."""
        is_open = self.appeal and now < self.appeal.until and not self.is_running(now)
        return self.appeal.round if self.appeal and is_open else None

    def phase(self, now: float, home: str | None = None) -> Phase:
        if sanction := self.sanctions.get(home or ""):
            return sanction.phase
        if self.under_appeal(now):
            return Phase.REVIEW
        if not (started := self.current):
            return Phase.WAITING if self.rounds or self.started_rounds else Phase.OPEN
        if now < started.start:
            return Phase.WAITING
        if now < started.deadline(home):
            return Phase.RUNNING if started.paused is None else Phase.PAUSED
        return Phase.REVIEW if started.last <= now < started.last + started.review else Phase.OVER

    def issue(self, home: str, timed: bool) -> Issue:
        """A reset leaves the staff's passwords as they are."""
        reissues = self.reissues.get(home, 0) + self.lapsing_reissues.get(home, 0)
        return self.resets if timed else 0, reissues

    def moves(self, home: str) -> int:
        return self.desks[home].moves if home in self.desks else 0

    def ip_of(self, place: Place) -> str:
        """The address or network that it is bound to, or empty."""
        return self.desks.get(place.home, place).ip

    def after_resets(self, resets: int) -> "Clock":
        """With the passwords and desks that hold after so many in all."""
        if resets == self.resets:
            return self
        return replace(self, resets=resets, lapsing_reissues={}, desks={})

    def latest(self) -> StartedRound:
        if not self.current:
            raise Refused("no round is running")
        return self.current

    def running(self, now: float) -> StartedRound:
        if not self.is_running(now):
            raise Refused("no round is running")
        return self.latest()

    def require_idle(self, now: float) -> None:
        if self.is_running(now):
            raise Refused(f"{self.latest().name} is still running")

    def with_current(self, latest: StartedRound) -> "Clock":
        return replace(self, started_rounds=(*self.started_rounds[:-1], latest))

    def obey(self, order: Order) -> "Clock":
        """The clock after a new order, which is checked more strictly than a recorded one."""
        read_order(order).check(self, order["at"])
        return self.after(order)

    def after(self, order: Order) -> "Clock":
        return read_order(order).apply(self, order["at"])


def start_order(
    round: Round,
    now: float,
    lead: float = LEAD_SECONDS,
    allowances: Mapping[str, Allowance] | None = None,
) -> dict[str, Any]:
    """The stored order that starts a round, `lead` seconds from now."""
    extra = {home: each.of(round.seconds) for home, each in (allowances or {}).items()}
    order = Start(
        round=round.name,
        seconds=round.seconds,
        start=now + lead,
        review=round.review,
        keeps_hold=round.start is None,
        allowances={home: seconds for home, seconds in extra.items() if seconds} or None,
    )
    return order.stored() | {"at": now}


def phase_of(place: Place, clock: Clock, now: float) -> Phase:
    return clock.phase(now, place.home) if place.timed else Phase.OPEN
