"""What a raw score is worth, in exact arithmetic. Pure.

A number means the decimal that it is printed as, so 0.1 is one tenth. Points are worked out as
fractions and rounded once, and sums are sums of those rounded points.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from olympiad.marshal.results.model.rounding import Rounding
from olympiad.marshal.tasks.model.task_rules import USUAL_POINTS, Part, TaskRules


class Scale(NamedTuple):
    """A straight line from 0 points at the baseline to the most at the top."""

    baseline: float
    target: float
    most: Fraction
    best: float | None = None
    """The best contestant's raw score, if the target has risen to it."""

    @property
    def top(self) -> float:
        return self.target if self.best is None else self.best

    def risen_to(self, raws: Iterable[float]) -> "Scale":
        best = (max if self.target > self.baseline else min)([self.target, *raws])
        return self._replace(best=None if best == self.target else best)

    def share(self, raw: float) -> Fraction:
        """How far along the line a raw score is. It is above 1 beyond the top."""
        low = exact(self.baseline)
        return max(Fraction(0), (exact(raw) - low) / (exact(self.top) - low))


def exact(number: float) -> Fraction:
    return Fraction(repr(number))


@lru_cache(maxsize=2**15)  # The desks ask for the same few thousand every few seconds.
def earned(raw: float | None, scale: Scale, rounding: Rounding) -> float:
    if raw is None:
        return 0.0
    if rounding.is_of_floats:
        share = (raw - scale.baseline) / (scale.top - scale.baseline)
        return round(float(scale.most) * min(1.0, max(0.0, share)), rounding.decimals)
    return rounding.of(scale.most * min(Fraction(1), scale.share(raw)))


def is_scaled(rules: TaskRules) -> bool:
    """Whether the task gives points that can be added to those of another."""
    return rules.target is not None or bool(rules.parts)


@lru_cache(maxsize=256)
def scales_of(rules: TaskRules) -> tuple[Scale, ...]:
    """The scale of each part as `task.yaml` states it or, with no parts, the task's if it has one.

    If the task has both `points` and parts, the parts share those points in proportion.
    """
    if not rules.parts:
        if rules.baseline is None or rules.target is None:
            return ()
        most = USUAL_POINTS if rules.points is None else rules.points
        return (Scale(rules.baseline, rules.target, exact(most)),)
    weights = sum(exact(part.points) for part in rules.parts)
    factor = exact(rules.points) / weights if rules.points is not None and weights else 1
    return tuple(Scale(*ends_of(rules, it), exact(it.points) * factor) for it in rules.parts)


def ends_of(rules: TaskRules, part: Part) -> tuple[float, float]:
    """A part's baseline and target: its own, or else the task's, or else 0 and 1."""
    if part.baseline is not None and part.target is not None:
        return part.baseline, part.target
    low, high = sorted((rules.baseline or 0, 1 if rules.target is None else rules.target))
    return (low, high) if part.sign > 0 else (high, low)


def worth(rules: TaskRules, rounding: Rounding) -> float:
    """The most points that anyone can get in a task. It is 0 for a task with no scale."""
    return rounding.sum(rounding.of(scale.most) for scale in scales_of(rules))
