"""The journal's entries on marks and appeals. Only the steward writes them."""

from olympiad.marshal.journal.model.entries import AboutSeat
from olympiad.marshal.journal.model.typed_entry import StaffAction, TypedEntry, kinds_among


class Marked(AboutSeat, StaffAction):
    kind = "mark"
    sentence = "The jury's mark for {task}: {score}"
    round: str
    task: str
    score: float | str
    """A number, `withdrawn`, or `absent` for someone who wrote no paper."""
    part: str | None = None
    hand_in: str | None = None
    """The id of the hand-in that was marked. Work on paper has none."""
    comment: str | None = None
    """A comment for the contestant, who never sees the `reason`."""
    blind: bool | None = None
    """Whether the juror was not shown whose work it is."""
    sheet: str | None = None
    """The name of the file that it came from, if it was not given on the desk."""


class Appealed(AboutSeat):
    kind = "appeal"
    sentence = "Appealed in {task}: {text}"
    round: str
    task: str
    text: str
    by: str | None = None
    """The juror who wrote it down, if the contestant did not send it themselves."""


class AppealAnswered(AboutSeat, StaffAction):
    """A later answer to the same appeal corrects an earlier one."""

    kind = "appeal answer"
    sentence = "The appeal in {task} was {outcome}: {text}"
    round: str
    task: str
    appeal: str
    """The id of the appeal's own entry."""
    outcome: str
    """`upheld` or `rejected`."""
    text: str


KINDS = kinds_among(globals().values(), TypedEntry)
