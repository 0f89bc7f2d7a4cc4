"""What a journal says of one contestant's round. Pure."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, inf

from olympiad.marshal.clock import ORDERS, Clock
from olympiad.marshal.journal import Entry

Interval = tuple[float, float]

GATE = "gate"
"""Stands for a seat: while no gate is up, no seat can save."""


def length(intervals: Iterable[Interval]) -> float:
    return sum(end - start for start, end in intervals)


@dataclass(frozen=True)
class Timeline:
    journal: Sequence[Entry]
    round: str | None
    until: float
    home: str | None = None
    """None for the hall as a whole."""

    @cached_property
    def entries(self) -> list[Entry]:
        """From the reset before the round. A seat's own, and those that concern all."""
        start = self.working[0][0] if self.working else self.until
        resets = [each["at"] for each in self.journal if each["kind"] == "reset"]
        first = max((at for at in resets if at <= start), default=0)
        last = min((at for at in resets if at > start), default=inf)
        own = (
            e for e in self.journal[1:] if not self.home or e.get("home", self.home) == self.home
        )
        return sorted((e for e in own if first <= e["at"] <= last), key=lambda each: each["at"])

    @cached_property
    def working(self) -> list[Interval]:
        """When its clock ran."""
        if not self.round:
            return [(self.journal[0]["at"], self.until)]
        orders, clock, found = [e for e in self.journal if e["kind"] in ORDERS], Clock(()), []
        for order, end in zip(orders, [*(each["at"] for each in orders[1:]), inf], strict=False):
            run = (clock := clock.after(order)).run
            if run and run.name == self.round and run.paused is None:
                found.append((max(order["at"], run.start), min(end, run.deadline(self.home))))
        return _merged(found)

    @cached_property
    def lost(self) -> list[Interval]:
        """When its clock ran while it, or the gate, was down."""
        return _merged(
            (max(start, down), min(end, up, self.until))
            for start, end in self.working
            for down, up in self._outages()
        )

    def count(self, kind: str) -> int:
        return sum(entry["kind"] == kind for entry in self.entries)

    @property
    def extra(self) -> float:
        return float(
            sum(e["seconds"] for e in self.entries if e["kind"] == "extend" and "home" in e)
        )

    @property
    def owed(self) -> float:
        """What it has lost and not been given, rounded up to minutes."""
        return max(0, ceil((length(self.lost) - self.extra) / 60)) * 60

    def _outages(self) -> Iterator[Interval]:
        since: dict[str, float] = {}
        for entry in sorted(self.journal, key=lambda each: each["at"]):
            who = entry.get("home", entry.get("seat"))
            if who == GATE or (who and who == self.home):
                if entry["kind"] == "down":
                    since.setdefault(who, entry["at"])
                elif entry["kind"] == "up" and who in since:
                    yield since.pop(who), entry["at"]
        yield from ((at, inf) for at in since.values())


def _merged(intervals: Iterable[Interval]) -> list[Interval]:
    merged: list[Interval] = []
    for start, end in sorted(each for each in intervals if each[0] < each[1]):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged
