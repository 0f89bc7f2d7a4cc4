"""The list of people, as someone saved it from a spreadsheet."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from olympiad.config.people import sheets
from olympiad.config.people.roster_columns import CODE, EXTRA_TIME, LANGUAGE, Chosen, Columns
from olympiad.config.people.roster_columns import COLUMNS as COLUMNS
from olympiad.config.people.sheets import tidy
from olympiad.config.stack.sections.seats import MAX_SEATS
from olympiad.config.stack.values.extra_time import look_like_allowances, parse_extra_time
from olympiad.errors import BadInput, InvalidRoster
from olympiad.marshal.hall.model.hall_spec import Allowance
from olympiad.marshal.hall.model.venue import parse_ip
from olympiad.prose import listed

MAX_NAME = 200
_PLAIN = {"name": ["name"]}
NOBODY = re.compile(r"(?i)((grand )?totals?|итого|всего)(\W*|\b.*[\d:].*)|#(?!\d).*|\W+")
"""Matches a name that is really a row of totals, a comment, a formula's error or a line of dashes.
"""


@dataclass(frozen=True)
class Row:
    number: int
    """The row's number, as a spreadsheet shows it."""
    name: str
    seat: int | None = None
    group: str = ""
    ip: str = ""
    cells: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """All the row's cells, by their folded headings."""
    code: str = ""
    extra_time: Allowance | None = None
    details: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """The cells that are shown beside the name."""
    surname: str = field(default="", compare=False)
    language: str = field(default="", compare=False)
    """The cell of the column `language`, as it is written."""


@dataclass(frozen=True)
class Roster:
    rows: tuple[Row, ...]
    columns: Columns = field(default=Columns((), {}), compare=False)
    remarks: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    """All the headings, as they are written in the file."""
    details: tuple[str, ...] = ()
    """The folded headings of the columns that are shown beside a name."""


def fold(text: str) -> str:
    """Normalise text for comparison, so that case, spacing and Unicode forms do not matter."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def read_roster(
    path: Path,
    encoding: str = "utf-8",
    sheet: str | None = None,
    chosen: Chosen | None = None,
    vouched_for: Iterable[str] = (),
    secret: Sequence[str] = (),
) -> Roster:
    """Read the people in a CSV or xlsx file, or refuse it with every row's problem.

    `vouched_for` are names that belong to real people, even if they look like a total or a comment.
    `secret` are the headings of columns whose cells must not be shown or recorded.
    """
    chosen, real = chosen or {}, set(map(fold, vouched_for))
    if sheets.is_workbook(path):
        page = _worksheet(path, sheet, chosen)
    else:
        page = _csv(path, encoding, chosen)
    if (top := _header(grid := page.grid, chosen)) is None:
        wanted = (chosen.get("name") or ["name"])[0]
        raise BadInput(
            f"{path} has no column headed '{wanted}'. Add a row of headings, or say in "
            "seats.rosterColumns.name which columns hold the name"
        )
    columns = Columns([fold(cell) for cell in grid[top]], chosen)
    for mistake in columns.mistakes():
        raise BadInput(f"{path} {mistake}")

    rows: list[Row] = []
    problems = []
    for number, cells in enumerate(islice(grid, top + 1, None), top + 2):
        try:
            if cells and (row := _row(number, columns, [c and tidy(c) for c in cells], real)):
                rows.append(row)
        except ValueError as error:
            problems.append(f"row {number}: {error}")
        if cells and len(rows) + len(problems) > MAX_SEATS:
            raise BadInput(f"{path} lists more than {MAX_SEATS} people, which is the limit")
    is_secret = any(columns.headings[at] in map(fold, secret) for at in columns.places[CODE])
    same_codes = [] if is_secret else list(_shared(rows, CODE))
    if problems := [*problems, *_shared(rows, "seat"), *same_codes * (CODE in chosen)]:
        raise InvalidRoster(path, problems)
    if not rows:
        raise BadInput(f"{path} lists nobody")

    headings = tuple(map(tidy, grid[top]))
    _require_allowances_read(path, headings, columns, rows)

    remarks = list(_of_marks(page, rows, columns))
    if same_codes:
        remarks.append(
            f"In the roster's {same_codes[0]}, so people are known by their names. If that column "
            "is not a person's own code, set seats.rosterColumns.code to []."
        )
    has_codes = not (is_secret or same_codes)
    shown = columns.details(has_codes=has_codes)
    rows = [replace(row, code=row.code * has_codes, details=_details(row, shown)) for row in rows]
    return Roster(tuple(rows), columns, tuple(remarks), headings, tuple(shown))


def _require_allowances_read(
    path: Path, headings: Sequence[str], columns: Columns, rows: Sequence[Row]
) -> None:
    """Refuse a column that looks like extra time, but has a heading that is not recognised.

    Ignoring the column could take someone's extra time away. Reading it could turn a column of
    scores into extra time. So the organiser has to say which it is.
    """
    if columns.places[EXTRA_TIME] or EXTRA_TIME in columns.chosen:
        return
    for at, heading in enumerate(columns.headings):
        if at in columns.read or not heading:
            continue
        cells = [cell for row in rows if (cell := row.cells.get(heading))]
        if cells and (columns.is_headed_like_extra_time(at) or look_like_allowances(cells)):
            raise BadInput(
                f"{path}: the column '{headings[at]}' looks like extra time, and would not be "
                f"read. If it is, set seats.rosterColumns.extraTime to '{headings[at]}'. If "
                "nobody has extra time, set that to []"
            )


def _details(row: Row, headings: Sequence[str]) -> dict[str, str]:
    return {each: row.cells[each][:MAX_NAME] for each in headings if row.cells.get(each)}


def _of_marks(sheet: sheets.Sheet, rows: Sequence[Row], columns: Columns) -> Iterator[str]:
    marked = {
        "hidden": [row for row in rows if str(row.number) in sheet.hidden],
        "struck out": [row for row in rows if sheet.is_struck(row.number, columns.places["name"])],
    }
    advice = "To leave a row out, delete it."
    for how, found in marked.items():
        if found:
            who = listed(f"{row.name} (row {row.number})" for row in found)
            yield f"These rows of the roster are {how}, but are still read: {who}. {advice}"


def _csv(path: Path, encoding: str, chosen: Chosen) -> sheets.Sheet:
    def merit(top: sheets.Grid) -> tuple[int, int]:
        at = _header(top, chosen)
        return (0, 0) if at is None else (len(top[at]), len(Columns(top[at], chosen).read))

    return sheets.csv_sheet(path, encoding, "seats.rosterEncoding", merit)


def _worksheet(path: Path, title: str | None, chosen: Chosen) -> sheets.Sheet:
    every = sheets.worksheets(path)
    if title:
        if title not in every:
            raise BadInput(f"seats.rosterSheet: the sheets of {path} are {listed(every)}")
        return every[title]
    rosters = {title: it for title, it in every.items() if _header(it.grid, chosen) is not None}
    plainly = {title: it for title, it in rosters.items() if _header(it.grid, _PLAIN) is not None}
    if len(rosters := rosters if "name" in chosen else plainly or rosters) > 1:
        raise BadInput(f"{path} has names on {listed(rosters)}; choose with seats.rosterSheet")
    return next(iter(rosters.values()), sheets.Sheet())


def _header(grid: sheets.Grid, chosen: Chosen) -> int | None:
    """Find the index of the row of headings, which may come after a title.

    Of the rows that have a heading for names, it is the one with the most recognised headings.
    """

    def merit(index: int) -> tuple[int, bool]:
        return len(found[index].read), "name" in map(fold, grid[index])

    found = [Columns(row, chosen) for row in grid[: sheets.MOST_TITLE_ROWS]]
    named = [index for index, columns in enumerate(found) if columns.places["name"]]
    if len(named) > 1:  # In a list with no headings, `student` may be in every row.
        named = [index for index in named if not found[index].is_a_guess]
    return max(named, key=merit, default=None)


def _row(number: int, columns: Columns, cells: list[str], real: set[str]) -> Row | None:
    headings, places = columns.headings, columns.places
    if any(cells[len(headings) :]):
        raise ValueError("has more cells than there are headings; quote a name that holds a comma")
    cells += [""] * (max(columns.read) + 1 - len(cells))
    if all(fold(cells[at]) == headings[at] for at in places["name"]):  # Two lists, pasted together.
        return None
    name = columns.name_in(cells)
    seat, group, ip, code, extra, language = (
        ";".join(filter(None, (cells[at] for at in places[column])))
        for column in (*COLUMNS[1:], CODE, EXTRA_TIME, LANGUAGE)
    )
    if not name:
        if any(re.search(r"[^\W\d]", cell) for cell in cells if cell != seat):
            raise ValueError("has no name")
        return None  # The row is blank, or has only the number of an unused seat.
    if len(name) > MAX_NAME:
        raise ValueError(f"the name has more than {MAX_NAME} characters, which is the limit")
    if re.search(r"\?\?|\ufffd", name):
        raise ValueError(f"'{name}' has lost letters; save the original again as 'CSV UTF-8'")
    if NOBODY.fullmatch(name) and fold(name) not in real:
        raise ValueError(
            f"'{name}' does not look like a person; delete the row, or list it in seats.rosterKeep"
        )
    given = dict(zip(headings, cells, strict=False))
    extra_time = parse_extra_time(extra) if extra else None
    row = Row(number, name, seat_number(seat), group, parse_ip(ip), given, fold(code), extra_time)
    return replace(row, surname=columns.surname_in(cells), language=language)


def seat_number(text: str) -> int | None:
    """The number in a cell like `7` or `seat-07`, or None if the cell is empty."""
    if not text:
        return None
    if not (match := re.fullmatch(r"(?i)(?:seat\W*)?(\d{1,4})(?:[.,]00?)?", text)):
        raise ValueError(f"the seat '{text}' is not a number from 1 to 9999")
    if not int(match[1]):
        raise ValueError("seats are numbered from 1")
    return int(match[1])


def _shared(rows: Iterable[Row], column: str) -> Iterator[str]:
    owners: dict[object, Row] = {}
    for row in rows:
        if (value := getattr(row, column)) and (owner := owners.setdefault(value, row)) is not row:
            yield f"row {row.number}: {column} {value} is also in row {owner.number}"
