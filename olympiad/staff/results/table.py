"""The results as rows and columns. Pure."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from olympiad.config.stack.event import About
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.scores import is_scaled
from olympiad.marshal.grading.model.standings import Mark, Standing
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import local
from olympiad.staff.collect.anonymous import headings_of
from olympiad.staff.collect.names import legible, portable
from olympiad.staff.collect.participants import Participant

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
    started_rounds: list[StartedRound]
    rows: list[Standing]
    people: dict[str, Participant]
    """By home."""
    ids: dict[str, str]
    """By home, what each entrant is called in these results."""
    anonymous: bool
    cautions: list[str] = field(default_factory=list)
    """The reasons for which the results are not final."""

    @property
    def rounds(self) -> list[str]:
        return [started.name for started in self.started_rounds]

    @cached_property
    def tasks(self) -> list[TaskRules]:
        return [rules for name in self.rounds for rules in self.book.ranked_tasks(name)]

    @property
    def is_scaled(self) -> bool:
        return any(map(is_scaled, self.tasks))

    @property
    def annulled(self) -> list[str]:
        return [f"{r}/{task}" for r in self.rounds for task in sorted(self.book.rounds[r].annulled)]

    @property
    def changes(self) -> list[Entry]:
        """Each correction of a task's grading, and each annulment."""
        return [entry for name in self.rounds for entry in self.book.rounds[name].changes]

    @property
    def flags(self) -> set[str]:
        return {flag for row in self.rows for mark in row.marks for flag in mark.flags}

    def shown(self, rules: TaskRules, mark: Mark) -> float | None:
        """The figure in a table's cell: the points or, for a task with no scale, the raw score."""
        return mark.points if is_scaled(rules) else mark.raw

    def label(self, rules: TaskRules) -> str:
        return legible(rules.name if len(self.rounds) == 1 else f"{rules.round}/{rules.name}")

    def name(self, row: Standing) -> str:
        return "" if self.anonymous else self.people[row.home].name or ""

    def marks(self, row: Standing) -> Iterator[tuple[TaskRules, Mark]]:
        return zip(self.tasks, row.marks, strict=True)

    def folder(self, row: Standing, rules: TaskRules) -> str:
        """Where the files of the hand-in that counts are, within the results."""
        path = f"{BEHIND}/{self.ids[row.home]}/{rules.round}/{rules.name}"
        return portable([path])[path]

    def who(self, row: Standing) -> dict[str, Cell]:
        if self.anonymous:
            return {"id": self.ids[row.home]}
        details = {column: self.details(row).get(it, "") for it, column in self._columns.items()}
        return {"seat": row.seat, "name": self.name(row), **details}

    def details(self, row: Standing) -> Mapping[str, str]:
        return {} if self.anonymous else self.people[row.home].details

    @cached_property
    def _columns(self) -> dict[str, str]:
        """The column of each of the roster's headings. `total` becomes `total (roster)`."""
        ours = re.compile(rf"{_OURS}|.* (raw|points)")
        headings = headings_of(self.people.values())
        return {each: each + " (roster)" * bool(ours.fullmatch(each)) for each in headings}

    def ranking(self) -> Iterator[dict[str, Cell]]:
        """A row for each entrant."""
        for row in self.rows:
            cells: dict[str, Cell] = {"rank": row.rank, **self.who(row)}
            notes = [*filter(None, [row.unranked])]
            for rules, mark in self.marks(row):
                label = self.label(rules)
                cells |= {f"{label} raw": mark.raw, f"{label} points": mark.points}
                said = [*([] if mark.raw is not None else [mark.verdict]), *mark.flags]
                for part in mark.parts:
                    name = f"{label}/{part.name}"
                    cells |= {f"{name} raw": part.raw, f"{name} points": part.points}
                    said += [f"{part.name} invalid"] * (part.invalid is not None)
                if said and said != [row.unranked]:
                    notes.append(f"{label}: {', '.join(said)}")
            yield cells | {"total": row.total, "notes": "; ".join(notes)}

    def sources(self) -> Iterator[dict[str, Cell]]:
        """A row for each figure, for the jury.

        An anonymous row has no time, hash or worker, since each of those could say who it is.
        """
        for row in self.rows:
            for rules, mark in self.marks(row):
                made = mark.hand_in
                run = mark.graded.run or mark.graded.result or {}
                named = None if self.anonymous else made
                yield {
                    **self.who(row),
                    "round": rules.round,
                    "task": legible(rules.name),
                    "verdict": mark.verdict,
                    "raw": mark.raw,
                    "points": mark.points,
                    "flags": ", ".join(mark.flags),
                    "number": made.receipt.number if made else None,
                    "handed in": local(named.at, self.about.timezone) if named else None,
                    "sha256": named.receipt.sha256 if named else None,
                    "worker": run.get("worker") if named else None,
                    "seconds": run.get("seconds"),
                    "files": self.folder(row, rules) if made else None,
                }
