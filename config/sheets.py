"""The cells of a CSV or xlsx file, as text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

from olympiad.errors import BadInput

MAX_BYTES = 4 * 2**20
_MAX_UNPACKED, _MAX_CELLS = 8 * MAX_BYTES, 1_000_000

Grid = list[list[str]]


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def read_bytes(path: Path) -> bytes:
    if path.suffix.lower() in (".numbers", ".ods", ".xls"):
        raise BadInput(f"{path} is neither CSV nor xlsx; save it as one of those")
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise BadInput(f"seats.roster: cannot read {path}: {error.strerror}") from None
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
    """Strict, or a quote that is never closed would swallow all the rows after it."""
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def worksheets(path: Path) -> dict[str, Grid]:
    """The visible ones, by title. A cell that is merged down a column fills each of its rows."""
    import openpyxl  # Late: it is slow to import.

    data = io.BytesIO(read_bytes(path))
    try:
        if sum(part.file_size for part in zipfile.ZipFile(data).infolist()) > _MAX_UNPACKED:
            raise ValueError("it unpacks to more than 32 MiB, which is the limit")
        with warnings.catch_warnings(action="ignore"):  # Of styles and charts that it drops.
            book = openpyxl.load_workbook(data, data_only=True)
    except Exception as error:  # A damaged workbook can raise anything.
        raise BadInput(f"{path} cannot be read as an xlsx workbook: {error}") from None

    grids = {}
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        if sheet.max_row * sheet.max_column > _MAX_CELLS:
            raise BadInput(f"{path}: sheet '{sheet.title}' spans over a million cells, the limit")
        grid = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
        for merged in sheet.merged_cells.ranges:
            for row in grid[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = grid[merged.min_row - 1][merged.min_col - 1]
        grids[sheet.title] = grid
    return grids
