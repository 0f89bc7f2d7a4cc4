"""The journal's entries on hand-ins and their grading. Only the steward writes them."""

from collections.abc import Mapping
from enum import StrEnum

from olympiad.marshal.journal.model.entries import AboutSeat
from olympiad.marshal.journal.model.typed_entry import StaffAction, TypedEntry, kinds_among

TRIALS = "/task check"
"""An author's trials are recorded under this home. No real home has a slash in its name."""
TASK_CHECK, SCORER_CHECK = "task check", "scorer check"
"""The `seat` of an author's trial: the first if an author asked for it, the second if the steward
did.
"""
NOT_TRIED, DECLINED = "not tried", "declined"
"""The verdicts of a trial that could not be handed in. Only the second fails `task check`."""


class Verdict(StrEnum):
    SCORED = "scored"
    TIMED_OUT = "timed out"
    OUT_OF_MEMORY = "out of memory"
    ERROR = "error"
    NO_OUTPUT = "no output"
    INVALID_OUTPUT = "invalid output"
    FAULT = "fault"
    """The hall or the task failed, and not the contestant. The jury must look at it."""
    RAN = "ran"
    """It left an output, which is scored next."""
    WAITING = "waiting"
    RECEIVED = "received"
    """Its task is marked by hand, so nothing is run."""
    LIVE_ONLY = "live only"
    """It counts and has its live result, but `grade` has yet to give it its final one."""

    @property
    def is_a_failure(self) -> bool:
        """Whether the contestant's code or output failed."""
        return self in _FAILURES


_FAILURES = {
    *(Verdict.TIMED_OUT, Verdict.OUT_OF_MEMORY, Verdict.ERROR),
    *(Verdict.NO_OUTPUT, Verdict.INVALID_OUTPUT),
}


class AboutAttempt(AboutSeat):
    round: str
    task: str
    number: int
    """Counts that home's hand-ins of that task, from 1. A hand-in from a frozen home has 0."""


class HandedIn(AboutAttempt):
    kind = "hand-in"
    sentence = "{task}, hand-in {number}: received, with the hash {sha256}"
    sha256: str
    size: int
    trial: str | None = None
    """Which of an author's solutions it is."""
    run: str | None = None
    """A trial's file to run, if that is not the task's."""
    hidden: list[str] | None = None
    """Files of the hidden data, of which a trial's run should open one."""
    is_bad_output: bool | None = None
    """Whether it is a trial that should not score. It goes to a scorer with no run."""


class Tried(HandedIn):
    """A contestant's trial. It is numbered apart from their hand-ins, and is not one of them."""

    kind = "trial"
    sentence = "{task}, trial {number}: received, to be graded on the public data"


class AboutHandIn(AboutAttempt):
    hand_in: str
    """The id of the hand-in's own entry."""
    data_set: str | None = None
    """`live`, `final` or `public`. None for a task's one hidden set."""
    is_trial: bool | None = None
    """Whether `number` is that of a contestant's trial."""


class Chosen(AboutSeat):
    kind = "choice"
    sentence = "Chose what counts in {task}: {number}"
    round: str
    task: str
    number: int | str
    """A hand-in's number, `the best`, or several numbers in words."""
    numbers: list[int] | None = None
    """The hand-ins' numbers, if several were chosen."""


class JobResult(AboutHandIn):
    """How a run or a scoring ended. The entry's id is the name of its Job."""

    verdict: str
    digest: str
    """The task's `data` digest for a run, or its `scorer` digest for a score, when it began."""
    worker: str | None = None
    seconds: float | None = None
    detail: str | None = None
    """What went wrong. Only the jury sees this, since it may show the hidden data."""
    message: str | None = None
    """What the contestant is told of an invalid output."""
    reason: str | None = None
    """Why it was done again, if it was."""
    on_extra: bool | None = None
    """Whether the run or the scorer had an extra slice. If so, there is no final score."""
    error: str | None = None
    cell: int | None = None
    live: float | None = None
    final: float | None = None
    live_parts: Mapping[str, float | str] | None = None
    final_parts: Mapping[str, float | str] | None = None
    """Each part's raw score or, as text, why that part is invalid."""
    rejection: str | None = None
    """For a fault, what becomes the `message` if the scorer is later shown to work."""


class Ran(JobResult):
    """The end of a run. In a judged task it has the score too, and no `Scored` follows."""

    kind = "run"
    sentence = "{task}, hand-in {number}, on {worker}: {verdict}"
    read_hidden: bool | None = None
    """Whether it opened one of its receipt's `hidden` files."""
    job: str | None = None
    """The name of its Job, if this entry changes the verdict of an earlier one."""


class Scored(JobResult):
    kind = "score"
    sentence = "{task}, hand-in {number}: {verdict}"
    of: str
    """The id of the run, or of a hand-in that is scored as it is."""


class Undecided(JobResult):
    """A failure on an extra slice that a full one might not have had. It is no verdict."""

    kind = "undecided"
    sentence = "{task}, hand-in {number}, must wait for a full slice: {verdict}"


class Interrupted(AboutHandIn):
    kind = "interruption"
    sentence = "{task}, hand-in {number}, was interrupted: {why}"
    why: str
    counts: bool
    """Whether it counts as a failed try. Making way for a seat does not."""


class Rerun(StaffAction):
    kind = "rerun"
    sentence = "Ordered to be graded again, in {task}: {what}"
    round: str
    task: str
    what: str
    hand_in: str | None = None
    """None means every hand-in of the task."""
    seat: str | None = None
    home: str | None = None
    data_set: str | None = None
    """The one set to grade again. None means every set."""


class Overruled(AboutSeat, StaffAction):
    kind = "overrule"
    sentence = "The jury's score for {task}: {score}"
    round: str
    task: str
    score: float | str
    """A number, or `withdrawn`."""
    part: str | None = None
    """None for the task as a whole."""


class GradingBegun(StaffAction):
    kind = "grading"
    sentence = "Grading of {round} began"
    round: str


class GradingEnded(StaffAction):
    kind = "grading ended"
    sentence = "Grading of {round} ended"
    round: str


KINDS = kinds_among(globals().values(), TypedEntry)
