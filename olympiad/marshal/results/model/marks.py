"""One entrant's outcome in one task, and the points of everyone's outcomes in it. Pure."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import Graded, HandIn
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.grading.model.scores import PartScore, part_scores, total_of
from olympiad.marshal.results.model.points import Scale, earned, exact, scales_of, worth
from olympiad.marshal.results.model.rounding import Rounding
from olympiad.marshal.tasks.model.task_rules import TaskRules

NOT_ENTERED = "not entered"
"""The verdict of someone who had no seat in that task's round."""
NOT_GRADED = Graded()


@dataclass(frozen=True)
class Mark:
    verdict: str
    """The verdict of the hand-in that counts or, with none, what their frozen home held."""
    is_settled: bool = True
    """False while it could be changed by a hand-in that waits to be graded, or for the jury."""
    hand_in: HandIn | None = None
    raw: float | None = None
    points: float | None = None
    """The table fills this in. It stays None for a task with no scale, unless that is the only
    task and they have a score."""
    flags: tuple[str, ...] = ()
    live: float | None = None
    """The live score of what counts, while it waits for its final one."""
    parts: tuple[PartScore, ...] = ()
    """Every part of the task, if it has parts. `raw` is then in points."""
    is_for_the_whole: bool = False
    """Whether `raw` was given for a whole task with parts, and so takes the place of their sum."""
    graded: Graded = NOT_GRADED
    """The run and the result that the verdict is about."""

    @classmethod
    def of(cls, rules: TaskRules, score: float | Mapping[str, float] | None) -> "Mark":
        """Make a mark from a score alone: one raw score, raw scores by part name, or None."""
        given = score if isinstance(score, Mapping) else {}
        parts = part_scores(rules, given)
        raw = (total_of(parts) if score else None) if isinstance(score, Mapping) else score
        verdict = Finding.NOTHING if raw is None else Verdict.SCORED
        is_whole = bool(parts) and raw is not None and not given
        return cls(str(verdict), raw=raw, parts=parts, is_for_the_whole=is_whole)


def scales_in_use(rules: TaskRules, rivals: Iterable[Mark]) -> tuple[Scale, ...]:
    """The task's scales. In a `relative` task, each rises to the best raw score among `rivals`."""
    if not rules.relative:
        return scales_of(rules)
    raws = [raws_of(mark) for mark in rivals if not mark.is_for_the_whole]
    return tuple(
        scale.risen_to(raw for each in raws if (raw := each[at]) is not None)
        for at, scale in enumerate(scales_of(rules))
    )


def raws_of(mark: Mark) -> list[float | None]:
    """The raw score for each of the task's scales."""
    return [part.raw for part in mark.parts] or [mark.raw]


def with_points(
    mark: Mark, rules: TaskRules, scales: tuple[Scale, ...], rounding: Rounding, *, is_alone: bool
) -> Mark:
    """A copy of the mark with its points filled in.

    A task with no scale gives points only if it is the table's only task. They are then its raw
    score, negated if lower is better.
    """
    if not scales:
        if not is_alone or mark.raw is None:
            return mark
        return replace(mark, points=rules.sign * mark.raw + 0.0)  # Never -0.0.
    if not rules.parts:
        return replace(mark, points=earned(mark.raw, scales[0], rounding))
    parts = tuple(
        part._replace(points=earned(part.raw, scale, rounding), most=rounding.of(scale.most))
        for part, scale in zip(mark.parts, scales, strict=True)
    )
    if mark.is_for_the_whole:
        given = min(max(0.0, mark.raw or 0.0), worth(rules, rounding))
        return replace(mark, parts=parts, points=rounding.of(exact(given)))
    points = rounding.sum(part.points for part in parts)
    return replace(mark, parts=parts, points=points, raw=None if mark.raw is None else points)
