"""The marks in a sheet, as a request that the steward can preview and then carry out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from olympiad.config.people.score_sheet import Known, Scored, ScoreSheet
from olympiad.config.people.seating import Person
from olympiad.errors import BadInput, InvalidRoster
from olympiad.marshal.marking.model.replies import MarkChange, MarkedTask
from olympiad.marshal.marking.model.requests import GivenMark
from olympiad.prose import listed


@dataclass(frozen=True)
class Cell:
    """One mark of the sheet."""

    row: int
    who: Known
    column: Scored
    given: GivenMark


def tasks_meant(every: Sequence[MarkedTask], round: str) -> list[MarkedTask]:
    """The tasks of that round, or else of all rounds but those for practice."""
    tasks = [it for it in every if round in ("", it.rules.round)]
    if not tasks:
        where = f"{round} has no" if round else "no round that has begun has a"
        raise BadInput(f"{where} task with `marking: hand`; `olympiad overrule` gives other scores")
    return [each for each in tasks if not each.is_for_practice] or tasks


def entrants(
    tasks: Sequence[MarkedTask],
    people: Mapping[str, Person],
    id_of: Callable[[str, str], str] | None = None,
) -> list[Known]:
    """Those whom the sheet may name. `id_of` gives an anonymous id, from a round and a home.

    A seat means the one that they had in the task's round. With ids, they are known by nothing
    else, so that no message says who anyone is.
    """
    seats = {home: seat for task in tasks for home, seat in task.seats.items()}
    rounds = [*dict.fromkeys(task.rules.round for task in tasks)]
    has_moved = any(not task.seats.items() <= seats.items() for task in tasks)
    if len(rounds) > 1 and (has_moved or id_of):
        what = "ids" if id_of else "seats"
        raise BadInput(f"the {what} differ between {listed(rounds)}; name one with --round")
    if id_of:
        return [Known(home, id=id_of(rounds[0], home)) for home in seats]
    known = []
    for home, seat in seats.items():
        code, name = (one.code, one.name) if (one := people.get(home)) else ("", "")
        known.append(Known(home, seat, code, name))
    return known


def cells_of(path: Path, sheet: ScoreSheet, tasks: Sequence[MarkedTask]) -> list[Cell]:
    """The marks in a sheet.

    If a task has columns for its parts, a column for the whole task is taken to be their sum, and
    is ignored.
    """
    by_key, cells, problems = {it.rules.key: it for it in tasks}, [], []
    sums = {it for it in sheet.columns if not it.part and by_key[it.round, it.task].rules.parts}
    for each in sums - {it._replace(part=None) for it in sheet.columns if it.part}:
        parts = (f"{each.task}/{part.name}" for part in by_key[each.round, each.task].rules.parts)
        raise BadInput(f"{path}: {each.task} is marked in parts; give the columns {listed(parts)}")
    for row in sheet.rows:
        for column, score in ((it, score) for it, score in row.scores.items() if it not in sums):
            if script := by_key[column.round, column.task].scripts.get(row.who.key):
                given = GivenMark(column.round, column.task, script, column.part or "", repr(score))
                cells.append(Cell(row.number, row.who, column, given))
            else:
                problems.append(f"row {row.number}: {row.who} had no part in {column.round}")
    if problems:
        raise InvalidRoster(path, problems)
    return cells


def changes_in(
    path: Path, cells: Sequence[Cell], preview: Sequence[MarkChange]
) -> Iterator[tuple[Cell, MarkChange]]:
    """The cells that change something, each now naming the mark that the preview showed."""
    pairs = [*zip(cells, preview, strict=True)]
    if problems := [f"row {c.row}, {c.column}: {it.problem}" for c, it in pairs if it.problem]:
        raise InvalidRoster(path, problems)
    for cell, change in pairs:
        if change.is_a_change:
            yield replace(cell, given=replace(cell.given, seen=change.seen)), change
