"""Each contestant's division, and whether they are official, from their row of the roster. Pure."""

import re
from collections.abc import Mapping
from pathlib import Path

from olympiad.config.people.roster import Row, fold
from olympiad.config.people.roster_columns import bare
from olympiad.config.stack.sections.results import Results
from olympiad.config.stack.sections.roles import groups_in
from olympiad.errors import InvalidRoster
from olympiad.marshal.results.model.rulebook import Category
from olympiad.prose import listed

MOST_DIVISIONS, _LONGEST = 100, 60
_POINT_ZERO = re.compile(r"^(\d+)[.,]0+$")
"""Programs write the year 9 as 9.0 if its column has an empty cell."""


def categories(results: Results, rows: Mapping[str, Row], roster: Path) -> dict[str, Category]:
    """Each competitor's category, by home.

    `rows` are their rows of the roster, by home. Cells that differ only in letter case are one
    division. An unofficial entrant needs none.
    """
    unofficial = {*map(fold, results.unofficial)}
    official = {home for home, row in rows.items() if not groups_in(row.group) & unofficial}
    cells = _divisions(results.divisions, rows, roster) if results.divisions and rows else {}
    if empty := [rows[home].number for home in official if cells.get(home) == ""]:
        what = f"results.divisions needs a value in the column '{results.divisions}'"
        raise InvalidRoster(roster, [f"row {listed(sorted(empty))}: {what}"])
    return {home: Category(cells.get(home, ""), home in official) for home in rows}


def _divisions(column: str, rows: Mapping[str, Row], roster: Path) -> dict[str, str]:
    headings = [*next(iter(rows.values())).cells]
    if not (heading := next((each for each in headings if bare(each) == bare(column)), None)):
        known = listed(sorted(filter(None, headings)), most=20)
        what = f"has no column headed '{column}', which results.divisions names; it has {known}"
        raise InvalidRoster(roster, [what])
    cells = {home: _POINT_ZERO.sub(r"\1", row.cells.get(heading, "")) for home, row in rows.items()}
    spelt = {fold(cell): cell for cell in sorted(cells.values(), reverse=True)}
    if len(spelt) > MOST_DIVISIONS or max(map(len, spelt)) > _LONGEST:
        what = (
            f"results.divisions: the column '{column}' must have at most {MOST_DIVISIONS} "
            f"different values, of at most {_LONGEST} characters each"
        )
        raise InvalidRoster(roster, [what])
    return {home: spelt[fold(cell)] for home, cell in cells.items()}
