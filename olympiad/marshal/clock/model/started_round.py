"""The values that the clock holds: the rounds that have started, and the state of single seats."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import inf

LEAD_SECONDS = 3
"""A start or an end by hand takes effect this much later, so that every gate hears of it first."""


class Phase(StrEnum):
    OPEN = "open"
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    OVER = "over"
    REVIEW = "review"
    SUSPENDED = "suspended"
    DISQUALIFIED = "disqualified"


@dataclass(frozen=True)
class Sanction:
    """A suspension or a disqualification. The seat stays shut, in every round, until it
    is lifted.
    """

    phase: Phase
    since: float
    reason: str
    seat: str = ""


@dataclass(frozen=True)
class Gap:
    """A time in which the whole hall was down."""

    since: float
    until: float


@dataclass(frozen=True)
class Location:
    """Where someone has been moved to."""

    name: str
    ip: str
    moves: int


@dataclass(frozen=True)
class Appeal:
    """A review of an earlier round's frozen work."""

    round: str
    until: float


@dataclass(frozen=True)
class StartedRound:
    """A round that has been started."""

    name: str
    start: float
    nominal: float
    review: float = 0
    own: Mapping[str, float] = field(default_factory=dict)
    """The deadline of each contestant who has extra time, by home."""
    paused: float | None = None
    """When the pause began. Resuming puts off every later deadline by the length of the pause."""
    collected: float = 0
    given: Mapping[str, float] = field(default_factory=dict)
    """The seconds that extensions have given, by home. The key "" has those given to everyone."""
    stopped: Mapping[str, float] = field(default_factory=dict)
    """The seconds that were left on each clock that a suspension stopped, by home.

    The seat's deadline stays as it was meanwhile, so that one suspension cannot keep a round from
    ending.
    """

    def deadline(self, home: str | None = None) -> float:
        """The deadline of one home or, if no home is given, that of everyone without extra time.

        In a pause, a deadline that has not passed is infinite, since nobody knows when it will be.
        """
        deadline = self.own.get(home or "", self.nominal)
        return inf if self.paused is not None and deadline > self.paused else deadline

    def left(self, now: float, home: str | None = None) -> float:
        if home and home in self.stopped:
            return self.stopped[home]
        return max(0, self.own.get(home or "", self.nominal) - self.reached(now))

    def reached(self, now: float) -> float:
        """The time on the round's own clock, which stands still before the start and in a pause."""
        return max(self.start, now if self.paused is None else self.paused)

    def noting(self, seconds: float, home: str | None) -> "StartedRound":
        """A copy of the round that records an extension in `given` and on stopped clocks."""
        given = {**self.given, home or "": self.given.get(home or "", 0) + seconds}
        stopped = {h: left + seconds * (home in (None, h)) for h, left in self.stopped.items()}
        return replace(self, given=given, stopped=stopped)

    @property
    def last(self) -> float:
        return max(map(self.deadline, (None, *self.own)))

    def moved(self, after: float, to: Callable[[float], float]) -> "StartedRound":
        """The round with `to` applied to every deadline later than `after`."""
        own = {home: to(each) if each > after else each for home, each in self.own.items()}
        return replace(
            self, own=own, nominal=to(self.nominal) if self.nominal > after else self.nominal
        )
