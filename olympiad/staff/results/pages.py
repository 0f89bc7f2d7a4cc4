"""The results as pages: the table to post, and for the jury what is behind each figure."""

from pathlib import Path

from olympiad.marshal.grading.model import scores
from olympiad.marshal.marking.model.put_back import put_back
from olympiad.marshal.results.model import wording
from olympiad.marshal.results.model.points import is_scaled
from olympiad.staff.collect.templates import templates
from olympiad.staff.results import jury_sheets
from olympiad.staff.results.columns import ALL
from olympiad.staff.results.folders import INDEX
from olympiad.staff.results.public_table import public_table
from olympiad.staff.results.table import BEHIND, Results, figure


def write(results: Results, public: Path, jury: Path) -> None:
    pages = templates(results.about.timezone)
    posted = public_table(results, results.columns)
    _save(public / INDEX, pages.get_template("results.html").render(posted=posted, links=None))

    pages.filters["figure"] = figure
    pages.globals |= {"results": results, "wording": wording, "put_back": put_back}
    pages.globals["is_there"] = lambda path: (jury / path).exists()
    pages.globals |= {each.__name__: each for each in (is_scaled, scores.parts_in, scores.score_in)}
    linked = results.rows if results.has_hand_ins else ()
    links = [f"{BEHIND}/{results.ids[row.home]}.html" for row in linked]
    whole, rulings = public_table(results, ALL), jury_sheets.rulings(results)
    table = pages.get_template("results_jury.html")
    _save(jury / INDEX, table.render(posted=whole, links=links, rulings=rulings))
    entrant = pages.get_template("entrant.html")
    for row, link in zip(linked, links, strict=True):
        _save(jury / link, entrant.render(row=row))


def _save(file: Path, text: str) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, encoding="utf-8", errors="backslashreplace")
