"""The results as rows and columns. Pure."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from olympiad.config.event import About
from olympiad.config.plan import Seat
from olympiad.evidence.anonymous import headings_of
from olympiad.evidence.names import legible, portable
from olympiad.marshal.model.gradebook import Gradebook
from olympiad.marshal.model.standings import Mark, Standing
from olympiad.marshal.model.task_rules import TaskRules
from olympiad.prose import local

BEHIND = "entrants"
"""The folder that has a page and the files for each entrant."""
_OURS = (
    "rank|seat|name|total|notes|round|task|verdict|raw|points|flags|number|handed in|sha256"
    "|worker|seconds|files"
)
Cell = str | float | None


@dataclass
class Results:
    about: About
    made: float
    book: Gradebook
    tasks: list[TaskRules]
    rows: list[Standing]
    seats: dict[str, Seat]
    ids: dict[str, str]
    """By seat, what it is called here."""
    anonymous: bool
    cautions: list[str] = field(default_factory=list)
    """Why they are not final."""

    @property
    def rounds(self) -> list[str]:
        return list(dict.fromkeys(rules.round for rules in self.tasks))

    def label(self, rules: TaskRules) -> str:
        return legible(rules.name if len(self.rounds) == 1 else f"{rules.round}/{rules.name}")

    def name(self, row: Standing) -> str:
        return "" if self.anonymous else self.seats[row.seat].name or ""

    def marks(self, row: Standing) -> Iterator[tuple[TaskRules, Mark]]:
        return zip(self.tasks, row.marks, strict=True)

    def folder(self, row: Standing, rules: TaskRules) -> str:
        """Where the files of the hand-in that counts are, within the results."""
        path = f"{BEHIND}/{self.ids[row.seat]}/{rules.round}/{rules.name}"
        return portable([path])[path]

    def who(self, row: Standing) -> dict[str, Cell]:
        if self.anonymous:
            return {"id": self.ids[row.seat]}
        details = {column: self.details(row).get(it, "") for it, column in self._columns.items()}
        return {"seat": row.seat, "name": self.name(row), **details}

    def details(self, row: Standing) -> Mapping[str, str]:
        return {} if self.anonymous else self.seats[row.seat].details

    @cached_property
    def _columns(self) -> dict[str, str]:
        """By the roster's heading. One that we use ourselves is told apart."""
        ours = re.compile(rf"{_OURS}|.* (raw|points)")
        headings = headings_of(self.seats.values())
        return {each: each + " (roster)" * bool(ours.fullmatch(each)) for each in headings}

    def ranking(self) -> Iterator[dict[str, Cell]]:
        """A row for each entrant."""
        for row in self.rows:
            cells: dict[str, Cell] = {"rank": row.rank, **self.who(row)}
            notes = [] if row.rank else ["disqualified"]
            for rules, mark in self.marks(row):
                label = self.label(rules)
                cells |= {f"{label} raw": mark.raw, f"{label} points": mark.points}
                if said := [*([] if mark.raw is not None else [mark.verdict]), *mark.flags]:
                    notes.append(f"{label}: {', '.join(said)}")
            yield cells | {"total": row.total, "notes": "; ".join(notes)}

    def sources(self) -> Iterator[dict[str, Cell]]:
        """A row for each figure."""
        for row in self.rows:
            for rules, mark in self.marks(row):
                made = mark.hand_in
                run = (made and (made.run(rules) or made.result(rules))) or {}
                yield {
                    **self.who(row),
                    "round": rules.round,
                    "task": legible(rules.name),
                    "verdict": str(mark.verdict),
                    "raw": mark.raw,
                    "points": mark.points,
                    "flags": ", ".join(mark.flags),
                    "number": made.receipt.number if made else None,
                    "handed in": local(made.at, self.about.timezone) if made else None,
                    "sha256": made.receipt.sha256 if made else None,
                    "worker": run.get("worker"),
                    "seconds": run.get("seconds"),
                    "files": self.folder(row, rules) if made else None,
                }
