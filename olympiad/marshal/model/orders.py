"""The orders about rounds and time. To add one, add a class here or in `seat_orders.py`."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Any

from olympiad.marshal.model import seat_orders
from olympiad.marshal.model.run import LEAD_SECONDS, Appeal, Gap, Phase, Refused, Run
from olympiad.marshal.model.typed_entry import kinds_among
from olympiad.marshal.model.typed_order import TypedOrder as TypedOrder

if TYPE_CHECKING:
    from olympiad.marshal.model.clock import Clock

THE_SCHEDULE = "the schedule"
"""The `by` of an order that nobody gave by hand."""
LAG_SECONDS = 1
"""By then every gate has heard an order, so a connection that is cut stays cut."""


class Start(TypedOrder):
    kind = "start"
    sentence = "{round} started, for {span}"
    opens_seats = reads_homes = True
    round: str = ""
    """Until the cluster has filled it in, empty means the next."""
    seconds: float | None = None
    start: float | None = None
    """The cluster fills in the rest too, so that editing the round does not change the past."""
    review: float = 0
    keeps_hold: bool = False
    """Whether a hold on a scheduled start is on another round, and so stays."""
    allowances: Mapping[str, float] | None = None
    """By home, the seconds of extra time that it starts with."""

    def check(self, clock: "Clock", now: float) -> None:
        clock.require_idle(now)
        clock.require_no_stopped_clock()

    def apply(self, clock: "Clock", now: float) -> "Clock":
        clock.require_idle(now)
        if any(run.name == self.round for run in clock.runs):
            raise Refused(f"{self.round} has been run; to go on with it, extend it")
        if self.start is None or self.seconds is None:
            raise Refused(f"the start of {self.round} has no times")
        end = self.start + self.seconds
        own = {home: end + extra for home, extra in (self.allowances or {}).items()}
        runs = *clock.runs, Run(self.round, self.start, end, self.review, own)
        held = clock.held and self.keeps_hold
        return replace(clock, runs=runs, held=held, appeal=None, blackout=None)

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return timed and self.by != THE_SCHEDULE


class Pause(TypedOrder):
    kind = "pause"
    sentence = "Paused"

    def check(self, clock: "Clock", now: float) -> None:
        if not clock.is_running(now) and clock.next_start is None:
            raise Refused("no round is running, or due to start by itself")

    def apply(self, clock: "Clock", now: float) -> "Clock":
        if not clock.is_running(now):
            return replace(clock, held=True)
        if (run := clock.latest()).paused is not None:
            raise Refused(f"{run.name} is already paused")
        return clock.with_run(replace(run, paused=max(now, run.start)))

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return timed


class Blackout(TypedOrder):
    """The whole hall was down. The marshal gives this order itself, when it is back."""

    kind = "blackout"
    sentence = "The hall came back. All of it had been down for {span}, since {since}"
    since: float
    seconds: float
    paused: float | None = None
    """The moment as of which it pauses the round, if one was running."""
    holds: bool | None = None
    """Whether it holds a scheduled start whose time has come."""

    def apply(self, clock: "Clock", now: float) -> "Clock":
        if self.paused is not None:
            run = clock.latest()
            earliest = self.paused if run.paused is None else min(self.paused, run.paused)
            clock = clock.with_run(replace(run, paused=max(earliest, run.start)))
        elif self.holds:
            clock = replace(clock, held=True)
        else:
            return clock
        return replace(clock, blackout=Gap((clock.blackout or self).since, now))

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return timed and self.paused is not None


class Resume(TypedOrder):
    kind = "resume"
    sentence = "Resumed"

    def apply(self, clock: "Clock", now: float) -> "Clock":
        clock = replace(clock, blackout=None)
        if clock.held and not clock.is_running(now):
            return replace(clock, held=False, free_since=now + LEAD_SECONDS)
        if (run := clock.running(now)).paused is None:
            raise Refused(f"{run.name} is not paused")
        stopped = max(0, now - run.paused)
        return clock.with_run(replace(run.moved(run.paused, lambda at: at + stopped), paused=None))


class Extend(TypedOrder):
    kind = "extend"
    sentence = "Extended by {span}"
    opens_seats = reads_homes = looks_back = True
    seconds: float
    seat: str | None = None
    """None for everyone."""
    home: str | None = None
    """The seat's, which the cluster fills in."""

    def apply(self, clock: "Clock", now: float) -> "Clock":
        run = clock.latest().noting(self.seconds, self.home)

        def extended(deadline: float) -> float:
            return max(deadline, run.reached(now)) + self.seconds  # If past, it counts from now.

        if not self.home:
            return clock.with_run(run.moved(-inf, extended))
        own = {**run.own, self.home: extended(run.own.get(self.home, run.nominal))}
        return clock.with_run(replace(run, own=own))


class Shorten(TypedOrder):
    """Takes back what `Extend` gave: to everyone, or to that seat alone."""

    kind = "shorten"
    sentence = "{span} of extra time taken back"
    looks_back = True
    seconds: float
    seat: str | None = None
    home: str | None = None

    def apply(self, clock: "Clock", now: float) -> "Clock":
        run, whose = clock.running(now), self.seat or "everyone"
        if self.seconds > (given := run.given.get(self.home or "", 0)):
            raise Refused(f"only an extension can be taken back, and {whose} has {_minutes(given)}")
        left = max(0, run.own.get(self.home or "", run.nominal) - run.reached(now))
        if self.seconds > left - LEAD_SECONDS:
            raise Refused(f"the deadline would be past: {whose} has {_minutes(left)} left")
        run = run.noting(-self.seconds, self.home)
        if not self.home:
            return clock.with_run(run.moved(-inf, lambda deadline: deadline - self.seconds))
        own = {**run.own, self.home: max(run.nominal, run.own[self.home] - self.seconds)}
        return clock.with_run(replace(run, own=own))


class End(TypedOrder):
    kind = "end"
    sentence = "Round ended by hand"
    looks_back = True
    discard_time: bool | None = None
    """Whether stopped clocks lose their time. After the last deadline that is all that it does."""

    def check(self, clock: "Clock", now: float) -> None:
        if not self.discard_time:
            clock.require_no_stopped_clock()

    def apply(self, clock: "Clock", now: float) -> "Clock":
        is_only_stopped = clock.stopped_seats and not clock.is_running(now)
        clock = clock.without_stopped(clock.sanctions, now)
        if is_only_stopped:
            return clock
        run = clock.running(now)
        end = now + LEAD_SECONDS if run.paused is None else now
        ended = run.moved(end if run.paused is None else run.paused, lambda _: max(run.start, end))
        return replace(clock.with_run(replace(ended, paused=None)), blackout=None)


class Review(TypedOrder):
    kind = "review"
    sentence = "Opened for review, for {span}"
    reads_homes = looks_back = True
    seconds: float
    round: str | None = None
    """If the homes are no longer that round's, its frozen work is shown in their place."""

    def apply(self, clock: "Clock", now: float) -> "Clock":
        clock.require_idle(now)
        run, until = clock.run, now + self.seconds
        if not self.round or (run and run.name == self.round):
            run = clock.latest()
            return replace(clock.with_run(replace(run, review=until - run.last)), appeal=None)
        if self.round not in (names := [each.name for each in clock.runs]):
            raise Refused(f"{self.round} has not been run; these have: {', '.join(names) or '-'}")
        clock = (
            clock.with_run(replace(run, review=min(run.review, now - run.last))) if run else clock
        )
        return replace(clock, appeal=Appeal(self.round, until))


class ResetHomes(TypedOrder):
    kind = "reset"
    sentence = "Homes archived and cleared"

    def check(self, clock: "Clock", now: float) -> None:
        if not clock.is_running(now) and clock.phase(now) is Phase.WAITING:
            raise Refused("no round has run in these homes")
        clock.require_idle(now)
        clock.require_no_stopped_clock()

    def apply(self, clock: "Clock", now: float) -> "Clock":
        clock.require_idle(now)
        return replace(clock.after_resets(clock.resets + 1), cleared=len(clock.runs))

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return timed and self.by != THE_SCHEDULE


class Collected(TypedOrder):
    kind = "collected"
    sentence = "Work collected, receipt {receipt}"
    round: str | None = None
    receipt: str = ""
    discard_time: bool | None = None
    """Whether that round's stopped clocks lose their time."""

    def check(self, clock: "Clock", now: float) -> None:
        if clock.run and clock.run.name == self.round and not self.discard_time:
            clock.require_no_stopped_clock()

    def apply(self, clock: "Clock", now: float) -> "Clock":
        if clock.run and clock.run.name == self.round:
            clock = clock.without_stopped(clock.sanctions, now)
        runs = (
            replace(run, collected=now, stopped={}) if run.name == self.round else run
            for run in clock.runs
        )
        return replace(clock, runs=tuple(runs), collected=now)


ORDER_KINDS = kinds_among([*globals().values(), *vars(seat_orders).values()], TypedOrder)


def read_order(stored: Mapping[str, Any]) -> TypedOrder:
    if stored["kind"] not in ORDER_KINDS:
        raise Refused(f"this hall knows no order '{stored['kind']}'; run `olympiad up`")
    return ORDER_KINDS[stored["kind"]].read(stored)


def _minutes(seconds: float) -> str:
    return f"{seconds // 60:.0f}m" + (f"{rest}s" if (rest := int(seconds % 60)) else "")
