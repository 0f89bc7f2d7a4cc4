"""The orders about rounds and time. To add one, add a class here or in `seat_orders.py`."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import Any

from olympiad.marshal.clock.model import seat_orders
from olympiad.marshal.clock.model.clock_state import ClockState
from olympiad.marshal.clock.model.started_round import (
    LEAD_SECONDS,
    Appeal,
    Gap,
    Phase,
    StartedRound,
)
from olympiad.marshal.clock.model.typed_order import AnyClock
from olympiad.marshal.clock.model.typed_order import TypedOrder as TypedOrder
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.journal.model.typed_entry import kinds_among

THE_SCHEDULE = "the schedule"
"""The `by` of an order that nobody gave by hand."""
LAG_SECONDS = 1
"""Every gate has heard of an order after this long, so a connection that is cut then stays cut."""


class Prepare(TypedOrder):
    """Names the round that is to start next. Its reset, if it needs one, is an order of its own."""

    kind = "prepare"
    sentence = "{round} prepared"
    round: str = ""
    """The sender may leave it empty for the next round, and the cluster fills it in."""

    def check(self, clock: ClockState, now: float) -> None:
        clock.require_idle(now)
        clock.require_no_stopped_clock()
        clock.require_unstarted(self.round)

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        return replace(clock, prepared=self.round)


class Start(TypedOrder):
    kind = "start"
    sentence = "{round} started, for {span}"
    opens_seats = reads_homes = True
    round: str = ""
    """The round's name. The sender may leave it empty for the next round, and the cluster fills it
    in.
    """
    seconds: float | None = None
    start: float | None = None
    """The cluster fills in this and the fields below, so that editing the stack file later does not
    change the past.
    """
    review: float = 0
    keeps_hold: bool = False
    """Whether the staff are holding back another round's scheduled start, which stays held."""
    allowances: Mapping[str, float] | None = None
    """The seconds of extra time that contestants have from the start, by home."""

    def check(self, clock: ClockState, now: float) -> None:
        clock.require_idle(now)
        clock.require_no_stopped_clock()

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        clock.require_idle(now)
        clock.require_unstarted(self.round)
        if self.start is None or self.seconds is None:
            raise Refused(f"the start of {self.round} has no times")
        end = self.start + self.seconds
        own = {home: end + extra for home, extra in (self.allowances or {}).items()}
        rounds = *clock.started_rounds, StartedRound(self.round, self.start, end, self.review, own)
        held = clock.held and self.keeps_hold
        begun = replace(clock, started_rounds=rounds, held=held, prepared=None)
        return replace(begun, appeal=None, blackout=None)

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return timed and self.by != THE_SCHEDULE


class Pause(TypedOrder):
    kind = "pause"
    sentence = "Paused"

    def check(self, clock: ClockState, now: float) -> None:
        if not clock.is_running(now) and clock.next_start is None:
            raise Declined("no round running", "no round is running, or due to start by itself")

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        if not clock.is_running(now):
            return replace(clock, held=True)
        if (started := clock.latest()).paused is not None:
            raise Declined("already paused", f"{started.name} is already paused")
        return clock.with_current(replace(started, paused=max(now, started.start)))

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

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        if self.paused is not None:
            started = clock.latest()
            earliest = self.paused if started.paused is None else min(self.paused, started.paused)
            clock = clock.with_current(replace(started, paused=max(earliest, started.start)))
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

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        clock = replace(clock, blackout=None)
        if clock.held and not clock.is_running(now):
            return replace(clock, held=False, free_since=now + LEAD_SECONDS)
        if (started := clock.running(now)).paused is None:
            raise Declined("not paused", f"{started.name} is not paused")
        stopped = max(0, now - started.paused)
        put_off = started.moved(started.paused, lambda at: at + stopped)
        return clock.with_current(replace(put_off, paused=None))


class Extend(TypedOrder):
    kind = "extend"
    sentence = "Extended by {span}"
    opens_seats = reads_homes = looks_back = True
    seconds: float
    seat: str | None = None
    """The seat that gets the time, or None for everyone."""
    home: str | None = None
    """That seat's home, which the cluster fills in."""

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        clock = replace(clock, prepared=None)  # The hall goes back to the round before.
        started = clock.latest().noting(self.seconds, self.home)

        def extended(deadline: float) -> float:
            """A deadline that has passed is extended from now, so that all the time is usable."""
            return max(deadline, started.reached(now)) + self.seconds

        if not self.home:
            return clock.with_current(started.moved(-inf, extended))
        own = {**started.own, self.home: extended(started.own.get(self.home, started.nominal))}
        return clock.with_current(replace(started, own=own))


class Shorten(TypedOrder):
    """The order that takes back time which `Extend` gave, either to everyone or to one seat."""

    kind = "shorten"
    sentence = "{span} of extra time taken back"
    looks_back = True
    seconds: float
    seat: str | None = None
    home: str | None = None

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        started, whose = clock.running(now), self.seat or "everyone"
        if self.seconds > (given := started.given.get(self.home or "", 0)):
            why = f"only an extension can be taken back, and {whose} has {_minutes(given)}"
            raise Declined("more than given", why, minutes=f"{given / 60:.4g}")
        left = max(0, started.own.get(self.home or "", started.nominal) - started.reached(now))
        if self.seconds > left - LEAD_SECONDS:
            why = f"the deadline would be past: {whose} has {_minutes(left)} left"
            raise Declined("more than left", why, minutes=f"{left // 60:.0f}")
        started = started.noting(-self.seconds, self.home)
        if not self.home:
            return clock.with_current(started.moved(-inf, lambda deadline: deadline - self.seconds))
        deadline = max(started.nominal, started.own[self.home] - self.seconds)
        return clock.with_current(replace(started, own={**started.own, self.home: deadline}))


class End(TypedOrder):
    kind = "end"
    sentence = "Round ended by hand"
    looks_back = True
    discard_time: bool | None = None
    """Whether stopped clocks lose their time. After the last deadline, the order has no other
    effect.
    """

    def check(self, clock: ClockState, now: float) -> None:
        if not self.discard_time:
            clock.require_no_stopped_clock()

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        is_only_stopped = clock.stopped_seats and not clock.is_running(now)
        clock = clock.without_stopped(clock.sanctions, now)
        if is_only_stopped:
            return clock
        started = clock.running(now)
        end = now + LEAD_SECONDS if started.paused is None else now
        after = end if started.paused is None else started.paused
        ended = started.moved(after, lambda _: max(started.start, end))
        return replace(clock.with_current(replace(ended, paused=None)), blackout=None)


class Review(TypedOrder):
    kind = "review"
    sentence = "Opened for review, for {span}"
    reads_homes = looks_back = True
    seconds: float
    round: str | None = None
    """The round to review. If the homes have been reset since, seats show its frozen
    work instead.
    """

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        clock.require_idle(now)
        started, until = clock.current, now + self.seconds
        if not self.round or (started and started.name == self.round):
            reviewed = replace(clock.latest(), review=until - clock.latest().last)
            return replace(clock.with_current(reviewed), appeal=None)
        if self.round not in (names := [each.name for each in clock.started_rounds]):
            why = f"{self.round} has not been run; these have: {', '.join(names) or '-'}"
            raise Declined("not run yet", why, round=self.round)
        if started:  # The current round's own review ends now.
            review = min(started.review, now - started.last)
            clock = clock.with_current(replace(started, review=review))
        return replace(clock, appeal=Appeal(self.round, until))


class ResetHomes(TypedOrder):
    kind = "reset"
    sentence = "Homes archived and cleared"

    def check(self, clock: ClockState, now: float) -> None:
        if not clock.current and clock.phase(now) is Phase.WAITING:
            raise Refused("no round has run in these homes")
        clock.require_idle(now)
        clock.require_no_stopped_clock()

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        clock.require_idle(now)
        return replace(clock.after_resets(clock.resets + 1), cleared=len(clock.started_rounds))

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return timed and self.by != THE_SCHEDULE


class Collected(TypedOrder):
    kind = "collected"
    sentence = "Work collected, receipt {receipt}"
    round: str | None = None
    receipt: str = ""
    discard_time: bool | None = None
    """Whether that round's stopped clocks lose their time."""

    def check(self, clock: ClockState, now: float) -> None:
        if clock.current and clock.current.name == self.round and not self.discard_time:
            clock.require_no_stopped_clock()

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        if clock.current and clock.current.name == self.round:
            clock = clock.without_stopped(clock.sanctions, now)
        started_rounds = (
            replace(started, collected=now, stopped={}) if started.name == self.round else started
            for started in clock.started_rounds
        )
        return replace(clock, started_rounds=tuple(started_rounds), collected=now)


ORDER_KINDS = kinds_among([*globals().values(), *vars(seat_orders).values()], TypedOrder)


def read_order(stored: Mapping[str, Any]) -> TypedOrder:
    if stored["kind"] not in ORDER_KINDS:
        raise Refused(f"this hall knows no order '{stored['kind']}'; run `olympiad up`")
    return ORDER_KINDS[stored["kind"]].read(stored)


def _minutes(seconds: float) -> str:
    return f"{seconds // 60:.0f}m" + (f"{rest}s" if (rest := int(seconds % 60)) else "")
