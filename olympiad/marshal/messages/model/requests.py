"""What the staff's commands and the desk ask about messages. Any gate answers."""

import uuid
from dataclasses import field
from typing import NamedTuple

from olympiad.marshal.api.model.request import GateRequest, Reply
from olympiad.marshal.messages.model.board import StaffTicket


class ListTickets(GateRequest[list[StaffTicket]]):
    """The questions and calls that wait for an answer, the oldest first."""

    answered_too: bool


class _Message(GateRequest[Reply]):
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """A request that is sent to a second gate keeps its id, and so is posted only once."""
    text: str
    by: str


class Announce(_Message[None]):
    seat: str | None
    """None for all seats and the wall."""


class Answered(NamedTuple):
    ticket: str
    seat: str | None
    """None if the answer went to all seats."""


class AnswerTicket(_Message[Answered]):
    ticket: str
    to_all: bool
