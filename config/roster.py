"""The list of people, as someone saved it from a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Address
from itertools import islice
from pathlib import Path

from olympiad.config import sheets
from olympiad.config.roster_columns import COLUMNS as COLUMNS
from olympiad.config.roster_columns import Chosen, Columns
from olympiad.config.seats import MAX_SEATS
from olympiad.errors import BadInput, InvalidRoster
from olympiad.prose import listed

MAX_NAME = 200
_MOST_TITLE_ROWS, _TOP_CHARACTERS = 50, 2**18
_PLAIN = {"name": ["name"]}
_NOBODY = re.compile(r"(?i)((grand )?totals?|итого|всего)(\W*|\b.*[\d:].*)|#(?!\d).*|\W+")
"""A row of totals, a comment, a formula's error or a rule."""
_NO_DELIMITER = "\x1f"
# All but the two joiners, which are part of spelling in Persian and in India's scripts.
_INVISIBLE = re.compile("[\0-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet shows it."""
    name: str
    seat: int | None = None
    group: str = ""
    ip: str = ""
    cells: Mapping[str, str] = field(default_factory=dict, repr=False, compare=False)
    """All of them, by folded heading."""


@dataclass(frozen=True)
class Roster:
    rows: tuple[Row, ...]
    ignored: tuple[str, ...]
    """The headings of the other columns."""
    columns: Columns = field(default=Columns((), {}), compare=False)


def fold(text: str) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFKC", _tidy(text)).casefold()


def read_roster(
    path: Path,
    encoding: str = "utf-8",
    sheet: str | None = None,
    chosen: Chosen | None = None,
    vouched_for: Iterable[str] = (),
) -> Roster:
    """`vouched_for` are names that are someone's, whatever they look like."""
    chosen, real = chosen or {}, set(map(fold, vouched_for))
    is_xlsx = sheets.is_workbook(path)
    grid = _worksheet(path, sheet, chosen) if is_xlsx else _csv(path, encoding, chosen)
    if (top := _header(grid, chosen)) is None:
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
            if cells and (row := _row(number, columns, [c and _tidy(c) for c in cells], real)):
                rows.append(row)
        except ValueError as error:
            problems.append(f"row {number}: {error}")
        if cells and len(rows) + len(problems) > MAX_SEATS:
            raise BadInput(f"{path} lists more than {MAX_SEATS} people, which is the limit")
    if problems := [*problems, *_shared(rows, "seat"), *_shared(rows, "ip")]:
        raise InvalidRoster(path, problems)
    if not rows:
        raise BadInput(f"{path} lists nobody")
    unread = (each for at, each in enumerate(columns.headings) if each and at not in columns.read)
    return Roster(tuple(rows), tuple(unread), columns)


def _csv(path: Path, encoding: str, chosen: Chosen) -> sheets.Grid:
    text = sheets.text_of(path, encoding)
    if "\0" in text:
        raise BadInput(f"{path} is not {encoding} text. If it is utf-16, set seats.rosterEncoding")

    def merit(delimiter: str) -> tuple[int, int]:
        top = []
        with suppress(csv.Error):
            for row in islice(sheets.csv_rows(text[:_TOP_CHARACTERS], delimiter), _MOST_TITLE_ROWS):
                top.append(row[: sheets.MAX_COLUMNS])
        at = _header(top, chosen)
        return (0, 0) if at is None else (len(top[at]), len(Columns(top[at], chosen).read))

    # In a file of one column, a comma is part of a name.
    merits = {delimiter: merit(delimiter) for delimiter in (_NO_DELIMITER, ",", ";", "\t", "|")}
    delimiter = max(merits, key=merits.__getitem__)
    return sheets.csv_grid(path, text, delimiter) if any(merits[delimiter]) else []


def _worksheet(path: Path, title: str | None, chosen: Chosen) -> sheets.Grid:
    grids = sheets.worksheets(path)
    if title:
        if title not in grids:
            raise BadInput(f"seats.rosterSheet: the sheets of {path} are {listed(grids)}")
        return grids[title]
    rosters = {title: grid for title, grid in grids.items() if _header(grid, chosen) is not None}
    plainly = {title: grid for title, grid in rosters.items() if _header(grid, _PLAIN) is not None}
    if len(rosters := rosters if "name" in chosen else plainly or rosters) > 1:
        raise BadInput(f"{path} has names on {listed(rosters)}; choose with seats.rosterSheet")
    return next(iter(rosters.values()), [])


def _header(grid: sheets.Grid, chosen: Chosen) -> int | None:
    """The index of the row that has a name's heading, and most of the others."""

    def merit(index: int) -> tuple[int, bool]:
        return len(found[index].read), "name" in map(fold, grid[index])

    found = [Columns(row, chosen) for row in grid[:_MOST_TITLE_ROWS]]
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
    seat, group, ip = (";".join(filter(None, (cells[at] for at in places[c]))) for c in COLUMNS[1:])
    if not name:
        if any(re.search(r"[^\W\d]", cell) for cell in cells if cell != seat):
            raise ValueError("has no name")
        return None  # Blank, or a desk that nobody has.
    if len(name) > MAX_NAME:
        raise ValueError(f"the name has more than {MAX_NAME} characters, which is the limit")
    if re.search(r"\?\?|\ufffd", name):
        raise ValueError(f"'{name}' has lost letters; save the original again as 'CSV UTF-8'")
    if _NOBODY.fullmatch(name) and fold(name) not in real:
        raise ValueError(
            f"'{name}' does not look like a person; delete the row, or list it in seats.rosterKeep"
        )
    given = dict(zip(headings, cells, strict=False))
    return Row(number, name, _seat(seat), group, _ip(ip), given)


def _seat(text: str) -> int | None:
    if not text:
        return None
    if not (match := re.fullmatch(r"(?i)(?:seat\W*)?(\d{1,4})(?:[.,]00?)?", text)):
        raise ValueError(f"the seat '{text}' is not a number from 1 to 9999")
    if not int(match[1]):
        raise ValueError("seats are numbered from 1")
    return int(match[1])


def _ip(text: str) -> str:
    try:
        return text and str(IPv4Address(text))
    except ValueError:
        raise ValueError(f"the ip '{text}' is not an IPv4 address, like 192.0.2.7") from None


def _shared(rows: Iterable[Row], column: str) -> Iterator[str]:
    owners: dict[object, Row] = {}
    for row in rows:
        if (value := getattr(row, column)) and (owner := owners.setdefault(value, row)) is not row:
            yield f"row {row.number}: {column} {value} is also in row {owner.number}"


def _tidy(cell: str) -> str:
    visible = _INVISIBLE.sub("", " ".join(cell.split()))
    return unicodedata.normalize("NFC", visible).strip()
