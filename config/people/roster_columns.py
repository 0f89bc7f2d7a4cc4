"""Which of a roster's columns hold the name, the seat, the group and so on. Pure."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from olympiad.prose import listed

COLUMNS = ("name", "seat", "group", "ip")
CODE, EXTRA_TIME, DETAILS = "code", "extraTime", "details"
Chosen = Mapping[str, Sequence[str]]
"""`seats.rosterColumns`: headings, by what they hold."""

_WHOLE = (
    *("name", "full name", "participant name", "contestant name", "student name", "display name"),
    *("фио", "фамилия имя отчество", "фамилия имя", "фамилия и имя", "имя фамилия", "полное имя"),
    *("фио участника", "имя и фамилия"),
)
_PARTS = (
    *("first name", "given name", "given names", "forename", "middle name", "patronymic"),
    *("last name", "family name", "surname", "фамилия", "имя", "отчество"),
)
"""In the order of a name, so that moving a column renames nobody."""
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
}
"""Of several, the first that is there is read. A bare `id` is often just the row's number."""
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
        """By each of `COLUMNS`, where it is. A name may be in several columns."""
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
        """The headings of what is shown beside a name: those that are chosen, or else the code's.

        No other column is shown, because no heading says whether its cells are private.
        """
        codes = self.places[CODE] * has_codes
        shown = self._find(self.chosen[DETAILS]) if DETAILS in self.chosen else codes
        return [self.headings[at] for at in shown[:_MOST_DETAILS]]

    def uses(self, others: Mapping[str, Sequence[str]]) -> list[tuple[str, ...]]:
        """What each column is read for. `others` has the headings that other settings name."""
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
        """Whether the name's heading is a word that could also be someone's role."""
        heading = self._plain[self.places["name"][0]]
        return "name" not in self.chosen and heading in map(bare, _FOR_LACK_OF_BETTER)

    def name_in(self, cells: Sequence[str]) -> str:
        """Its parts, less any that a fuller one has too."""
        parts = [cells[at] for at in self.places["name"] if cells[at]]
        words = [set(re.findall(r"\w+", part.casefold())) for part in parts]
        own = (
            part
            for part, mine in zip(parts, words, strict=True)
            if not any(mine < w for w in words)
        )
        return " ".join(own)

    def mistakes(self) -> Iterator[str]:
        for column, headings in self.chosen.items():
            if lacking := [each for each in headings if bare(each) not in self._plain]:
                key = f"seats.rosterColumns.{column}"
                yield f"has no column headed '{lacking[0]}', which {key} names"
        for at in sorted(self.read):
            if self._plain.count(self._plain[at]) > 1:
                yield f"has two columns headed '{self.headings[at]}'"

    def doubts(self, used_elsewhere: Sequence[str]) -> Iterator[str]:
        """Of columns that are not read, and look as if they should be."""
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
    """`First_Name`, `first name*` and `I.P.` as they are looked for."""
    folded = unicodedata.normalize("NFKC", heading[:200]).casefold()
    return re.sub(r"[\W_]+", "", folded) or folded
