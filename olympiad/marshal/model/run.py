"""A round that has been started, with its deadlines."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from math import inf

LEAD_SECONDS = 3
"""Between a start or an end by hand and its effect: time for every gate and page to hear of it."""


class Refused(Exception):
    """The order makes no sense at this time. Its argument says why."""


class Phase(StrEnum):
    OPEN = "open"
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    OVER = "over"
    REVIEW = "review"


@dataclass(frozen=True)
class Run:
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

    def deadline(self, home: str | None = None) -> float:
        """A home's deadline, or without one the nominal.

        It is infinite while a pause holds it off.
        """
        deadline = self.own.get(home or "", self.nominal)
        return inf if self.paused is not None and deadline > self.paused else deadline

    def left(self, now: float, home: str | None = None) -> float:
        clock = max(self.start, now if self.paused is None else self.paused)
        return max(0, self.own.get(home or "", self.nominal) - clock)

    @property
    def last(self) -> float:
        return max(map(self.deadline, (None, *self.own)))

    def moved(self, after: float, to: Callable[[float], float]) -> "Run":
        """The round with `to` applied to every deadline later than `after`."""
        own = {home: to(each) if each > after else each for home, each in self.own.items()}
        return replace(
            self, own=own, nominal=to(self.nominal) if self.nominal > after else self.nominal
        )
