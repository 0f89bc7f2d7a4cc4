"""A sheet of raw scores or marks, as someone saved it from a spreadsheet.

It has a row for each person and a column for each task or part. Whatever cannot be read is named
with its row, and nothing is skipped, since a row that is skipped would cost someone a medal.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from olympiad.config.people import sheets
from olympiad.config.people.roster_columns import Chosen
from olympiad.config.people.score_cells import decimal_marks, number_in
from olympiad.config.people.score_headings import Headings, TaskNames
from olympiad.config.people.score_headings import Scored as Scored
from olympiad.config.people.score_owners import Known as Known
from olympiad.config.people.score_owners import Register
from olympiad.errors import BadInput, InvalidRoster
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import listed

_Lines = Mapping[int, list[str]]
"""The cells of the rows under the headings, by the number that a spreadsheet shows."""


@dataclass(frozen=True)
class ScoreRow:
    number: int
    """The row's number, as a spreadsheet shows it."""
    who: Known
    scores: Mapping[Scored, float]
    """An empty cell has no item here."""
    cells: Mapping[str, str]
    """The cells that are no scores, by their folded headings."""


@dataclass(frozen=True)
class ScoreSheet:
    columns: Sequence[Scored]
    rows: Sequence[ScoreRow]
    unread: Sequence[str]
    """The headings of the columns that hold numbers, but name no task."""
    remarks: Sequence[str]
    """What the user should be warned of."""


def read_score_sheet(
    path: Path,
    tasks: Collection[TaskRules],
    people: Iterable[Known] | None,
    *,
    seats: Collection[str] = (),
    practice: Iterable[str] = (),
    chosen: Chosen | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
) -> ScoreSheet:
    """Read a CSV or xlsx file, or refuse it with every row's problem.

    With None for `people`, the sheet itself says who there is, in any seat or in those `seats`.
    `practice` are the practice rounds, and `chosen` the roster's own headings for the seat, the
    code and the name. Messages call the last two arguments `--encoding` and `--sheet`.
    """
    names = TaskNames(tasks, practice)
    page, top, headings = _with_headings(path, names, chosen or {}, encoding, sheet)
    if not headings.keys:
        raise BadInput(f"{path} has no column headed 'seat' or 'code', to say whose each row is")
    if not headings.scores:
        every = listed(("/".join(rules.key) for rules in tasks), most=20)
        raise BadInput(f"{path} has no column that is headed with a task. The tasks are {every}")
    if mistakes := [*headings.mistakes()]:
        raise InvalidRoster(path, mistakes)

    lines = _lines(page, top, headings)
    marks = _decimal_marks(page, (cells[at] for cells in lines.values() for at in headings.scores))
    register, first = Register(people, seats), dict[str, int]()
    rows, problems = [], [*_overlong(page, lines, len(headings.cells))]
    for number, cells in lines.items():
        scores = {}
        for at, scored in headings.scores.items():
            try:
                if page.uncomputed and sheets.cell_name(number, at) in page.uncomputed:
                    raise ValueError("its formula has no result; open the workbook and save it")
                if cells[at]:
                    scores[scored] = number_in(cells[at], marks)
            except ValueError as error:
                problems.append(f"row {number}, {headings.cells[at]}: {error}")
        try:
            who = register.find(headings, cells)
            if first.setdefault(who.key, number) != number:
                raise ValueError(f"{who} is also in row {first[who.key]}")
            rows.append(
                ScoreRow(number, who, scores, dict(zip(headings.folded, cells, strict=False)))
            )
        except ValueError as error:
            problems.append(f"row {number}: {error}")
    if problems:
        raise InvalidRoster(path, problems)
    if not rows:
        raise BadInput(f"{path} lists nobody")
    numeric = (at for at in headings.unread() if _has_only_numbers(lines, at))
    unread = [headings.cells[at] or sheets.cell_name(top + 1, at) for at in numeric]
    return ScoreSheet(
        [*headings.scores.values()], rows, unread, [*_of_marks(page, lines, headings)]
    )


def _with_headings(
    path: Path, names: TaskNames, chosen: Chosen, encoding: str, title: str | None
) -> tuple[sheets.Sheet, int, Headings]:
    """The sheet that has the scores, the index of its row of headings, and those headings."""

    def header(grid: sheets.Grid) -> tuple[int, Headings]:
        top = ([*map(sheets.tidy, row)] for row in grid[: sheets.MOST_TITLE_ROWS] or [[]])
        return max(enumerate(Headings(it, names, chosen) for it in top), key=lambda it: it[1].merit)

    if not sheets.is_workbook(path):
        page = sheets.csv_sheet(path, encoding, "--encoding", lambda top: header(top)[1].merit)
        return page, *header(page.grid)
    every = sheets.worksheets(path)
    if title and title not in every:
        raise BadInput(f"--sheet: the sheets of {path} are {listed(every)}")
    found = {name: (it, *header(it.grid)) for name, it in every.items() if title in (None, name)}
    if len(scored := [name for name, it in found.items() if it[2].merit[0]]) > 1:
        raise BadInput(f"{path} has scores on the sheets {listed(scored)}; choose with --sheet")
    return max(found.values(), key=lambda it: it[2].merit, default=(sheets.Sheet(), *header([])))


def _lines(page: sheets.Sheet, top: int, headings: Headings) -> _Lines:
    """The cells of each row below the headings, by row number.

    Blank rows are left out, and so are the headings of a second list that was pasted in.
    """
    lines, width = {}, len(headings.cells)
    for number, row in enumerate(page.grid[top + 1 :], top + 2):
        if any(cells := [cell and sheets.tidy(cell) for cell in row]) and cells != headings.cells:
            lines[number] = cells + [""] * (width - len(cells))
    return lines


def _decimal_marks(page: sheets.Sheet, cells: Iterable[str]) -> set[str]:
    """The marks, of `.` and `,`, that this sheet uses as decimal marks.

    The cells decide where they can. A workbook always stores numbers with a point, and a CSV file
    with semicolons suggests decimal commas.
    """
    found = decimal_marks(written := [cell for cell in cells if not cell.isdecimal()])
    if not page.delimiter:
        return found | {"."}
    if found:
        return found if len(found) == 1 else set()
    return {"," if page.delimiter == ";" and any("," in cell for cell in written) else "."}


def _overlong(page: sheets.Sheet, lines: _Lines, width: int) -> Iterator[str]:
    """Yield a problem for each row that has more cells than there are headings.

    An unquoted decimal comma does that: it splits its cell in two, and shifts those after it.
    """
    is_ragged = page.delimiter == "," and len({*map(len, lines.values())}) > 1
    for number, cells in lines.items():
        if any(cells[width:]) or (is_ragged and len(cells) > width):
            advice = "; quote each cell that holds a comma" * (page.delimiter == ",")
            yield f"row {number}: has more cells than there are headings{advice}"


def _has_only_numbers(lines: _Lines, column: int) -> bool:
    filled = [cells[column] for cells in lines.values() if cells[column]]
    return bool(filled) and all(map(_is_a_number, filled))


def _is_a_number(cell: str) -> bool:
    return cell.isdecimal() or bool(decimal_marks([cell, f"{cell}0"]))


def _of_marks(page: sheets.Sheet, lines: _Lines, headings: Headings) -> Iterator[str]:
    read = [*headings.keys.values(), *headings.scores]
    marked = {
        "are hidden": [number for number in lines if str(number) in page.hidden],
        "have cells that are struck out": [it for it in lines if page.is_struck(it, read)],
    }
    for how, numbers in marked.items():
        if numbers:
            yield f"These rows of the sheet {how}, but are still read: {listed(numbers)}."
