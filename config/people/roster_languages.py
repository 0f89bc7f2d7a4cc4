"""The roster's column `language`. Of a cell, only a language's code is kept."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from olympiad.config.languages.language_names import code_of_translation, language_called
from olympiad.config.people.roster import Row
from olympiad.marshal.tasks.model.pushed import TASKS
from olympiad.marshal.tasks.model.statements import TRANSLATIONS
from olympiad.prose import listed, printable


class RosterLanguages:
    def __init__(self, rows: Iterable[Row], event_folder: Path) -> None:
        self._rows = defaultdict[str, list[int]](list)
        for row in (each for each in rows if re.search(r"\w", each.language)):
            self._rows[row.language].append(row.number)
        self._codes = {cell: _language_in(cell) for cell in self._rows}
        if unknown := [cell for cell, code in self._codes.items() if not code]:
            folders = (event_folder / TASKS).glob(f"*/*/{TRANSLATIONS}/*/")
            named = {code_of_translation(each.name) for each in folders}
            self._codes |= {
                it: code for it in unknown if (code := code_of_translation(it)) in named
            }

    def of(self, row: Row) -> str:
        """The code of a person's language, or the empty string."""
        return self._codes.get(row.language) or ""

    def doubts(self) -> Iterator[str]:
        unknown = [
            f"'{printable(cell, 40)}' (row {listed(self._rows[cell], most=3)})"
            for cell, code in self._codes.items()
            if not code
        ]
        if unknown:
            yield (
                f"In the roster, {listed(unknown)} is not a language, a country or a folder in "
                f"{TRANSLATIONS}/, so those people have no language. Write a code like pl or "
                "pt-BR, or set seats.rosterColumns.language to [] to ignore the column."
            )


def _language_in(cell: str) -> str | None:
    """The language that a cell names. Of several, like `Kazakh, Russian`, it is the first."""
    return language_called(cell) or language_called(re.split(r"[,;/|]", cell)[0])
