"""Reading the posted files back, as rows of rank, name, total, medal and each task's points."""

import csv
import re
from html.parser import HTMLParser

import pypdfium2
from openpyxl import load_workbook


def assert_all_files_show(table, folder):
    """`table` is as `of_rows` gives it. It must have several tasks, each with a scale."""
    rows = csv_rows(folder)
    labels = [heading.removesuffix(" points") for heading in rows[0] if heading.endswith(" points")]
    tasks = [it for it in labels if it.rpartition("/")[0] not in labels]
    assert of_rows(rows, tasks) == table
    assert of_rows(xlsx_rows(folder / "results.xlsx"), tasks) == table
    assert of_the_page(folder) == table
    text = pdf_text(folder / "results.pdf")
    starts = [text.index(f"{int(rank or 0) or '–'} {name}") for rank, name, *_ in table]
    assert starts == sorted(starts)
    for (_, name, total, medal, points), start in zip(table, starts, strict=True):
        cells = re.sub(r"raw \S+|\S+ \+ \S+", "", text[start:].partition(name)[2])
        figures = [
            _number(it) or 0 for it in re.findall(r"(?<!\S)(?:\d+(?:\.\d+)?|–)(?![\w.-])", cells)
        ]
        assert figures[: 1 + len(points)] == [total, *points]
        assert (medal or "") in cells[:60]


def pdf_text(file):
    pages = pypdfium2.PdfDocument(file.read_bytes())
    return "\n".join(page.get_textpage().get_text_range() for page in pages)


def of_rows(rows, tasks):
    """From the rows of JSON, the CSV or the xlsx."""
    return [
        (
            _number(row["rank"]),
            row["name"],
            _number(row["total"]),
            row.get("medal") or None,
            [_number(row[f"{task} points"]) for task in tasks],
        )
        for row in rows
    ]


def csv_rows(folder):
    with (folder / "results.csv").open(encoding="utf-8-sig") as file:
        return [*csv.DictReader(file)]


def xlsx_rows(file, title="Results"):
    headings, *rows = load_workbook(file)[title].values
    return [dict(zip(headings, row, strict=False)) for row in rows]


def of_the_page(folder):
    """A task with no score shows a dash, which is worth 0."""
    (parser := _Table()).feed((folder / "index.html").read_text())
    return [
        (
            _number(row["rank"][0]),
            row["who"][0],
            _number(row["total"][0]),
            row.get("medal", [None])[0],
            [_number(each) or 0 for each in row["score"]],
        )
        for row in parser.rows
    ]


def _number(cell):
    return None if cell in (None, "", "–") else float(cell)


class _Table(HTMLParser):
    """The first text of each cell of the tables' bodies, by the cell's class."""

    def __init__(self):
        super().__init__()
        self.rows, self._cell, self._is_in_a_body = [], None, False

    def handle_starttag(self, tag, attrs):
        if tag in ("thead", "tbody"):
            self._is_in_a_body = tag == "tbody"
        elif self._is_in_a_body and tag == "tr":
            self.rows.append({})
        elif self._is_in_a_body and tag in ("td", "th", "b"):
            self._cell = dict(attrs).get("class", "medal")

    def handle_data(self, data):
        if self._cell:
            self.rows[-1].setdefault(self._cell, []).append(data.strip())
        self._cell = None
