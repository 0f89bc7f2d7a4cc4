"""What the steward answers about marks and appeals.

The typed dictionaries reach a page as they are, so their keys are camel case.
"""

from dataclasses import dataclass
from typing import TypedDict

from olympiad.marshal.grading.model.replies import Inspection
from olympiad.marshal.tasks.model.task_rules import TaskRules


class Pile(TypedDict):
    """The work in one task that is marked by hand."""

    round: str
    task: str
    marked: int
    left: int
    unexamined: int
    """How many frozen homes may still hold work, which `grade` would find."""
    isOnPaper: bool


class Answered(TypedDict):
    id: str
    at: float
    by: str
    outcome: str
    text: str


class AppealLine(TypedDict):
    id: str
    at: float
    seat: str
    home: str
    round: str
    task: str
    text: str
    by: str | None
    answer: Answered | None


class Agenda(TypedDict):
    """What waits for the jury, in every round."""

    piles: list[Pile]
    appeals: dict[str, AppealLine]
    """All appeals by id, including those that have been answered."""


class PartMark(TypedDict):
    """One part of a script, with the mark that it has."""

    name: str
    least: float
    most: float | None
    score: float | str | None
    comment: str
    by: str | None
    at: float | None
    seen: str


class ScriptLine(TypedDict):
    id: str
    number: int
    """The script's position in an order that has nothing to do with the seats."""
    seat: str | None
    """None for a juror who marks blind."""
    isMarked: bool


class Script(ScriptLine):
    """One entrant's work in a task that is marked by hand."""

    details: str
    isOnPaper: bool
    handIn: str | None
    files: dict[str, int]
    """The size of each file of the hand-in, by its path."""
    parts: list[PartMark]
    alsoOpen: list[str]
    """The other jurors who have it open."""
    pile: list[ScriptLine]
    isSealed: bool
    isOverruled: bool


@dataclass(frozen=True)
class MarkedTask:
    rules: TaskRules
    is_for_practice: bool
    seats: dict[str, str]
    """The seat of each entrant, by home."""
    scripts: dict[str, str]
    """The id of each entrant's script, by home."""


@dataclass(frozen=True)
class MarkChange:
    """What one mark does, or would do."""

    seen: str
    """The value to send as `seen` in order to give this mark."""
    before: float | str | None
    after: float | str | None
    was_by: str | None
    is_a_change: bool
    needs_a_reason: bool = False
    has_no_work: bool = False
    """Whether nothing was handed in, in a task that takes hand-ins."""
    is_overruled: bool = False
    problem: str | None = None
    """Why it cannot be given. Only a preview has one; otherwise the request is refused."""


class RulingLine(TypedDict):
    at: float
    by: str | None
    reason: str | None
    kind: str
    what: float | str
    """The score, or the hand-in's number."""
    part: str | None


class Case(Inspection):
    version: str
    seen: str
    """The value that a ruling on this work must send as `seen`."""
    rulings: list[RulingLine]
    """Every ruling and mark, the latest first, even if it no longer stands."""
    appeals: list[AppealLine]
    script: str | None
    """The script's id, if the task is marked by hand."""
    takesHandIns: bool


class Phrase(TypedDict):
    """A text of web/languages, with the values of its blanks."""

    word: str
    values: dict[str, str]


Line = list[Phrase]


class OwnAttempt(TypedDict):
    at: float
    heading: Line
    counts: bool
    lines: list[Line]


class OwnAppeal(TypedDict):
    at: float
    text: str
    outcome: str | None
    answer: str | None


class OwnTask(TypedDict):
    name: str
    title: str
    result: Line
    how: list[Line]
    """How the points were reached, step by step."""
    attempts: list[OwnAttempt]
    appeals: list[OwnAppeal]
    mayAppeal: bool


class OwnResults(TypedDict):
    round: str
    total: Line
    tasks: list[OwnTask]
