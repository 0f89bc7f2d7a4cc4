"""How one task's scores are spread, as the bars of a histogram. Pure."""

from collections import Counter
from dataclasses import dataclass
from statistics import median

from olympiad.marshal.results.model.points import exact, worth
from olympiad.marshal.results.model.table import Table

_BARS = 10


@dataclass(frozen=True)
class Distribution:
    task: str
    bars: list[int]
    """How many people fall into each equal step. The last step includes its upper end."""
    low: str
    high: str
    unit: str
    summary: str


def distribution(table: Table, column: int, task: str) -> Distribution | None:
    """The histogram of one task's points among the ranked people, or None if none has a score.

    A task with no scale shows raw scores.
    """
    rules = table.tasks[column]
    marks = [row.marks[column] for row in table.rows if not row.unranked]
    is_scaled = bool(table.scales[rules.key])
    scored = [mark for mark in marks if mark.raw is not None]
    if not (values := [(mark.points if is_scaled else mark.raw) or 0.0 for mark in scored]):
        return None
    most = worth(rules, table.rulebook.rounding)
    low, high = (0, most) if is_scaled else (min(values), max(values))
    span = exact(high) - exact(low) or 1
    steps = Counter(min(_BARS - 1, (exact(it) - exact(low)) * _BARS // span) for it in values)
    best = max(values) if is_scaled or rules.sign > 0 else min(values)
    printed = table.printed if is_scaled else "{:.6g}".format
    summary = f"Median {printed(median(values))}, best {printed(best)}"
    if without := len(marks) - len(scored):
        summary += f"; {without} with no score"
    bars, unit = [steps[step] for step in range(_BARS)], "points" if is_scaled else "raw score"
    return Distribution(task, bars, f"{low:.6g}", f"{high:.6g}", unit, summary)
