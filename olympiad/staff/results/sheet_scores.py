"""What each row of a sheet says of an entrant's scores, and what of that looks wrong. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from olympiad.config.people.roster_columns import bare
from olympiad.config.people.score_sheet import Scored, ScoreRow, ScoreSheet
from olympiad.marshal.results.model.marks import Mark
from olympiad.marshal.results.model.points import scales_of
from olympiad.marshal.results.model.table import ABSENT, DISQUALIFIED
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import listed

_STATUS = "status", "notes"
"""The columns that may say `absent` or `disqualified`. The second is that of `results.csv`."""


def status(row: ScoreRow | None) -> str:
    if row is None:
        return ABSENT
    return next((each for each in statuses(row) if each in (ABSENT, DISQUALIFIED)), "")


def statuses(row: ScoreRow) -> list[str]:
    """What the row says of its entrant, whether or not that has any effect."""
    return [row.cells.get(column, "").partition(";")[0].casefold() for column in _STATUS]


def mark(rules: TaskRules, row: ScoreRow | None) -> Mark:
    """An entrant's mark in one task, from their row.

    If the row has scores for the task's parts, the task's own column is taken to be their sum, and
    is ignored.
    """
    scores = row.scores if row else {}
    keys = {part.name: Scored(*rules.key, part.name) for part in rules.parts}
    parts = {name: scores[key] for name, key in keys.items() if key in scores}
    mark = Mark.of(rules, parts or scores.get(Scored(*rules.key)))
    return replace(mark, verdict=ABSENT) if mark.raw is None and status(row) == ABSENT else mark


def mistakes(sheet: ScoreSheet, tasks: Sequence[TaskRules]) -> Iterator[str]:
    """What a row says that cannot be so."""
    for row in sheet.rows:
        marks = {rules: mark(rules, row) for rules in tasks}
        if status(row) == ABSENT and any(each.raw is not None for each in marks.values()):
            yield f"row {row.number}: is absent, but has scores; empty those, or the status"
        for rules, each in marks.items():
            most = float(sum(scale.most for scale in scales_of(rules)))
            if each.is_for_the_whole and not 0 <= (each.raw or 0) <= most:
                yield (
                    f"row {row.number}, {rules.name}: it has parts, so give its points, from 0 to "
                    f"{most:g}, or the raw scores of its parts"
                )


def doubts(sheet: ScoreSheet, tasks: Sequence[TaskRules], used: Sequence[str]) -> Iterator[str]:
    """Yield warnings about what looks wrong in a sheet, such as a column that names no task.

    `used` are the headings of the columns that describe a person, which get no warning.
    """
    if unread := [each for each in sheet.unread if bare(each) not in map(bare, used)]:
        yield f"These columns of numbers name no task, and do not count: {listed(unread)}."
    odd = (row for row in sheet.rows if row.cells.get(_STATUS[0]) and not status(row))
    if said := [f"'{row.cells[_STATUS[0]]}' in row {row.number}" for row in odd]:
        yield f"A status other than absent or disqualified changes nothing: {listed(said, 3)}."
    for rules in tasks:
        parts = [Scored(*rules.key, part.name) for part in rules.parts] or [Scored(*rules.key)]
        for column, scale in zip(parts, scales_of(rules), strict=False):
            low, high = sorted((scale.baseline, scale.target))
            raws = {row.number: row.scores[column] for row in sheet.rows if column in row.scores}
            margin = 2 * (max(high, 0) - min(low, 0))
            far = [
                f"{it:g} in row {n}"
                for n, it in raws.items()
                if not low - margin <= it <= high + margin
            ]
            ends = f"which runs from {scale.baseline:g} to {scale.target:g}"
            if far and scale.most:
                yield f"Far outside the scale of {column}, {ends}: {listed(far, 5)}."
            elif raws and scale.most and not any(map(scale.share, raws.values())):
                yield f"Nobody gets a point on the scale of {column}, {ends}."
