"""The cells of a CSV or xlsx file, as text."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from olympiad.errors import BadInput, InvalidRoster, file_errors

MAX_BYTES = 4 * 2**20
MAX_ROWS, MAX_COLUMNS = 20_000, 1000
"""The most rows and columns that a file may have, not counting blank ones."""
_MAX_UNPACKED, _MAX_CELLS, _MAX_ELEMENTS, _NARROW = 8 * MAX_BYTES, 400_000, 250_000, 50
_SHEET_ROWS = 2**20
"""The number of rows in a spreadsheet. A program may save them all, even though they are blank."""
_TOO_LARGE = "it is too large to read; copy the list to a new one, or save it as CSV"
_BLANK: list[str] = []
"""One list that is shared by all blank rows, since a file may have a million of them."""
MOST_TITLE_ROWS, _TOP_CHARACTERS = 50, 2**18
_DELIMITERS = "\x1f", ",", ";", "\t", "|"
"""The first is in no file. It suits a file of one column, in which a comma is part of a name."""
# All but the two joiners, which are part of spelling in Persian and in India's scripts.
_INVISIBLE = re.compile("[\0-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")

Grid = list[list[str]]


@dataclass
class Sheet:
    grid: Grid = field(default_factory=list)
    hidden: set[str] = field(default_factory=set)
    """The numbers of the rows that are hidden, by hand or by a filter."""
    struck: set[str] = field(default_factory=set)
    """The cells that are struck out, like `B7`."""
    uncomputed: set[str] = field(default_factory=set)
    """The cells with a formula whose result was not saved, which would read as empty."""
    delimiter: str = ""
    """What separates the cells of a CSV file. A workbook has none."""

    def is_struck(self, row: int, columns: Iterable[int]) -> bool:
        return bool(self.struck) and any(cell_name(row, at) in self.struck for at in columns)


def cell_name(row: int, column: int) -> str:
    """What a spreadsheet calls a cell, like `B7`. Rows count from 1, and columns from 0."""
    from openpyxl.utils import get_column_letter  # Late: it is slow to import.

    return f"{get_column_letter(column + 1)}{row}"


def tidy(cell: str) -> str:
    """The cell with single spaces, and without the characters that nobody can see in it."""
    visible = _INVISIBLE.sub("", " ".join(cell.split()))
    return unicodedata.normalize("NFC", visible).strip()


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_bytes(path: Path) -> bytes:
    if path.suffix.lower() in (".numbers", ".ods", ".xls"):
        raise BadInput(f"{path} is neither CSV nor xlsx; save it as one of those")
    with file_errors(f"cannot read {path}"), path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BadInput(f"{path} is larger than 4 MiB, which is the limit")
    return data


def csv_sheet(
    path: Path, encoding: str, setting: str, merit: Callable[[Grid], tuple[int, ...]]
) -> Sheet:
    """Read a CSV file, with the delimiter that gives its first rows the most `merit`.

    The sheet is empty if no delimiter gives them any. `setting` is where the encoding is set.
    """
    try:
        text = read_bytes(path).decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise BadInput(
            f"{setting}: '{encoding}' is not an encoding; write it like cp1251"
        ) from None
    except UnicodeError:
        raise BadInput(
            f"{path} is not in the encoding {encoding}. Save it as 'CSV UTF-8' or xlsx, or set "
            f"{setting} to the one that it is in, such as cp1251, cp1252 or utf-16"
        ) from None
    if "\0" in text:
        raise BadInput(f"{path} is not {encoding} text. If it is utf-16, set {setting}")
    merits = {each: merit(_top(text, each)) for each in _DELIMITERS}
    best = max(merits, key=merits.__getitem__)
    return Sheet(_csv_grid(path, text, best), delimiter=best) if any(merits[best]) else Sheet()


def _top(text: str, delimiter: str) -> Grid:
    top = []
    with suppress(csv.Error):
        for row in islice(_csv_rows(text[:_TOP_CHARACTERS], delimiter), MOST_TITLE_ROWS):
            top.append(row[:MAX_COLUMNS])
    return top


def _csv_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Parse CSV text.

    The parser is strict, because otherwise a quote that is never closed would swallow all the rows
    after it.
    """
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _csv_grid(path: Path, text: str, delimiter: str) -> Grid:
    grid: Grid = []
    try:
        _Budget(path).fill(grid, _csv_rows(text, delimiter), "")
    except csv.Error:
        raise InvalidRoster(path, [f"row {len(grid) + 1}: its quotes do not pair up"]) from None
    return grid


def worksheets(path: Path) -> dict[str, Sheet]:
    """Read the visible sheets of a workbook, by title.

    If a cell is merged down a column, each of those rows gets its value.
    """
    import openpyxl  # Late: it is slow to import.

    data, found, budget = io.BytesIO(read_bytes(path)), dict[str, Sheet](), _Budget(path)
    try:
        _require_modest(zipfile.ZipFile(data))
        # openpyxl warns of the styles and charts that it drops.
        with warnings.catch_warnings(action="ignore"):
            # Otherwise it would make a cell for each place in a merged range.
            book: Any = openpyxl.load_workbook(data, data_only=True, read_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # Some programs store a sheet's dimensions wrongly.
                with sheet._get_source() as source:
                    xml = ElementTree.parse(source).getroot()
                found[sheet.title] = read = _with_marks(xml, book)
                budget.fill(read.grid, sheet.values, None)
                for merged in xml.iterfind("{*}mergeCells/{*}mergeCell"):
                    budget.merge(read.grid, merged.attrib["ref"])
    except BadInput:
        raise
    except Exception as error:  # A damaged workbook can raise anything.
        raise BadInput(f"{path} cannot be read as an xlsx workbook: {error}") from None
    return found


def _with_marks(xml: ElementTree.Element, book: Any) -> Sheet:
    """Return a sheet that has the marks of its rows and cells, but no text yet.

    They are taken from the sheet's XML, because openpyxl's read-only mode drops hidden rows' marks.
    """
    fonts = {number for number, font in enumerate(book._fonts) if font.strike}
    styles = {str(number) for number, it in enumerate(book._cell_styles) if it.fontId in fonts}
    rows = xml.findall("{*}sheetData/{*}row")
    return Sheet(
        hidden={row.get("r", "") for row in rows if row.get("hidden") in ("1", "true")},
        struck={cell.get("r", "") for row in rows for cell in row if cell.get("s") in styles},
        uncomputed={
            cell.get("r", "")
            for cell in xml.iterfind("{*}sheetData/{*}row/{*}c/{*}f/..")
            if cell.get("t") != "str" and not cell.findtext("{*}v")
        },
    )


def _require_modest(archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that openpyxl would take too long, or too much memory, to read."""
    if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED:
        raise ValueError("it unpacks to more than 32 MiB, which is the limit")
    elements = 0

    def count(*_: object) -> None:
        nonlocal elements
        elements += 10 if "styles" in name else 1  # openpyxl reads styles much more slowly.
        if elements > _MAX_ELEMENTS:
            raise ValueError(_TOO_LARGE)

    def refuse(*_: object) -> None:
        raise ValueError(_TOO_LARGE)  # An entity lets a few bytes stand for any amount of XML.

    for name in {name for name in archive.namelist() if "/media/" not in name}:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EntityDeclHandler = count, refuse
        with suppress(expat.ExpatError):  # Some parts, such as macros, are not XML.
            parser.Parse(archive.read(name), True)


@dataclass
class _Budget:
    """The rows and cells that may still be read, so that a huge file is refused early."""

    path: Path
    rows: int = MAX_ROWS
    cells: int = _MAX_CELLS

    def fill(self, grid: Grid, rows: Iterable[Sequence[object]], blank: str | None) -> None:
        for row in rows:
            if len(grid) > _SHEET_ROWS:
                raise BadInput(f"{self.path} has more than a million rows, which is the limit")
            if row.count(blank) == len(row):
                if len(row) > _NARROW:
                    self._spend(0, len(row) // _NARROW)
                grid.append(_BLANK)
            elif any(row[MAX_COLUMNS:]):
                raise BadInput(f"{self.path} has over {MAX_COLUMNS} columns, which is the limit")
            else:
                grid.append(["" if cell is None else str(cell) for cell in row[:MAX_COLUMNS]])
                self._spend(1, len(grid[-1]))

    def merge(self, grid: Grid, cells: str) -> None:
        """Copy the value of a merged range, like `B4:C9`, into its first column in every row."""
        from openpyxl.utils import range_boundaries

        left, first, _, last = (each or 1 for each in range_boundaries(cells))
        column = left - 1
        top, *below = grid[first - 1 : min(last, first + MAX_ROWS)] or [_BLANK]
        self._spend(0, len(below))
        for row in below if column < len(top) and top[column] else ():
            if row is not _BLANK:
                row += [""] * (column + 1 - len(row))
                row[column] = top[column]

    def _spend(self, rows: int, cells: int) -> None:
        self.rows, self.cells = self.rows - rows, self.cells - cells
        if min(self.rows, self.cells) < 0:
            limit = f"{MAX_ROWS:,} rows or {_MAX_CELLS:,} cells"
            raise BadInput(f"{self.path} has more than {limit}, which is the limit")
