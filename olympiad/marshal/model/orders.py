"""Every kind of order: a journal entry that changes the clock. To add one, add a class here."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar

from olympiad.marshal.model.run import LEAD_SECONDS, Phase, Refused, Run
from olympiad.marshal.model.typed_entry import StaffAction, kinds_among

if TYPE_CHECKING:
    from olympiad.marshal.model.clock import Clock

THE_SCHEDULE = "the schedule"
"""The `by` of an order that nobody gave by hand."""
LAG_SECONDS = 1
"""By then every gate has heard an order, so a connection that is cut stays cut."""


class TypedOrder(StaffAction):
    opens_seats: ClassVar[bool] = False
    """Whether it gives time. Then it waits for the seats, and is refused for one with no clock."""
    reads_homes: ClassVar[bool] = False
    """Whether it lets contestants at their homes, and so is refused while those are being reset."""

    def check(self, clock: "Clock", now: float) -> None:
        """Refuse a new order. An old one is not checked, as the schedule may have been edited."""

    def apply(self, clock: "Clock", now: float) -> "Clock":
        """The clock after this order, unless that is refused."""
        raise NotImplementedError

    def cuts_connections(self, home: str, timed: bool) -> bool:
        """Whether that seat must drop the connections that the gate let in before."""
        return False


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

    def apply(self, clock: "Clock", now: float) -> "Clock":
        _require_idle(clock, now)
        if any(run.name == self.round for run in clock.runs):
            raise Refused(f"{self.round} has been run; to go on with it, extend it")
        if self.start is None or self.seconds is None:
            raise Refused(f"the start of {self.round} has no times")
        run = Run(self.round, self.start, self.start + self.seconds, self.review)
        return replace(clock, runs=(*clock.runs, run), held=clock.held and self.keeps_hold)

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
        if (run := _latest(clock)).paused is not None:
            raise Refused(f"{run.name} is already paused")
        return _with(clock, replace(run, paused=max(now, run.start)))

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return timed


class Resume(TypedOrder):
    kind = "resume"
    sentence = "Resumed"

    def apply(self, clock: "Clock", now: float) -> "Clock":
        if clock.held and not clock.is_running(now):
            return replace(clock, held=False, free_since=now + LEAD_SECONDS)
        if (run := _running(clock, now)).paused is None:
            raise Refused(f"{run.name} is not paused")
        stopped = max(0, now - run.paused)
        return _with(clock, replace(run.moved(run.paused, lambda at: at + stopped), paused=None))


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
        run = _latest(clock)
        since = now if run.paused is None else run.paused

        def extended(deadline: float) -> float:
            return max(deadline, since) + self.seconds  # After a deadline, it counts from now.

        if not self.home:
            return _with(clock, run.moved(-inf, extended))
        own = {**run.own, self.home: extended(run.own.get(self.home, run.nominal))}
        return _with(clock, replace(run, own=own))


class End(TypedOrder):
    kind = "end"
    sentence = "Round ended by hand"
    looks_back = True

    def apply(self, clock: "Clock", now: float) -> "Clock":
        run = _running(clock, now)
        end = now + LEAD_SECONDS if run.paused is None else now
        ended = run.moved(end if run.paused is None else run.paused, lambda _: max(run.start, end))
        return _with(clock, replace(ended, paused=None))


class Review(TypedOrder):
    kind = "review"
    sentence = "Opened for review, for {span}"
    reads_homes = looks_back = True
    seconds: float

    def apply(self, clock: "Clock", now: float) -> "Clock":
        _require_idle(clock, now)
        run = _latest(clock)
        return _with(clock, replace(run, review=now + self.seconds - run.last))


class ResetHomes(TypedOrder):
    kind = "reset"
    sentence = "Homes archived and cleared"

    def check(self, clock: "Clock", now: float) -> None:
        if not clock.is_running(now) and clock.phase(now) is Phase.WAITING:
            raise Refused("no round has run in these homes")

    def apply(self, clock: "Clock", now: float) -> "Clock":
        _require_idle(clock, now)
        return replace(clock, cleared=len(clock.runs), resets=clock.resets + 1)

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return timed and self.by != THE_SCHEDULE


class Reissue(TypedOrder):
    kind = "reissue"
    sentence = "Given a new password"
    seat: str | None = None
    home: str = ""
    """The seat's, which the cluster fills in."""

    def apply(self, clock: "Clock", now: float) -> "Clock":
        count = clock.reissues.get(self.home, 0) + 1
        return replace(clock, reissues={**clock.reissues, self.home: count})

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return home == self.home


class Collected(TypedOrder):
    kind = "collected"
    sentence = "Work collected, receipt {receipt}"
    round: str | None = None
    receipt: str = ""

    def apply(self, clock: "Clock", now: float) -> "Clock":
        runs = (
            replace(run, collected=now) if run.name == self.round else run for run in clock.runs
        )
        return replace(clock, runs=tuple(runs), collected=now)


ORDER_KINDS = kinds_among(globals().values(), TypedOrder)


def read_order(stored: Mapping[str, Any]) -> TypedOrder:
    if stored["kind"] not in ORDER_KINDS:
        raise Refused(f"this hall knows no order '{stored['kind']}'; run `olympiad up`")
    return ORDER_KINDS[stored["kind"]].read(stored)


def _latest(clock: "Clock") -> Run:
    if not clock.run:
        raise Refused("no round is running")
    return clock.run


def _running(clock: "Clock", now: float) -> Run:
    if not clock.is_running(now):
        raise Refused("no round is running")
    return _latest(clock)


def _require_idle(clock: "Clock", now: float) -> None:
    if clock.is_running(now):
        raise Refused(f"{_latest(clock).name} is still running")


def _with(clock: "Clock", latest: Run) -> "Clock":
    return replace(clock, runs=(*clock.runs[:-1], latest))
