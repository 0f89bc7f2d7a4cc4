"""The page that shows the jury the alike pairs, side by side."""

from pathlib import Path

from olympiad.atomic_write import write_atomically
from olympiad.errors import file_errors
from olympiad.staff.collect.templates import templates
from olympiad.staff.similar.compare import Findings


def write_page(findings: Findings, file: Path) -> None:
    """Write the page, readable only by its owner: it puts children's names beside a suspicion."""
    page = templates(findings.manifest.timezone).get_template("similar.html")
    text = page.render(manifest=findings.manifest, seats=findings.seats, tasks=findings.tasks)
    with file_errors(f"cannot write {file}"):
        write_atomically(file, text.encode(errors="backslashreplace"), private=True)
