"""The results as pages: the table to post, and for the jury what is behind each figure."""

from pathlib import Path

from olympiad.marshal.grading.model import scores
from olympiad.staff.collect.templates import templates
from olympiad.staff.results.folders import INDEX
from olympiad.staff.results.table import BEHIND, Results

_OF_SCORES = "is_scaled", "most_points", "parts_in", "scale_of", "score_in"


def write(results: Results, public: Path, jury: Path) -> None:
    pages = templates(results.about.timezone)
    pages.filters["figure"] = lambda number: "" if number is None else f"{number:.10g}"
    pages.globals |= {"results": results, "is_there": lambda path: (jury / path).exists()}
    pages.globals |= {name: getattr(scores, name) for name in _OF_SCORES}
    table, entrant = pages.get_template("results.html"), pages.get_template("entrant.html")
    texts = {
        public / INDEX: table.render(for_the_jury=False),
        jury / INDEX: table.render(for_the_jury=True),
    }
    for row in results.rows:
        page = entrant.render(row=row, for_the_jury=True)
        texts[jury / BEHIND / f"{results.ids[row.home]}.html"] = page
    (jury / BEHIND).mkdir(exist_ok=True)
    for file, text in texts.items():
        file.write_text(text, encoding="utf-8", errors="backslashreplace")
