"""Everything that can be asked of the steward about grading. replies.py has the replies.

In the jury's requests, an empty `round` means the latest, `seat` is an entrant's seat or home, and
`task` is a name such as `spirals` or `day-1/spirals`.
"""

from olympiad.marshal.api.model.request import Download, Reply, Request
from olympiad.marshal.grading.model.delayed_entries import Staged
from olympiad.marshal.grading.model.replies import (
    Attempt,
    HandInRules,
    Inspection,
    NotTaken,
    Progress,
    Ruling,
    TaskAttempts,
    Trial,
    TrialsProgress,
)
from olympiad.marshal.tasks.model.task_rules import TaskKey

WITHDRAWN = "withdrawn"
"""Given in place of a hand-in's number or of a score, it undoes the jury's earlier ruling."""


class TakeHandIn(Request[Attempt | NotTaken]):
    """Copy a task's files out of a home. A request that is repeated with its `id` is taken once."""

    seat: str
    task: str
    id: str
    at: float
    """When the contestant pressed the button, by the gate's clock."""
    home: str = ""
    """The home that had the seat then. By default, the one that has it now."""
    saved: float | None = None
    """When the seat's tabs had saved. Nothing that was written later is taken."""
    staged: Staged | None = None
    delayed: bool = False
    """Whether it has waited for the steward. Then it is journalled even if it is declined, since
    the contestant may be gone, and since both the gate and the journal bring it."""
    is_trial: bool = False
    """Whether it is a contestant's trial. The reply is then only a receipt."""


class GetOutcome(Request[Attempt | NotTaken | None]):
    """What `TakeHandIn` answered for that id, if the journal knows."""

    id: str


class GetHandInRules(Request[dict[str, HandInRules]]):
    """The rules by `round/task`. A gate keeps them for the times when the steward is away."""


class ListAttempts(Request[list[TaskAttempts]]):
    """A seat's hand-ins for each task of the round. There are no tasks until the round begins."""

    seat: str


class ReadPublicLog(Request[str]):
    """What a seat's trial, or its hand-in, printed on the public data."""

    seat: str
    task: str
    number: int
    is_trial: bool


class ChooseHandIn(Request[None]):
    """A contestant's choice of what counts. The gate must have checked that their clock runs."""

    seat: str
    task: str
    number: str
    """The whole choice, like `3` or `1,3`. If it names no hand-in, the best one counts again."""


class Signed(Request[Reply]):
    """A request that the journal records, with who gave it and why."""

    by: str
    reason: str


class ListRoundsToGrade(Request[list[str]]):
    """The rounds that a plain `grade` is for.

    Those are the latest round with graded tasks, and each earlier one, other than for practice,
    whose table is not yet final.
    """


class StartGrading(Signed[Progress]):
    """Take what counts from frozen homes, and let the round's runs displace the seats."""

    round: str = ""


class StopGrading(Signed[list[str]]):
    """Give the seats back. The reply names the rounds that were being graded."""


class GetProgress(Request[Progress]):
    round: str = ""


class InspectWork(Request[Inspection]):
    """All that is known of one entrant's hand-ins of one task."""

    seat: str
    task: str
    round: str = ""


class CompleteRecords(Request[list[TaskKey]]):
    """Have the journal hold all that the results rest on. The reply is the tasks on the share."""


class RulingRequest(Signed[Ruling]):
    task: str
    round: str = ""
    seen: str | None = None
    """The state in which the sender saw one entrant's work. If that has changed, the ruling is
    refused. The same request again is acknowledged, and changes nothing."""


class RerunHandIns(RulingRequest):
    """Have one hand-in graded again or, with no `seat`, all of the task's."""

    seat: str = ""
    number: int | None = None
    """By default, the hand-in that counts."""


class CountHandIn(RulingRequest):
    seat: str
    number: int | str
    """A hand-in's number, 0 for the frozen home, or `withdrawn`."""


class OverruleScore(RulingRequest):
    seat: str
    score: str
    """A raw score as it was typed, or `withdrawn`."""
    part: str = ""
    """The one part that the score is for. Without it, a task with parts is given points."""
    sure: bool = False
    """Without this, a score that looks like a slip is not given, and the reply has `doubted`."""


class AnnulTask(RulingRequest):
    """Take a task out of the results or, with `undo`, put it back."""

    undo: bool = False


class StartTrials(Request[list[Trial]]):
    """Hand in a task's starter, its solutions and some bad outputs. By default, every task's."""

    round: str = ""
    task: str = ""


class FollowTrials(Request[TrialsProgress]):
    trials: list[Trial]
    """The trials, as `StartTrials` returned them."""


class ExportGraded(Download):
    """A tar of grading's folders. A folder that the share has lost is left out."""

    names: list[str]
    """Each is like `hand-ins/<id>` or `runs/<job>`."""
