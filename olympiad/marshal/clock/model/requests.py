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
    """The seats that the order would open, and whose pods are not ready yet."""
    is_uncut: bool = False
    """Whether the order would reopen a seat whose last deadline may not have been cut yet."""


class GiveOrder(GateRequest[Obeyed | NotYet]):
    order: TypedOrder
    id: str
    """An order that is given again with the same id is not obeyed twice."""
    seen: int | None = None
    """How many orders the sender had seen. With None, the order is given whatever they missed."""
    again: bool = True
    """Whether the sender means it even if an order like it was given minutes ago."""
    may_reopen: bool = True
    """Whether the sender means an extension for everyone even if the round has ended."""
    wait: bool = False
    """Whether an order that opens seats is held back until they are there to use the time."""
    cut_as_of: float = inf
    """All deadlines up to this time have been cut. A seat with a later one is not reopened."""


class AwaitCuts(Request[None]):
    """Wait until a seat's work is cut, so that it may be reopened after its deadline.

    If `seat` is None, wait for the whole hall.
    """

    seat: str | None = None


class ReadOwedTime(Request[dict[str, int]]):
    """By seat, the seconds of extra time that are proposed and have not been given."""

    round: str
