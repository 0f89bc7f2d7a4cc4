"""Which scores a Job may give, and what a raw score or a task's parts are worth. Pure.

Points here are on the task's own scale, as a live score shows them. Only a table has final ones.
"""

from collections.abc import Mapping
from math import inf
from typing import Any, NamedTuple

from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.results.model.points import earned, scales_of
from olympiad.marshal.results.model.rounding import Rounding
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import TaskRules

LIVE, FINAL = "live", "final"
_ROUNDING = Rounding()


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


def part_scores(
    rules: TaskRules, given: Mapping[str, float | str], overruled: Mapping[str, float] | None = None
) -> tuple[PartScore, ...]:
    """Each of the task's parts. One that is invalid or missing gets 0, and voids no other."""
    scores, overruled = [], overruled or {}
    for part, scale in zip(rules.parts, scales_of(rules), strict=False):
        value = overruled.get(part.name, given.get(part.name))
        raw, invalid = (None, value) if isinstance(value, str) else (value, None)
        points, most = earned(raw, scale, _ROUNDING), _ROUNDING.of(scale.most)
        scores.append(PartScore(part.name, raw, points, most, invalid, part.name in overruled))
    return tuple(scores)


def total_of(parts: tuple[PartScore, ...]) -> float:
    return _ROUNDING.sum(part.points for part in parts)


def parts_in(rules: TaskRules, result: Entry | None, which: str) -> tuple[PartScore, ...]:
    """The `LIVE` or `FINAL` parts in a result. There are none if it has no such score."""
    given = result.get(f"{which}_parts") if result and rules.parts else None
    return part_scores(rules, given) if given else ()


def score_in(rules: TaskRules, result: Entry | None, which: str) -> float | None:
    """The `LIVE` or `FINAL` raw score in a result. With parts, that is the sum of their points."""
    if not rules.parts:
        return result.get(which) if result else None
    return total_of(parts) if (parts := parts_in(rules, result, which)) else None


def merit(rules: TaskRules, result: Entry | None, which: str) -> float | None:
    """A number by which to compare one entrant's `LIVE` or `FINAL` scores. Higher is better.

    With parts, it is their points before rounding. Those go on past the target in a `relative`
    task, where a better score is still worth having.
    """
    if not rules.parts:
        raw = score_in(rules, result, which)
        return None if raw is None else rules.sign * raw
    if not (given := result and result.get(f"{which}_parts")):
        return None
    total, top = 0.0, inf if rules.relative else 1
    for part, (low, high, most, _) in zip(rules.parts, scales_of(rules), strict=True):
        if most and isinstance(raw := given.get(part.name), int | float):
            total += float(most) * min(top, max(0, (raw - low) / (high - low)))
    return round(total, 9)  # Rounding keeps equal sums equal despite floating-point error.
