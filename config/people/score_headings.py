"""Which of a score sheet's columns say whose row it is, and which hold scores. Pure."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from olympiad.config.people.roster import fold
from olympiad.config.people.roster_columns import CODE, Chosen, Columns, bare
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import listed

ID = "id"
_RAW = re.compile(r"(.+?)[\s_(]+(?:raw|score|raw score)\)?")
"""Matches a heading like `spirals raw`, which is what `olympiad results` writes."""
_WORKED_OUT = re.compile(r"rank|place|total|sum|medal|.* points|#|no?|№|итого|всего|сумма")
"""Matches the heading of numbers that are no raw scores, and that nobody expects to be read."""


class Scored(NamedTuple):
    """What a column has the scores of: a task, or one part of it."""

    round: str
    task: str
    part: str | None = None

    def __str__(self) -> str:
        return "/".join(filter(None, self))


class TaskNames:
    """Finds the tasks and parts that a heading may mean."""

    def __init__(self, tasks: Iterable[TaskRules], practice: Iterable[str] = ()) -> None:
        self._practice = {*practice}
        self._exactly, self._loosely = (defaultdict[str, set[Scored]](set) for _ in range(2))
        for rules in tasks:
            for part in (None, *(each.name for each in rules.parts)):
                for task in filter(None, (rules.name, rules.title)):
                    for path in ((task, part), (rules.round, task, part)):
                        name = fold("/".join(filter(None, path)))
                        self._exactly[name].add(scored := Scored(*rules.key, part))
                        self._loosely[bare(name)].add(scored)

    def meant_by(self, heading: str) -> list[Scored]:
        """The tasks or parts that a heading may mean.

        Case, spaces and punctuation matter only if they tell two tasks apart. If a name is in both
        a practice round and a real one, it means the real one.
        """
        name = fold(heading[:200])
        for text in (name, *(found[1] for found in [_RAW.fullmatch(name)] if found)):
            if every := self._exactly.get(text) or self._loosely.get(bare(text)):
                return sorted(
                    {it for it in every if it.round not in self._practice} or every, key=str
                )
        return []

    def nearest(self, heading: str) -> list[Scored]:
        """What a heading that means nothing may be a misspelling of."""
        near = get_close_matches(bare(heading), self._loosely, 1, 0.8)
        return self.meant_by(near[0]) if near else []


class Headings:
    """One row of a sheet, taken as its headings."""

    def __init__(self, cells: Sequence[str], names: TaskNames, chosen: Chosen) -> None:
        self.cells, self._names = cells, names
        self._meant = {at: it for at, cell in enumerate(cells) if (it := names.meant_by(cell))}
        self.scores = {at: meant[0] for at, meant in self._meant.items()}
        """What each column of scores is about, by its index."""
        self.folded = ["" if at in self.scores else fold(cell) for at, cell in enumerate(cells)]
        present = {*map(bare, self.folded)}
        named = {key: it for key, it in chosen.items() if it and {*map(bare, it)} <= present}
        self.person = Columns(self.folded, named)
        places = self.person.places | {ID: [at for at, it in enumerate(self.folded) if it == ID]}
        self.keys = {key: places[key][0] for key in ("seat", CODE, ID) if places[key]}
        """The index of each column that says whose row it is."""

    @property
    def merit(self) -> tuple[int, int]:
        """A sort key for how likely it is that this row holds the headings.

        It counts the recognised ones, and prefers a row that has both a person's column and a
        score's.
        """
        return len(self.keys) and len(self.scores), len(self.keys) + len(self.scores)

    def unread(self) -> Iterator[int]:
        """The columns that are not read, other than a total and the like."""
        known = {*self.scores, *self.keys.values(), *self.person.read}
        for at, heading in enumerate(self.folded):
            if at not in known and not _WORKED_OUT.fullmatch(heading):
                yield at

    def mistakes(self) -> Iterator[str]:
        first: dict[Scored, str] = {}
        for at, meant in self._meant.items():
            if len(meant) > 1:
                yield f"the column '{self.cells[at]}' could be {listed(meant)}; head it with one"
            elif meant[0] in first:
                yield f"the columns '{first[meant[0]]}' and '{self.cells[at]}' are both {meant[0]}"
            first[meant[0]] = self.cells[at]
        for at in self.keys.values():
            if self.folded.count(self.folded[at]) > 1:
                yield f"two columns are headed '{self.cells[at]}'"
        for at in self.unread():
            if near := [it for it in self._names.nearest(self.cells[at]) if it not in first]:
                yield f"the column '{self.cells[at]}' is no task; did you mean {near[0]}?"
