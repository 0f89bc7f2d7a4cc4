"""A table's checksum, its sealed versions, and whom each change moved. Pure."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.results.model.marks import raws_of
from olympiad.marshal.results.model.table import Standing, Table

Content = Mapping[str, Any]
"""All that a seal vouches for, as JSON: a `Line` for each home."""


class Line(NamedTuple):
    """One entrant's row. Its figures are text, as they are printed."""

    seat: str
    division: str
    rank: int | None
    unranked: str | None
    medal: str | None
    total: str
    scores: Mapping[str, Sequence[Any]]
    """By `<round>/<task>`, the points and then the raw score of the task or of each part."""


class Move(NamedTuple):
    """Someone whose row differs between two versions. A side on which they have none is None."""

    home: str
    before: Line | None
    after: Line | None

    @property
    def seat(self) -> str:
        return next(line.seat for line in (self.after, self.before) if line)

    def __str__(self) -> str:
        """The change in words, like `rank 4 to 3, medal bronze to silver`."""
        if not (self.before and self.after):
            return "added to the table" if self.after else "taken out of the table"
        old, new = _facts(self.before), _facts(self.after)
        changed = (name for name in old | new if old.get(name) != new.get(name))
        said = (f"{it} {old.get(it) or 'none'} to {new.get(it) or 'none'}" for it in changed)
        return ", ".join(said) or "another raw score, with the same points"


class Version(NamedTuple):
    number: int
    at: float
    by: str | None
    reason: str | None
    sha256: str
    content: Content
    moves: list[Move]
    """The rows that changed since the version before. The first version has none."""


def content_of(table: Table) -> Content:
    """The part of a table that a seal covers.

    It leaves out whatever depends on how the table is shown, such as names or the order of the
    rows.
    """
    return {row.home: [*_line(table, row)] for row in table.rows}


def checksum(table: Table) -> str:
    text = json.dumps(content_of(table), sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def versions(book: Gradebook, rounds: Sequence[str]) -> list[Version]:
    """The seals on the table of just these rounds, the earliest first."""
    found: list[Version] = []
    for entry in _seals_of(book, rounds):
        moved = moves(found[-1].content, entry["table"]) if found else []
        signed = entry["at"], entry.get("by"), entry.get("reason")
        found.append(Version(entry["version"], *signed, entry["sha256"], entry["table"], moved))
    return found


def latest(book: Gradebook, rounds: Sequence[str]) -> Entry | None:
    """The entry of the last seal on the table of just these rounds."""
    return next(reversed(_seals_of(book, rounds)), None)


def moves(before: Content, after: Content) -> list[Move]:
    """Everyone whose row differs between two versions, in the order of their seats."""
    old, new = ({home: Line(*line) for home, line in it.items()} for it in (before, after))
    every = (Move(home, old.get(home), new.get(home)) for home in sorted(old | new))
    return sorted((it for it in every if it.before != it.after), key=lambda it: it.seat.zfill(99))


def _seals_of(book: Gradebook, rounds: Sequence[str]) -> list[Entry]:
    return [each for each in book.seals if {*each["rounds"]} == {*rounds}]


def _line(table: Table, row: Standing) -> Line:
    scores = {}
    for rules, mark in zip(table.tasks, row.marks, strict=True):
        raws = raws_of(mark)
        plain = [None if raw is None else raw + 0.0 for raw in raws]  # 1 and 1.0 are one score.
        scores["/".join(rules.key)] = [table.printed(mark.points), *plain]
    total = table.printed(row.total)
    return Line(row.seat, row.division, row.rank, row.unranked, row.medal, total, scores)


def _facts(line: Line) -> dict[str, object]:
    facts = {"seat": line.seat, "division": line.division, "rank": line.rank or line.unranked}
    points = {task: scores[0] for task, scores in line.scores.items()}
    return facts | {"medal": line.medal, "total": line.total} | points
