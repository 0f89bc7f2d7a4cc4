"""What the clock is made of: a round that has been started, and what has befallen a seat."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import inf

LEAD_SECONDS = 3
"""Between a start or an end by hand and its effect: time for every gate and page to hear of it."""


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
    """A seat is shut, in every round, until this is lifted."""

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
class Desk:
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
    """The deadlines of those with extra time, by home."""
    paused: float | None = None
    """Since when. Deadlines after that are put off when it resumes."""
    collected: float = 0
    given: Mapping[str, float] = field(default_factory=dict)
    """The seconds of extensions, by home. Everyone's are under the empty name."""
    stopped: Mapping[str, float] = field(default_factory=dict)
    """By home, the seconds left on a clock that a suspension stopped.

    Its deadline stays meanwhile, so that one suspension cannot keep a round from ending.
    """

    def deadline(self, home: str | None = None) -> float:
        """A home's deadline, or without one the nominal.

        It is infinite while a pause holds it off.
        """
        deadline = self.own.get(home or "", self.nominal)
        return inf if self.paused is not None and deadline > self.paused else deadline

    def left(self, now: float, home: str | None = None) -> float:
        if home and home in self.stopped:
            return self.stopped[home]
        return max(0, self.own.get(home or "", self.nominal) - self.reached(now))

    def reached(self, now: float) -> float:
        """The moment that the round has got to: it stands still before its start and in a pause."""
        return max(self.start, now if self.paused is None else self.paused)

    def noting(self, seconds: float, home: str | None) -> "StartedRound":
        """The round with an extension counted, and added to the stopped clocks that it is for."""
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
