"""The results as CSV and xlsx, in which text stays text."""

import csv
import re
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from olympiad.staff.collect.anonymous import never_a_formula
from olympiad.staff.results import jury_sheets
from olympiad.staff.results.columns import ALL, Columns
from olympiad.staff.results.folders import CSV, HAND_INS_XLSX, XLSX
from olympiad.staff.results.table import Cell, Results, as_text

Grid = list[list[Cell]]


def write(results: Results, public: Path, jury: Path) -> None:
    ranking = _ranking(results, results.columns)
    with (public / CSV).open("w", encoding="utf-8-sig", newline="") as file:
        texts = (map(partial(_in_a_csv, results), ranking[0], row) for row in ranking)
        csv.writer(file).writerows(texts)
    _write_workbook(results, public / XLSX, {"Results": ranking})
    for_the_jury = {
        "Hand-ins": _grid(jury_sheets.sources(results)),
        "Rulings": _grid(jury_sheets.rulings(results)),
        "Marks": _grid(jury_sheets.marks(results)),
        "Appeals": _grid(jury_sheets.appeals(results)),
        "Versions": _grid(jury_sheets.versions(results)),
    }
    filled = {title: grid for title, grid in for_the_jury.items() if grid}
    _write_workbook(results, jury / HAND_INS_XLSX, filled | {"Results": _ranking(results, ALL)})


def _in_a_csv(results: Results, heading: Cell, cell: Cell) -> Cell:
    """A cell as the CSV has it: never a formula, and points with the rulebook's decimals."""
    if isinstance(cell, str):
        return never_a_formula(cell)
    return results.table.printed(cell) if _has_points(results, heading) else cell


def _has_points(results: Results, heading: Cell) -> bool:
    return results.is_scaled and bool(re.fullmatch("(.* )?points|total", str(heading)))


def _ranking(results: Results, columns: Columns) -> Grid:
    """The ranking's cells. It has columns for medals and divisions only if the rules do."""
    rulebook = results.table.rulebook
    unused = {"medal": not rulebook.medals, "division": not rulebook.divisions}
    rows = results.ranking(columns)
    return _grid({key: it for key, it in row.items() if not unused.get(key)} for row in rows)


def _write_workbook(results: Results, file: Path, grids: Mapping[str, Grid]) -> None:
    """Write a sheet for each grid. Points are numbers, shown with the rulebook's decimals."""
    book, bold = Workbook(write_only=True), Font(bold=True)
    for title, grid in grids.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for number, column in enumerate(zip(*grid, strict=True), 1):
            width = min(40, max(len(str(value or "")) for value in column) + 3)
            sheet.column_dimensions[get_column_letter(number)].width = width
        of_points = [_has_points(results, heading) for row in grid[:1] for heading in row]
        for number, row in enumerate(grid):
            cells = [WriteOnlyCell(sheet, value) for value in row]
            for is_points, cell in zip(of_points, cells, strict=True):
                if isinstance(cell.value, str):
                    cell.data_type = "s"
                elif is_points:
                    cell.number_format = results.table.printed(0)
                if not number:
                    cell.font = bold
            sheet.append(cells)
    book.save(file)


def _grid(rows: Iterable[dict[str, Cell]]) -> Grid:
    every = list(rows)
    cells = ([as_text(c) if isinstance(c, str) else c for c in row.values()] for row in every)
    return [[*every[0]], *cells] if every else []
