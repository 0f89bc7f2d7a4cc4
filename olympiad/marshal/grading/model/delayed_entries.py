"""The journal's entries on a hand-in that could not be answered at once."""

from typing import Any

from olympiad.marshal.journal.model.entries import AboutSeat
from olympiad.marshal.journal.model.typed_entry import TypedEntry, kinds_among


class AboutPress(AboutSeat):
    """Its `at` is when the contestant pressed the button."""

    task: str
    hand_in: str
    """The id that the hand-in has if it is taken."""

    def entry(self, at: float) -> dict[str, Any]:
        """The stored form, with an id that makes the journal take it once."""
        return self.stored() | {"id": f"{self.hand_in}-{self.kind.split()[-1]}", "at": at}


class HandInDelayed(AboutPress):
    kind = "hand-in delayed"
    sentence = "{task}: handed in while the steward did not answer"
    saved: float
    """When the seat's tabs had saved. Nothing that was written later is taken."""
    staged: dict[str, Any] | None = None
    """If the seat has put a copy aside: `at` what time, and by which `submit` patterns."""


class HandInDeclined(AboutPress):
    kind = "hand-in declined"
    sentence = "{task}: not taken, and no attempt used ({why}: {what})"
    why: str
    """The key of its words in gate/languages."""
    what: str


KINDS = kinds_among(globals().values(), TypedEntry)
