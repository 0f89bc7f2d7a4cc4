"""The results as pages: the table to post, and for the jury what is behind each figure."""

from functools import cache
from pathlib import Path

import jinja2

from olympiad.marshal.grading.model import scores
from olympiad.marshal.marking.model.put_back import put_back
from olympiad.marshal.results.model import wording
from olympiad.marshal.results.model.points import is_scaled
from olympiad.staff.collect.templates import templates
from olympiad.staff.results import jury_sheets
from olympiad.staff.results.columns import ALL
from olympiad.staff.results.folders import INDEX
from olympiad.staff.results.public_table import public_table
from olympiad.staff.results.table import Results


def write(results: Results, public: Path, jury: Path) -> None:
    page = _templates(results.about.timezone).get_template
    posted = public_table(results, results.columns)
    _save(public / INDEX, page("results.html").render(posted=posted, links=None))

    linked = results.rows if results.has_hand_ins else ()
    links = [*map(results.page, linked)]
    given = {"results": results, "is_there": lambda path: (jury / path).exists()}
    whole = {"posted": public_table(results, ALL), "rulings": jury_sheets.rulings(results)}
    _save(jury / INDEX, page("results_jury.html").render(given | whole, links=links))
    for row, link in zip(linked, links, strict=True):
        _save(jury / link, page("entrant.html").render(given, row=row))


@cache
def _templates(timezone: str) -> jinja2.Environment:
    pages, functions = templates(timezone), (is_scaled, put_back, scores.parts_in, scores.score_in)
    pages.filters["figure"] = wording.figure
    pages.globals |= {each.__name__: each for each in functions} | {"wording": wording}
    return pages


def _save(file: Path, text: str) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, encoding="utf-8", errors="backslashreplace")
