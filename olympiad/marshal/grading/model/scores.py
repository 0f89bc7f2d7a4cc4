"""Which scores a Job may give, and what a raw score or a task's parts are worth. Pure."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import Part, TaskRules

LIVE, FINAL = "live", "final"


class PartScore(NamedTuple):
    name: str
    raw: float | None
    points: float
    most: float
    """The points that the part is worth."""
    invalid: str | None = None
    """Why the scorer rejected this part, in the words that its contestant may see."""
    is_overruled: bool = False


def allowed_scores(
    fields: Mapping[str, Any], data_set: DataSet, *, on_extra: bool
) -> dict[str, Any]:
    """An outcome's fields as they are journalled, with only the scores that the Job may give.

    A scorer calls its one score `final` on whichever set it is. An extra slice gives no final
    score, so none is stored that a reader could take for one.
    """
    kept = dict(fields)
    parts = kept.pop("parts", None) or {}
    for suffix, given in (("", fields), ("_parts", parts)):
        live, final = given.get(LIVE), given.get(FINAL)
        if data_set is DataSet.FINAL:
            live = None
        elif data_set is not DataSet.HIDDEN:
            live, final = final if live is None else live, None
        kept |= {LIVE + suffix: live, FINAL + suffix: None if on_extra else final}
    return kept


def is_scaled(rules: TaskRules) -> bool:
    """Whether the task gives points that can be added to those of another."""
    return rules.target is not None or bool(rules.parts)


def most_points(rules: TaskRules) -> float:
    return round(sum(part.points for part in rules.parts), 2) if rules.parts else 100


def scale_of(rules: TaskRules, part: Part) -> tuple[float, float]:
    """A part's baseline and target: its own, or else the task's, or else 0 and 1."""
    if part.baseline is not None and part.target is not None:
        return part.baseline, part.target
    low, high = sorted((rules.baseline or 0, 1 if rules.target is None else rules.target))
    return (low, high) if part.sign > 0 else (high, low)


def points(rules: TaskRules, raw: float | None, *, is_alone: bool) -> float | None:
    """What a raw score is worth. That of a task with parts is already in points.

    Points on a scale are rounded here, so that a table adds up as it is printed. A task with no
    scale can only be ranked alone, by its exact raw score, negated if lower is better.
    """
    if rules.parts:
        return _on_a_scale(raw, 0, most := most_points(rules), most)
    if rules.baseline is None or rules.target is None:
        return rules.sign * raw + 0.0 if is_alone and raw is not None else None  # Never -0.0.
    return _on_a_scale(raw, rules.baseline, rules.target, 100)


def part_scores(
    rules: TaskRules, given: Mapping[str, float | str], overruled: Mapping[str, float] | None = None
) -> tuple[PartScore, ...]:
    """Each of the task's parts. One that is invalid or missing gets 0, and voids no other."""
    scores, overruled = [], overruled or {}
    for part in rules.parts:
        value = overruled.get(part.name, given.get(part.name))
        raw, invalid = (None, value) if isinstance(value, str) else (value, None)
        worth = _on_a_scale(raw, *scale_of(rules, part), part.points)
        scores.append(
            PartScore(part.name, raw, worth, part.points, invalid, part.name in overruled)
        )
    return tuple(scores)


def total_of(parts: tuple[PartScore, ...]) -> float:
    return round(sum(part.points for part in parts), 2)


def parts_in(rules: TaskRules, result: Entry | None, which: str) -> tuple[PartScore, ...]:
    """The `LIVE` or `FINAL` parts in a result. There are none if it has no such score."""
    given = result.get(f"{which}_parts") if result and rules.parts else None
    return part_scores(rules, given) if given else ()


def score_in(rules: TaskRules, result: Entry | None, which: str) -> float | None:
    """The `LIVE` or `FINAL` raw score in a result. With parts, that is the sum of their points."""
    if not rules.parts:
        return result.get(which) if result else None
    return total_of(parts) if (parts := parts_in(rules, result, which)) else None


def _on_a_scale(raw: float | None, baseline: float, target: float, most: float) -> float:
    share = 0.0 if raw is None else (raw - baseline) / (target - baseline)
    return round(most * min(1.0, max(0.0, share)), 2)
