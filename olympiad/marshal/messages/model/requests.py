"""What the staff's commands and the desk ask about messages. Any gate answers.

Each can be sent again, to any gate, and its reply says what stands.
"""

import uuid
from dataclasses import field

from olympiad.marshal.api.model.request import GateRequest
from olympiad.marshal.messages.model.announcements import StaffAnnouncement
from olympiad.marshal.messages.model.tickets import StaffTicket


class ListTickets(GateRequest[list[StaffTicket]]):
    """The questions and calls that wait for an answer, the oldest first."""

    answered_too: bool


class ReadTicket(GateRequest[StaffTicket]):
    ticket: str


class ListAnnouncements(GateRequest[list[StaffAnnouncement]]):
    """The announcements, withdrawn or not, the oldest first."""


class Announce(GateRequest[StaffAnnouncement]):
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    text: str
    seat: str | None
    """The seat that it is for, or None for all seats and the wall."""
    by: str
    seen: int | None = None
    """The number of the last announcement that the sender had seen."""
    versions: dict[str, str] = field(default_factory=dict)
    """The same text in other languages, by their codes."""


class WithdrawAnnouncement(GateRequest[StaffAnnouncement]):
    announcement: str
    """Its number or its id."""
    by: str


class ClaimTicket(GateRequest[StaffTicket]):
    ticket: str
    by: str
    instead_of: str | None = None
    """The member of staff who held the ticket when the sender last saw it."""


class AnswerTicket(GateRequest[StaffTicket]):
    ticket: str
    text: str
    to_all: bool
    by: str
    seen: int = 0
    """How many answers the sender had seen. This one corrects them."""
