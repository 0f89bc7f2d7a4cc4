"""What a rehearsal measured. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import ceil
from typing import Any, NamedTuple

from olympiad.prose import in_order

ACTIONS = ("login", "kernel", "compute", "write", "save")
ASKING: tuple[str, ...] = ("assistant",)
TASK_ACTIONS = ("login", "kernel", "notebook")


class Sample(NamedTuple):
    seat: str
    action: str
    at: float
    """When the sample was taken, in seconds from the rehearsal's start."""
    seconds: float
    error: str | None = None


def percentile(values: Iterable[float], rank: int) -> float:
    """A percentile by the nearest-rank method, so the result is always a value that
    was measured.
    """
    ordered = sorted(values)
    return ordered[max(0, ceil(len(ordered) * rank / 100) - 1)]


@dataclass(frozen=True)
class Results:
    seconds: float
    samples: list[Sample] = field(default_factory=list)
    on_a_gpu: set[str] = field(default_factory=set)
    actions: tuple[str, ...] = ACTIONS

    @property
    def seats(self) -> list[str]:
        return in_order({each.seat for each in self.samples})

    @property
    def errors(self) -> Counter[tuple[str, str, str]]:
        """The number of errors, by action, cause and seat."""
        return Counter((s.action, s.error, s.seat) for s in self.samples if s.error is not None)

    def done(self, action: str) -> list[Sample]:
        return [each for each in self.samples if each.action == action and each.error is None]

    def by_seat(self, action: str, rank: int = 50) -> dict[str, float]:
        times = defaultdict(list)
        for each in self.done(action):
            times[each.seat].append(each.seconds)
        return {seat: percentile(times[seat], rank) for seat in in_order(times)}

    def summary(self, action: str) -> dict[str, Any]:
        times, medians = [each.seconds for each in self.done(action)], self.by_seat(action)
        errors = sum(count for (failed, *_), count in self.errors.items() if failed == action)
        counts: dict[str, Any] = {"count": len(times), "errors": errors}
        if not times:
            return counts
        slowest = max(medians, key=medians.__getitem__)
        return counts | {
            **{f"p{rank}": percentile(times, rank) for rank in (50, 95, 99)},
            "max": max(times),
            "spread": medians[slowest] / min(medians.values()),
            "slowest": slowest,
            "medians": medians,
        }

    def as_json(self) -> dict[str, Any]:
        return {
            "seconds": self.seconds,
            "seats": self.seats,
            "gpu": in_order(self.on_a_gpu),
            "actions": {action: self.summary(action) for action in self.actions},
            "errors": [
                {"seat": seat, "action": action, "why": why, "count": count}
                for (action, why, seat), count in sorted(self.errors.items())
            ],
        }
