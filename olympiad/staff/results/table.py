"""The results: a table, the people in it, and the rows that the sheets and JSON have. Pure."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.results.model import seals
from olympiad.marshal.results.model.marks import Mark
from olympiad.marshal.results.model.table import Standing, Table
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.staff.collect.anonymous import headings_of
from olympiad.staff.collect.names import legible, portable
from olympiad.staff.collect.participants import Participant
from olympiad.staff.results.columns import ALL, NAME, NOTES, PARTS, RAW, SEAT, Columns

BEHIND = "entrants"
"""The folder that has a page and the files for each entrant."""
_OURS = re.compile(
    "rank|seat|name|total|medal|division|notes|round|task|part|verdict|raw|points|flags|number"
    "|handed in|sha256|worker|seconds|files|when|ruling|value|by|reason"
    "|comment|appeal|outcome|answer|.* (raw|points)|(overruled|counted|marked|answered) .*"
)
"""Matches the headings that the sheets have of their own."""
_NOT_TEXT = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
Cell = str | float | None


class Heading(NamedTuple):
    """What the results say of their event."""

    name: str
    timezone: str


@dataclass
class Results:
    about: Heading
    made: float
    """The time up to which the results know what happened."""
    rounds: list[str]
    table: Table
    people: dict[str, Participant]
    """The entrants, by home."""
    ids: dict[str, str]
    """By home, what each entrant is called in these results."""
    anonymous: bool = False
    book: Gradebook = field(default_factory=Gradebook)
    """The gradebook. It is empty if the scores came from a sheet."""
    columns: Columns = ALL
    """The columns that are posted. The jury's files and the JSON have every column."""
    source: str = ""
    """A sentence for the user on what the results were made from, if that is not plain."""
    cautions: list[str] = field(default_factory=list)
    """The reasons for which the results are not final."""
    remarks: list[str] = field(default_factory=list)
    """What the user is warned of, though the results may be final."""

    @property
    def rows(self) -> list[Standing]:
        return self.table.rows

    @property
    def tasks(self) -> list[TaskRules]:
        return [*self.table.tasks]

    @property
    def is_scaled(self) -> bool:
        return self.table.is_scaled

    @property
    def has_hand_ins(self) -> bool:
        """Whether the scores come from a journal, which says what is behind each."""
        return bool(self.book.revision)

    @property
    def annulled(self) -> list[str]:
        return [f"{r}/{task}" for r in self.rounds for task in sorted(self.book.rounds[r].annulled)]

    @property
    def changes(self) -> list[Entry]:
        """Each correction of a task's grading or of the rulebook, and each annulment."""
        records = [self.book.rounds[name] for name in self.rounds]
        return [entry for it in records for entry in (*it.changes, *it.rulebook_changes)]

    @cached_property
    def checksum(self) -> str:
        return seals.checksum(self.table)

    @cached_property
    def versions(self) -> list[seals.Version]:
        return seals.versions(self.book, self.rounds)

    @property
    def seal(self) -> seals.Version | None:
        """The latest sealed version, if it is of this very table."""
        return next((it for it in self.versions[-1:] if it.sha256 == self.checksum), None)

    @property
    def unsealed_moves(self) -> list[seals.Move]:
        """Whose rows have changed since the latest seal."""
        if not self.versions:
            return []
        return seals.moves(self.versions[-1].content, seals.content_of(self.table))

    def choose_columns(self, chosen: Sequence[str] | None, details: Sequence[str] | None) -> None:
        """Set the columns to post, from `results.columns` and `rosterColumns.details`."""
        self.columns = Columns.of(chosen, (*(details or ()), *self._headings))

    def shown(self, rules: TaskRules, mark: Mark) -> str:
        """The figure in a table's cell: the points or, for a task with no scale, the raw score."""
        if self.table.scales[rules.key]:
            return self.table.printed(mark.points)
        return "" if mark.raw is None else f"{mark.raw:.{self._digits}g}"

    @cached_property
    def _digits(self) -> int:
        """How many digits it takes to tell all the different raw scores apart."""
        raws = {mark.raw for row in self.rows for mark in row.marks if mark.raw is not None}
        enough = (n for n in range(8, 17) if len({f"{raw:.{n}g}" for raw in raws}) == len(raws))
        return next(enough, 17)

    def label(self, rules: TaskRules) -> str:
        return legible(rules.name if len(self.rounds) == 1 else f"{rules.round}/{rules.name}")

    def name(self, row: Standing) -> str:
        return "" if self.anonymous else self.people[row.home].name or ""

    def called(self, move: seals.Move) -> str:
        """Name whoever moved, like `seat-07 Ada Lovelace`. They may no longer be in the table."""
        one = self.people.get(move.home)
        return f"{one.id} {one.name or ''}".strip() if one else move.seat

    def marks(self, row: Standing) -> Iterator[tuple[TaskRules, Mark]]:
        return zip(self.table.tasks, row.marks, strict=True)

    def page(self, row: Standing) -> str:
        """Where an entrant's page is, within the jury's folder."""
        return _within(f"{self.ids[row.home]}.html")

    def folder(self, row: Standing, rules: TaskRules) -> str:
        """Where the files of the hand-in that counts are, within the jury's folder."""
        return _within(f"{self.ids[row.home]}/{rules.round}/{rules.name}")

    def who(self, row: Standing, columns: Columns = ALL) -> dict[str, Cell]:
        if self.anonymous:
            return {"id": self.ids[row.home]}
        own: dict[str, Cell] = {SEAT: self.people[row.home].seat, NAME: self.name(row)}
        details = self.details(row)
        return {key: text for key, text in own.items() if key in columns} | {
            column: details.get(it, "") for it, column in self._headings.items() if it in columns
        }

    def details(self, row: Standing) -> Mapping[str, str]:
        return {} if self.anonymous else self.people[row.home].details

    @cached_property
    def _headings(self) -> dict[str, str]:
        """The column of each of the roster's headings. `total` becomes `total (roster)`."""
        headings = headings_of(self.people.values())
        return {each: each + " (roster)" * bool(_OURS.fullmatch(each)) for each in headings}

    def ranking(self, columns: Columns = ALL) -> Iterator[dict[str, Cell]]:
        """A row for each entrant."""
        for row in self.rows:
            cells: dict[str, Cell] = {"rank": row.rank, **self.who(row, columns)}
            for rules, mark in self.marks(row):
                label = self.label(rules)
                figures = {label: (mark.raw, mark.points)}
                for part in mark.parts if PARTS in columns else ():
                    own = (None, None) if mark.is_for_the_whole else (part.raw, part.points)
                    figures[f"{label}/{part.name}"] = own
                for name, (raw, points) in figures.items():
                    cells |= {f"{name} raw": raw} if RAW in columns else {}
                    cells[f"{name} points"] = points
            cells["total"] = row.total
            cells["medal"], cells["division"] = row.medal, row.division or None
            if NOTES in columns:
                cells[NOTES] = "; ".join(self._notes(row))
            yield cells

    def _notes(self, row: Standing) -> Iterator[str]:
        yield from filter(None, [row.unranked])
        for rules, mark in self.marks(row):
            said = [*([] if mark.raw is not None else [mark.verdict]), *mark.flags]
            said += (f"{part.name} invalid" for part in mark.parts if part.invalid is not None)
            if said and said != [row.unranked]:
                yield f"{self.label(rules)}: {', '.join(said)}"


def _within(path: str) -> str:
    """A safe path below `BEHIND`. A journal may come from anyone, so no name may lead outside."""
    return portable([whole := f"{BEHIND}/{path}"])[whole]


def as_text(text: str) -> str:
    """Spell out the characters that a file cannot hold, or that would disturb what is beside them.

    Line breaks, no-break spaces and the joiners that some scripts need stay as they are.
    """
    return _NOT_TEXT.sub(lambda found: legible(found[0]), text)
