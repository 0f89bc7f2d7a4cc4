"""What the steward answers about grading.

The typed dictionaries reach the desk's page or `--json` as they are, so their keys are camel case.
"""

from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from olympiad.marshal.grading.model.scores import PartScore


@dataclass(frozen=True)
class LivePart:
    """One part of a live score."""

    name: str
    live: str | None
    points: float
    most: float
    invalid: str | None
    """Why the scorer rejected this part, if it did."""


@dataclass(frozen=True)
class PublicRun:
    """A contestant's trial, or a failed hand-in on the public data. Nothing of it is secret."""

    number: int
    at: float
    verdict: str
    """It ends at `ran` if the task has no public scorer."""
    live: str | None
    error: str | None
    cell: int | None
    message: str | None
    detail: str | None
    """The error in full."""
    seconds: float | None
    has_log: bool
    """Whether `ReadPublicLog` has anything to give."""
    is_unjudged: bool
    """Whether the code was only loaded, since the task has a judge but no public one."""
    on_extra: bool
    parts: list[LivePart]


@dataclass(frozen=True)
class Attempt:
    """A hand-in as its contestant may see it. It must never say more of the hidden data."""

    number: int
    at: float
    sha256: str
    verdict: str
    live: str | None
    error: str | None
    cell: int | None
    message: str | None
    on_extra: bool = False
    """Whether this result is from an extra slice, and so must be confirmed if it counts."""
    undecided: str | None = None
    """How it failed on an extra slice, while it waits for a full one. `error` and `cell` then
    describe that failure."""
    parts: list[LivePart] = field(default_factory=list)
    """The parts of the live score. If there are any, `live` is the sum of their points."""
    public: PublicRun | None = None
    """After a failure, how the same files did on the public data."""


@dataclass(frozen=True)
class NotTaken:
    """A press of the button that made no hand-in, and used no attempt."""

    declined: str
    """The key of the reason's words in web/languages."""
    what: str = ""
    """The file or the limit that those words name."""
    at: float | None = None
    """When the button was pressed, if the journal has this."""


@dataclass(frozen=True)
class TaskAttempts:
    name: str
    title: str
    files: tuple[str, ...]
    left: int
    chosen: int | None
    counts: int | None
    """The hand-in that counts, or None if several `finalists` are left for final scores to
    decide.
    """
    attempts: list[Attempt]
    declined: list[NotTaken]
    trials_left: int | None = None
    """None if the task has nothing to try on public data."""
    trial: PublicRun | None = None
    """The contestant's latest trial."""
    rule: str = "chosen"
    """The task's `counts`. Only with `chosen` is there anything to choose."""
    choose: int = 1
    """How many hand-ins the contestant may choose. It is 0 if the task's rule decides."""
    all_chosen: list[int] = field(default_factory=list)
    finalists: list[int] = field(default_factory=list)
    """The hand-ins of which the one with the best final score counts, as things stand."""
    best_live: str | None = None
    """The best live score of any official contestant, if the rulebook shows that."""


@dataclass(frozen=True)
class HandInRules:
    """Which files a seat must put aside at the press of the button, and their largest size."""

    submit: list[str]
    size: int


class HandInLine(TypedDict):
    """A hand-in as the jury sees it."""

    seat: str
    home: str
    task: str
    number: int
    verdict: str
    live: float | None
    final: float | None
    error: str | None
    cell: int | None
    detail: str | None
    worker: str | None
    seconds: float | None
    limit: float
    dataSet: str
    """The set that the verdict, the error and the time are about."""
    onExtra: bool
    """Whether they are from an extra slice, where the limit was stretched."""
    liveParts: list[PartScore]
    finalParts: list[PartScore]


class UngradedHome(TypedDict):
    """A frozen home that may hold work, of which no hand-in could be made."""

    seat: str
    home: str
    task: str
    found: str
    detail: str | None


class Progress(TypedDict):
    round: str
    isGrading: bool
    verdicts: dict[str, int]
    """How many hand-ins have each verdict. Those at work are counted as `running`."""
    holdup: str
    """Why hand-ins wait, if it is not just for their turn."""
    seatsNeeded: str | None
    """Why grading may not take the seats' places just now."""
    running: list[HandInLine]
    faults: list[HandInLine]
    notTaken: list[UngradedHome]


class Cell(NamedTuple):
    verdict: str
    raw: float | None
    points: float | None
    flags: tuple[str, ...]
    live: float | None
    """The live score of what counts, while it has no final one."""
    parts: tuple[PartScore, ...]


class Row(TypedDict):
    seat: str
    home: str
    details: str
    rank: int | None
    unranked: str | None
    total: float | None
    medal: str | None
    division: str
    marks: list[Cell]


class NoStandings(TypedDict):
    rounds: list[str]
    """The rounds that have a table."""


class Standings(NoStandings, Progress):
    hasTotal: bool
    """Whether several rounds count, so that the round `*` has their total."""
    tasks: list[str]
    isScaled: list[bool]
    decimals: int
    rows: list[Row]
    rules: str
    """The rules by which the table is ranked, in words."""
    sealed: int | None
    """The number of the table's last sealed version."""
    hasChanged: bool
    """Whether the table now differs from that version."""


class InspectedHandIn(HandInLine):
    at: float
    sha256: str
    counts: bool
    log: str


class JuryNote(TypedDict):
    """Who gave a ruling that still stands, and why."""

    by: str | None
    reason: str | None
    score: float | None


class Inspection(TypedDict):
    attempts: list[InspectedHandIn]
    verdict: str
    points: float | None
    detail: str | None
    """Why their frozen home was not graded, if they have no hand-in."""
    overruled: JuryNote | None
    counted: JuryNote | None
    parts: list[PartScore]
    """The parts of what counts, with the jury's own scores. A task with no parts has none."""
    overruledParts: dict[str, JuryNote]


@dataclass(frozen=True)
class Figures:
    """One entrant's outcome in one task."""

    verdict: str
    raw: float | None
    points: float | None
    parts: tuple[PartScore, ...] = ()


@dataclass(frozen=True)
class Ruling:
    """What a ruling applied to, and what it changed."""

    round: str
    task: str
    seat: str = ""
    home: str = ""
    count: int = 0
    """How many hand-ins are to be graded again."""
    before: Figures | None = None
    after: Figures | None = None
    doubted: str | None = None
    """Why the score looks like a slip. If so, it was not given."""
    doubt: tuple[str, dict[str, str]] | None = None
    """The same for the desk: the name of a text in web/languages, and its blanks."""


@dataclass(frozen=True)
class Trial:
    """One of a task's own files, or a bad output, that `task check` has handed in."""

    round: str
    task: str
    trial: str
    verdict: str
    id: str | None = None
    """The id of its hand-in. None if it could not be handed in."""
    is_bad_output: bool = False
    live: float | None = None
    final: float | None = None
    parts: list[PartScore] = field(default_factory=list)
    """The parts of its final score."""
    failed_on: str | None = None
    """Which of several sets the verdict is about, if it is a failure."""
    seconds: float | None = None
    limit: float | None = None
    cell: int | None = None
    detail: str | None = None
    message: str | None = None
    """What a contestant would be told of an invalid output."""
    read_hidden: bool | None = None
    """Whether its run opened a file of the hidden data."""
    namesake: str | None = None
    """One of its own files that has the name of a hidden one, and may have been read instead."""
    sign: int = 1
    """-1 if a lower score is better."""
    baseline: float | None = None
    problem: str | None = None
    """Why it fails the check. The steward leaves this for the command to fill in."""


@dataclass(frozen=True)
class TrialsProgress:
    trials: list[Trial]
    left: int
    holdup: str
