"""The requests about the clock."""

from dataclasses import dataclass, field
from math import inf

from olympiad.marshal.api.model.request import GateRequest, Request
from olympiad.marshal.clock.model.typed_order import TypedOrder
from olympiad.marshal.hall.model.state import State


@dataclass(frozen=True)
class Obeyed:
    state: State
    """The hall's state with the order in it."""
    now: float
    """The cluster's time."""


@dataclass(frozen=True)
class NotYet:
    """It is too early for the order, and nothing has changed. It can be given again."""

    as_of: float
    seats: list[str] = field(default_factory=list)
    """The seats that it would open, and that are not back."""
    is_uncut: bool = False
    """Whether it would open a seat whose work at its last deadline may not be cut."""


class GiveOrder(GateRequest[Obeyed | NotYet]):
    order: TypedOrder
    id: str
    """An order that is given again with the same id is not obeyed twice."""
    seen: int | None = None
    """How many of the record's orders the sender had seen. None if it acts whatever they are."""
    again: bool = True
    """Whether the sender means it even if an order like it was given minutes ago."""
    may_reopen: bool = True
    """Whether the sender means an extension for everyone even if the round has ended."""
    wait: bool = False
    """Whether an order that opens seats is held back until they are there to use the time."""
    cut_as_of: float = inf
    """No seat is opened again whose last deadline is later than this."""


class AwaitCuts(Request[None]):
    """It is answered when that seat, or with None the hall, may be opened after its deadline."""

    seat: str | None = None


class ReadOwedTime(Request[dict[str, int]]):
    """By seat, the seconds of extra time that are proposed and have not been given."""

    round: str
