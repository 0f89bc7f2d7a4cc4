"""The results as pages: the table, and for each entrant what is behind their figures."""

from pathlib import Path

from olympiad.evidence.results.table import BEHIND, Results
from olympiad.evidence.templates import templates

INDEX = "index.html"


def write(results: Results, root: Path) -> None:
    pages = templates(results.about.timezone)
    pages.filters["figure"] = lambda number: "" if number is None else f"{number:.10g}"
    pages.globals |= {"results": results, "is_there": lambda path: (root / path).exists()}
    texts = {INDEX: pages.get_template("results.html").render()}
    for row in results.rows:
        page = pages.get_template("entrant.html").render(row=row)
        texts[f"{BEHIND}/{results.ids[row.seat]}.html"] = page
    (root / BEHIND).mkdir(exist_ok=True)
    for name, text in texts.items():
        (root / name).write_text(text, encoding="utf-8", errors="backslashreplace")
