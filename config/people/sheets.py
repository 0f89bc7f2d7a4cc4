"""The cells of a CSV or xlsx file, as text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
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

Grid = list[list[str]]


@dataclass
class Sheet:
    grid: Grid = field(default_factory=list)
    hidden: set[str] = field(default_factory=set)
    """The numbers of the rows that are hidden, by hand or by a filter."""
    struck: set[str] = field(default_factory=set)
    """The cells that are struck out, like `B7`."""

    def is_struck(self, row: int, columns: Iterable[int]) -> bool:
        if not self.struck:
            return False
        from openpyxl.utils import get_column_letter

        return any(f"{get_column_letter(at + 1)}{row}" in self.struck for at in columns)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_bytes(path: Path) -> bytes:
    if path.suffix.lower() in (".numbers", ".ods", ".xls"):
        raise BadInput(f"{path} is neither CSV nor xlsx; save it as one of those")
    with file_errors(f"seats.roster: cannot read {path}"), path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise BadInput(f"{path} is larger than 4 MiB, which is the limit")
    return data


def text_of(path: Path, encoding: str) -> str:
    try:
        return read_bytes(path).decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise BadInput(
            f"{path} is not in the encoding {encoding}. Save it as 'CSV UTF-8' or xlsx, or set "
            "seats.rosterEncoding to the one that it is in, such as cp1251, cp1252 or utf-16"
        ) from None


def csv_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Parse CSV text.

    The parser is strict, because otherwise a quote that is never closed would swallow all the rows
    after it.
    """
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def csv_grid(path: Path, text: str, delimiter: str) -> Grid:
    grid: Grid = []
    try:
        _Budget(path).fill(grid, csv_rows(text, delimiter), "")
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
        with warnings.catch_warnings(action="ignore"):  # Of styles and charts that it drops.
            # Otherwise it would make a cell for each place in a merged range.
            book: Any = openpyxl.load_workbook(data, data_only=True, read_only=True)
            for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # Some programs state them wrongly.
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
    """Return a sheet that has its hidden rows and struck-out cells, but no text yet.

    They are taken from the sheet's XML, because openpyxl's read-only mode drops hidden rows' marks.
    """
    fonts = {number for number, font in enumerate(book._fonts) if font.strike}
    styles = {str(number) for number, it in enumerate(book._cell_styles) if it.fontId in fonts}
    rows = xml.findall("{*}sheetData/{*}row")
    return Sheet(
        hidden={row.get("r", "") for row in rows if row.get("hidden") in ("1", "true")},
        struck={cell.get("r", "") for row in rows for cell in row if cell.get("s") in styles},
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
