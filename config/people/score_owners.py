"""Whose each row of a score sheet is. Pure."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from olympiad.config.people.roster import MAX_NAME, NOBODY, fold, seat_number
from olympiad.config.people.roster_columns import CODE
from olympiad.config.people.score_headings import ID, Headings
from olympiad.config.people.seating import seat_id

_SUMMARY = re.compile(r"(?i)(sum|average|avg|mean|median|max|min|maximum|minimum|среднее)\W*")


class Known(NamedTuple):
    """Someone whom a sheet may have a row for."""

    key: str
    """What the caller knows them by, such as their home."""
    seat: str = ""
    """Like `seat-07`."""
    code: str = ""
    name: str = ""
    id: str = ""
    """Their anonymous id, which a sheet gives in a column `id`."""

    def __str__(self) -> str:
        label = self.seat or self.code or self.id
        return f"{label} ({self.name})" if self.name else label


class Register:
    """The people whom rows may be about. If it is given None, each row adds someone."""

    def __init__(self, people: Iterable[Known] | None, seats: Collection[str] = ()) -> None:
        """If `seats` is given, a row may add someone only at one of those seats."""
        self._is_open, self._seats = people is None, seats
        self._by = defaultdict[str, defaultdict[str, list[Known]]](lambda: defaultdict(list))
        for one in people or ():
            self._add(one)

    def find(self, headings: Headings, cells: list[str]) -> Known:
        """The one person whom the row's seat, code and name all fit."""
        given = {key: cells[at] for key, at in headings.keys.items() if cells[at]}
        if ID in given and len(headings.keys) > 1 and not self._by[ID]:
            del given[ID]  # If nobody has an id, that column is often just the row's number.
        if "seat" in given and fold(given["seat"]) not in self._by["seat"]:
            given["seat"] = seat_id(seat_number(given["seat"]) or 0)
        if not given:
            raise ValueError(f"has no {' or '.join(headings.keys)}; fill it in, or delete the row")
        name = headings.person.name_in(cells)[:MAX_NAME]
        if self._is_open:
            return self._admit(given, name)
        usable = {key: it for key, it in given.items() if self._by[key]} or given
        found = {key: self._by[key].get(fold(text), []) for key, text in usable.items()}
        for key in (key for key, fit in found.items() if not fit):
            raise ValueError(f"no entrant has the {key} '{usable[key][:MAX_NAME]}'")
        fit = {*found.popitem()[1]}.intersection(*found.values())
        if len(fit) > 1:
            fit = fit.intersection(self._by["name"].get(fold(name), ())) or fit
        if len(fit) != 1:
            said = " and ".join(f"the {key} '{text}'" for key, text in usable.items())
            raise ValueError(
                f"several entrants had {said}; add their name or code"
                if fit
                else f"{said} are different entrants'"
            )
        who = fit.pop()
        if who not in (namesakes := self._by["name"].get(fold(name)) or [who]):
            raise ValueError(f"it is {who}, but has the name of {namesakes[0]}")
        return who

    def _admit(self, given: Mapping[str, str], name: str) -> Known:
        """Add a new person, or return the one whom an earlier row gave this seat or code."""
        seat, code = given.get("seat", ""), given.get(CODE) or given.get(ID, "")
        if not (seat or name) and (NOBODY.fullmatch(code) or _SUMMARY.fullmatch(code)):
            raise ValueError(f"'{code}' does not look like a person; delete the row")
        if seat and self._seats and seat not in self._seats:
            raise ValueError(f"no entrant has the seat '{seat}'")
        if earlier := self._by["seat"].get(seat) or self._by[CODE].get(fold(code)):
            return earlier[0]
        self._add(new := Known(seat or code, seat, code[:MAX_NAME], name))
        return new

    def _add(self, one: Known) -> None:
        for key, text in (("seat", one.seat), (CODE, one.code), ("name", one.name), (ID, one.id)):
            if text:
                self._by[key][fold(text)].append(one)
