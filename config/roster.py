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
from olympiad.config.seats import MAX_SEATS
from olympiad.errors import BadInput, InvalidRoster
from olympiad.prose import listed

COLUMNS = ("name", "seat", "group", "ip")
MAX_NAME = 200
_MOST_TITLE_ROWS = 50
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


def fold(text: str) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFKC", _tidy(text)).casefold()


def read_roster(path: Path, encoding: str = "utf-8", sheet: str | None = None) -> Roster:
    grid = _worksheet(path, sheet) if sheets.is_workbook(path) else _csv(path, encoding)
    if (top := _header(grid)) is None:
        raise BadInput(f"{path} has no column headed 'name'; the others are seat, group and ip")
    headings = [fold(cell) for cell in grid[top]]
    if twice := [column for column in COLUMNS if headings.count(column) > 1]:
        raise BadInput(f"{path} has two columns headed '{twice[0]}'")

    rows: list[Row] = []
    problems = []
    for number, cells in enumerate(grid[top + 1 :], top + 2):
        try:
            if row := _row(number, headings, [_tidy(cell) for cell in cells]):
                rows.append(row)
        except ValueError as error:
            problems.append(f"row {number}: {error}")
        if len(rows) + len(problems) > MAX_SEATS:
            raise BadInput(f"{path} lists more than {MAX_SEATS} people, which is the limit")
    if problems := [*problems, *_shared(rows, "seat"), *_shared(rows, "ip")]:
        raise InvalidRoster(path, problems)
    if not rows:
        raise BadInput(f"{path} lists nobody")
    return Roster(tuple(rows), tuple(each for each in headings if each and each not in COLUMNS))


def _csv(path: Path, encoding: str) -> sheets.Grid:
    text = sheets.text_of(path, encoding)
    if "\0" in text:
        raise BadInput(f"{path} is not {encoding} text. If it is utf-16, set seats.rosterEncoding")

    def headings(delimiter: str) -> int:
        top = []
        with suppress(csv.Error):
            for row in islice(sheets.csv_rows(text, delimiter), _MOST_TITLE_ROWS):
                top.append(row)
        return 0 if (index := _header(top)) is None else len(top[index])

    # In a file of one column, a comma is part of a name.
    delimiter, grid = max((_NO_DELIMITER, ",", ";", "\t", "|"), key=headings), []
    try:
        for row in sheets.csv_rows(text, delimiter):
            grid.append(row)
    except csv.Error:
        raise InvalidRoster(path, [f"row {len(grid) + 1}: its quotes do not pair up"]) from None
    return grid


def _worksheet(path: Path, title: str | None) -> sheets.Grid:
    grids = sheets.worksheets(path)
    if title:
        if title not in grids:
            raise BadInput(f"seats.rosterSheet: the sheets of {path} are {listed(grids)}")
        return grids[title]
    rosters = {title: grid for title, grid in grids.items() if _header(grid) is not None}
    if len(rosters) > 1:
        raise BadInput(f"{path} has names on {listed(rosters)}; choose with seats.rosterSheet")
    return next(iter(rosters.values()), [])


def _header(grid: sheets.Grid) -> int | None:
    """The index of the row that has `name` and most of the other headings."""
    found = [set(map(fold, row)) & set(COLUMNS) for row in grid[:_MOST_TITLE_ROWS]]
    named = [index for index, columns in enumerate(found) if "name" in columns]
    return max(named, key=lambda index: len(found[index]), default=None)


def _row(number: int, headings: list[str], cells: list[str]) -> Row | None:
    given = dict(zip(headings, cells, strict=False))
    name, seat, group, ip = (given.get(column, "") for column in COLUMNS)
    if fold(name) == "name":  # Two lists, pasted together.
        return None
    if any(cells[len(headings) :]):
        raise ValueError("has more cells than there are headings; quote a name that holds a comma")
    if not name:
        if any(re.search(r"[^\W\d]", cell) for cell in cells if cell != seat):
            raise ValueError("has no name")
        return None  # Blank, or a desk that nobody has.
    if len(name) > MAX_NAME:
        raise ValueError(f"the name has more than {MAX_NAME} characters, which is the limit")
    if re.search(r"\?\?|\ufffd", name):
        raise ValueError(f"'{name}' has lost letters; save the original again as 'CSV UTF-8'")
    if re.fullmatch(r"(?i)#.*|(grand )?total\b.*|\W+", name):
        raise ValueError(f"'{name}' does not look like a person; delete the row")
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
