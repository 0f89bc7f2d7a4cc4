"""The journal's entries that decide which work of an entrant counts."""

from enum import StrEnum

from olympiad.marshal.journal.model.entries import AboutSeat
from olympiad.marshal.journal.model.typed_entry import StaffAction, TypedEntry, kinds_among


class Finding(StrEnum):
    """What the frozen home of someone who handed in nothing holds for a task."""

    WORK = "work"
    NOTHING = "nothing"
    ABSENT = "absent"
    """The home holds no work, and its entrant never logged in."""
    STARTER = "starter only"
    INCOMPLETE = "incomplete"
    TOO_LARGE = "too large"
    TOO_MANY = "too many files"
    ODD_NAME = "odd name"
    LOST = "lost"
    """The hall did not keep all of their files, so the jury must decide."""

    @property
    def is_work_not_taken(self) -> bool:
        return self not in (Finding.WORK, Finding.NOTHING, Finding.ABSENT, Finding.STARTER)


class HomeExamined(AboutSeat):
    kind = "frozen home"
    sentence = "{task}, in the frozen home: {found}"
    round: str
    task: str
    terms: str
    """The deadline and the task's rules on hand-ins. The home is examined again if they change."""
    found: str
    detail: str | None = None
    hand_in: str | None = None
    """The id of the hand-in that was made of it."""


class Counted(AboutSeat, StaffAction):
    kind = "count"
    sentence = "The jury chose what counts in {task}: {number}"
    round: str
    task: str
    number: int | str
    """A hand-in's number, or `withdrawn`."""
    hand_in: str | None = None


KINDS = kinds_among(globals().values(), TypedEntry)
