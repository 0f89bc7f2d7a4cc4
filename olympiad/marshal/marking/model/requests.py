"""Everything that can be asked of the steward about marks and appeals. replies.py has the replies.

A request that changes something names in `seen` what its sender saw. If that is out of date, it is
refused. The same request again is acknowledged, and changes nothing.
"""

from dataclasses import dataclass

from olympiad.marshal.api.model.request import HeavyRequest, Request
from olympiad.marshal.grading.model.requests import Signed
from olympiad.marshal.marking.model.replies import (
    Case,
    MarkChange,
    MarkedTask,
    OwnResults,
    Script,
)


class OpenScript(Request[Script | None]):
    """One entrant's work for a juror to mark. None if nothing is left to mark.

    For the next few seconds other jurors are told who has it open, and are given other work.
    """

    round: str
    task: str
    by: str
    viewer: str
    """Tells apart two browsers that have the same login."""
    blind: bool
    script: str = ""
    """Its id. By default, the next one that is to be marked `after` the one with that id."""
    after: str = ""


class ReadHandedIn(HeavyRequest[bytes]):
    """A piece of one file of a hand-in. It is empty at the file's end."""

    hand_in: str
    path: str
    start: int


class ListMarkedTasks(Request[list[MarkedTask]]):
    """The tasks that are marked by hand, in the rounds that have begun, with their entrants."""


@dataclass(frozen=True)
class GivenMark:
    round: str
    task: str
    script: str
    part: str
    score: str
    """The mark as it was typed, or `withdrawn`, or `absent`."""
    comment: str | None = None
    """None keeps the comment that the mark has."""
    seen: str | None = None
    """The version of the mark that the juror saw. A preview needs none."""


class GiveMarks(Signed[list[MarkChange]]):
    """Give all of these marks, or none. The reply has a change for each, in their order."""

    marks: list[GivenMark]
    is_a_preview: bool = False
    blind: bool = False
    sheet: str | None = None


class OpenCase(Request[Case | None]):
    """All that is known of one entrant's work on one task. None if it is still as at `since`."""

    seat: str
    task: str
    round: str = ""
    since: str = ""


class GetOwnResults(Request[OwnResults]):
    """What a seat's contestant may know of their results. The gate must have checked the phase."""

    seat: str
    round: str


class MakeAppeal(Request[None]):
    seat: str
    round: str
    task: str
    text: str
    seen: int
    """How many appeals of that task the sender saw."""
    by: str | None = None
    """The juror who records the appeal. If there is none, the contestant sent it, and `seat` is
    their present seat.
    """


class AnswerAppeal(Request[None]):
    appeal: str
    outcome: str
    text: str
    by: str
    seen: str
    """The id of the answer that this one corrects. It is empty for the first."""
