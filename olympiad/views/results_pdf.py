"""The posted table as a PDF. `results.typ` has the layout."""

import json
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path

import typst

from olympiad.atomic_write import write_atomically
from olympiad.errors import file_errors
from olympiad.staff.results.public_table import PublicTable
from olympiad.views.fonts import families, fonts_for


def write_pdf(posted: PublicTable, file: Path) -> None:
    """Write the posted table as a PDF. Raises `BadInput` if no font has one of its letters."""
    rows = [row for division in posted.divisions for row in division.rows]
    texts = [posted.event, *(text for row in rows for text in (row.name, *row.about, row.award))]
    texts += (*(division.title for division in posted.divisions), *posted.scales, posted.rules)
    fonts = fonts_for([*dict.fromkeys([*texts, *(task.name for task in posted.tasks)])])
    inputs = {"data": json.dumps({"posted": asdict(posted), "families": families(fonts)})}
    source = (files(__package__) / "results.typ").read_bytes()
    with file_errors(f"cannot write {file}"):
        write_atomically(file, typst.compile(source, sys_inputs=inputs, font_paths=fonts))
