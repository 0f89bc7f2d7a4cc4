"""Which of a roster's columns hold the name, the seat, the group and so on. Pure."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from olympiad.prose import listed

COLUMNS = ("name", "seat", "group", "ip")
CODE, EXTRA_TIME, LANGUAGE, DETAILS = "code", "extraTime", "language", "details"
Chosen = Mapping[str, Sequence[str]]
"""The headings that the organiser named in `seats.rosterColumns`, by that setting's key."""

_WHOLE = (
    *("name", "full name", "participant name", "contestant name", "student name", "display name"),
    *("фио", "фамилия имя отчество", "фамилия имя", "фамилия и имя", "имя фамилия", "полное имя"),
    *("фио участника", "имя и фамилия"),
)
_PARTS = (
    *("first name", "given name", "given names", "forename", "middle name", "patronymic"),
    *("last name", "family name", "surname", "фамилия", "имя", "отчество"),
)
"""The headings of a name's parts, in the order in which the parts are joined.

The order is fixed here so that moving a column of the roster changes nobody's name.
"""
_SURNAME = ("last name", "family name", "surname", "фамилия")
_FOR_LACK_OF_BETTER = (
    *("participant", "contestant", "student", "team name", "team"),
    *("участник", "ученик", "название команды", "команда"),
)
_EXTRA_TIME = (
    *("extra time", "additional time", "allowance", "дополнительное время", "доп время"),
    *("додатковий час", "dodatkowy czas", "czas dodatkowy", "zeitzuschlag", "zeitverlängerung"),
    *("temps supplémentaire", "tiempo adicional", "tiempo extra", "tempo adicional", "tempo extra"),
    *("tempo aggiuntivo", "extra tijd", "timp suplimentar", "ek süre"),
)
_OTHERS = {
    "seat": ("seat", "seat number", "seat no", "место", "номер места", "рабочее место"),
    "group": ("group", "groups", "role", "roles", "группа", "группы", "роль"),
    "ip": ("ip", "ip address", "ip адрес"),
    CODE: (
        *("participant code", "contestant code", "student code", "participant id"),
        *("contestant id", "student id", "code", "код участника", "шифр", "код"),
    ),
    EXTRA_TIME: _EXTRA_TIME,
    LANGUAGE: (
        *("language", "statement language", "preferred language", "lang", "translation"),
        *("язык", "язык условий", "мова", "język", "sprache", "langue", "idioma"),
    ),
}
"""The headings that are recognised for each of the other columns.

If a roster has several, the one that is listed first is read. `id` alone is not listed, because it
is often just the row's number.
"""
_LIKE = {
    "name": re.compile(r"name|initial|имя|фамил|отчеств|фио"),
    "seat": re.compile(r"^seat|^desk|^место|^стол"),
    "group": re.compile(r"group|role|status|групп|рол[ьи]|статус"),
    "ip": re.compile(r"^ip"),
}
_NOBODYS_NAME = re.compile(r"user|school|team|file|host|школ|команд")
_MOST_DETAILS = 20


@dataclass(frozen=True, eq=False)
class Columns:
    headings: Sequence[str]
    chosen: Chosen

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """The indexes of the columns that hold the name, the seat and so on.

        A name may be spread over several columns.
        """
        chosen = {column: named for column, named in self.chosen.items() if column != DETAILS}
        taken = {bare(heading) for headings in chosen.values() for heading in headings}
        free = ["" if heading in taken else heading for heading in self._plain]

        def best(names: Sequence[str]) -> list[int]:
            return [free.index(each) for each in map(bare, names) if each in free][:1]

        parts = [at for part in _PARTS for at in best([part])]
        found = {"name": [*best(_WHOLE), *parts] or best(_FOR_LACK_OF_BETTER)}
        found |= {column: best(names) for column, names in _OTHERS.items()}
        return found | {column: self._find(headings) for column, headings in chosen.items()}

    def details(self, *, has_codes: bool) -> list[str]:
        """The headings of the columns that are shown beside a name.

        They are those that the organiser chose, or else only the code's. No other column is shown
        by default, because a heading does not reveal whether its cells are private.
        """
        codes = self.places[CODE] * has_codes
        shown = self._find(self.chosen[DETAILS]) if DETAILS in self.chosen else codes
        return [self.headings[at] for at in shown[:_MOST_DETAILS]]

    def uses(self, others: Mapping[str, Sequence[str]]) -> list[tuple[str, ...]]:
        """For each column, the purposes for which it is read.

        `others` has the headings that other settings name, such as `seats.apart`, by purpose.
        """
        places = self.places | {DETAILS: self._find(self.chosen.get(DETAILS, ()))}
        places |= {use: self._find(headings) for use, headings in others.items()}
        return [
            tuple(use for use, found in places.items() if at in found)
            for at in range(len(self.headings))
        ]

    def is_headed_like_extra_time(self, at: int) -> bool:
        return any(bare(heading) in self._plain[at] for heading in _EXTRA_TIME)

    @cached_property
    def read(self) -> set[int]:
        return {at for places in self.places.values() for at in places}

    @property
    def is_a_guess(self) -> bool:
        """Whether the name's heading is a word like `student`, which could also be a role."""
        heading = self._plain[self.places["name"][0]]
        return "name" not in self.chosen and heading in map(bare, _FOR_LACK_OF_BETTER)

    def name_in(self, cells: Sequence[str]) -> str:
        """Join the parts of the name in a row.

        A part is left out if a longer part already contains it, as when a roster has both
        `Full name` and `Surname`.
        """
        parts = [cells[at] for at in self.places["name"] if cells[at]]
        words = [set(re.findall(r"\w+", part.casefold())) for part in parts]
        own = (
            part
            for part, mine in zip(parts, words, strict=True)
            if not any(mine < w for w in words)
        )
        return " ".join(own)

    def surname_in(self, cells: Sequence[str]) -> str:
        """The cell of a row that holds the surname, or nothing if no column is headed so."""
        surnames = (at for at in self.places["name"] if self._plain[at] in map(bare, _SURNAME))
        return next((cells[at] for at in surnames), "")

    def mistakes(self) -> Iterator[str]:
        for column, headings in self.chosen.items():
            if lacking := [each for each in headings if bare(each) not in self._plain]:
                key = f"seats.rosterColumns.{column}"
                yield f"has no column headed '{lacking[0]}', which {key} names"
        for at in sorted(self.read):
            if self._plain.count(self._plain[at]) > 1:
                yield f"has two columns headed '{self.headings[at]}'"

    def doubts(self, used_elsewhere: Sequence[str]) -> Iterator[str]:
        """Warnings about unread columns whose headings suggest that they should be read."""
        known = {*map(bare, (*used_elsewhere, *self.chosen.get(DETAILS, ())))}
        unread = [
            at for at, it in enumerate(self._plain) if at not in self.read and it not in known
        ]
        for column in (each for each in COLUMNS if each not in self.chosen):
            alike = (at for at in unread if _LIKE[column].search(self._plain[at]))
            if near := [
                self.headings[at] for at in alike if not _NOBODYS_NAME.search(self._plain[at])
            ]:
                yield (
                    f"The roster's column {listed(near)} is ignored. To say which hold the "
                    f"{column}, set seats.rosterColumns.{column}."
                )

    def _find(self, headings: Sequence[str]) -> list[int]:
        return [self._plain.index(each) for each in map(bare, headings) if each in self._plain]

    @cached_property
    def _plain(self) -> list[str]:
        return [bare(heading) for heading in self.headings]


def bare(heading: str) -> str:
    """Reduce a heading to its lower-case letters and digits, for comparison.

    For example, `First_Name` and `first name*` both become `firstname`.
    """
    folded = unicodedata.normalize("NFKC", heading[:200]).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded
