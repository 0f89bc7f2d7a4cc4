"""The results as CSV and xlsx, in which text stays text."""

import csv
from collections.abc import Iterable
from pathlib import Path

from openpyxl import Workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from olympiad.staff.collect.anonymous import never_a_formula
from olympiad.staff.collect.names import legible
from olympiad.staff.results.folders import CSV, HAND_INS_XLSX, XLSX
from olympiad.staff.results.table import Cell, Results


def write(results: Results, public: Path, jury: Path) -> None:
    ranking = _grid(results.ranking())
    with (public / CSV).open("w", encoding="utf-8-sig", newline="") as file:
        safe = ([never_a_formula(c) if isinstance(c, str) else c for c in row] for row in ranking)
        csv.writer(file).writerows(safe)
    _write_workbook(public / XLSX, "Results", ranking)
    _write_workbook(jury / HAND_INS_XLSX, "Hand-ins", _grid(results.sources()))


def _write_workbook(file: Path, title: str, grid: list[list[Cell]]) -> None:
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = title, "A2"
    for number, column in enumerate(zip(*grid, strict=True), 1):
        width = min(40, max(len(str(value or "")) for value in column) + 2)
        sheet.column_dimensions[get_column_letter(number)].width = width
        for row, value in enumerate(column, 1):
            cell = sheet.cell(row, number, value)
            cell.font = Font(bold=row == 1)
            if isinstance(value, str):
                cell.data_type = "s"
    book.save(file)


def _grid(rows: Iterable[dict[str, Cell]]) -> list[list[Cell]]:
    every = list(rows)
    cells = ([legible(c) if isinstance(c, str) else c for c in row.values()] for row in every)
    return [[*every[0]], *cells] if every else []
