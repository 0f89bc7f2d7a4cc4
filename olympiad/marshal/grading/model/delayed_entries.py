"""The journal's entries on a hand-in that could not be answered at once."""

from typing import Any, TypedDict

from olympiad.marshal.journal.model.entries import AboutSeat
from olympiad.marshal.journal.model.typed_entry import TypedEntry, kinds_among


class Staged(TypedDict):
    """A seat has put a copy of a hand-in's files aside, `at` that time and by those patterns."""

    at: float
    submit: list[str]


class AboutPress(AboutSeat):
    """An entry about one press of the hand-in button. Its `at` is the time of the press."""

    task: str
    hand_in: str
    """The id that the hand-in has if it is taken."""

    @classmethod
    def id_for(cls, hand_in: str) -> str:
        """The id of that hand-in's entry of this kind, by which the journal takes it only once."""
        return f"{hand_in}-{cls.kind.split()[-1]}"

    def entry(self, at: float) -> dict[str, Any]:
        return self.stored() | {"id": self.id_for(self.hand_in), "at": at}


class HandInDelayed(AboutPress):
    kind = "hand-in delayed"
    sentence = "{task}: handed in while the steward did not answer"
    saved: float
    """When the seat's tabs had saved. Nothing that was written later is taken."""
    staged: Staged | None = None


class HandInDeclined(AboutPress):
    kind = "hand-in declined"
    sentence = "{task}: not taken, and no attempt used ({why}: {what})"
    why: str
    """The key of its words in web/languages."""
    what: str


KINDS = kinds_among(globals().values(), TypedEntry)
