"""Checking an order against what its sender knew. Pure.

Two of the staff often act on one mishap, and a reply can be lost. So an order comes with an id and
with the number of orders that its sender had seen. It is refused if either shows that the sender's
view is out of date.
"""

from collections.abc import Sequence

from olympiad.marshal.clock.model import orders, seat_orders
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.model.order_list import Summary, summaries
from olympiad.marshal.clock.model.requests import GiveOrder
from olympiad.marshal.errors import Outdated
from olympiad.marshal.hall.model.state import State

TWIN_SECONDS = 5 * 60
"""For this long, a second order of the same kind is taken to be a mistake."""


def _kinds(*classes: type[orders.TypedOrder]) -> frozenset[str]:
    return frozenset(each.kind for each in classes)


_EXTRA_TIME = _kinds(orders.Extend, orders.Shorten)
_STOP_AND_GO = _kinds(orders.Start, orders.Pause, orders.Blackout, orders.Resume, orders.End)
_SANCTIONS = _kinds(
    seat_orders.Suspend, seat_orders.ResumeSeat, seat_orders.Disqualify, seat_orders.Reinstate
)
_ADDING_UP = _EXTRA_TIME | _kinds(seat_orders.Reissue)
"""The kinds that have twice the effect when given twice. Any other is refused, or does nothing."""
_ENDING = _kinds(orders.End, orders.Prepare)
"""The kinds that put an end to each seat's own extra time."""
_BETWEEN_ROUNDS = _kinds(orders.Start, orders.Extend, orders.Review)
_MUST_KNOW = {
    **dict.fromkeys(_kinds(orders.Pause, orders.Resume), _STOP_AND_GO),
    **dict.fromkeys(_EXTRA_TIME | _kinds(orders.End), _STOP_AND_GO | _EXTRA_TIME),
    **dict.fromkeys(_kinds(orders.Prepare, orders.Review), _BETWEEN_ROUNDS),
    **dict.fromkeys(_SANCTIONS, _SANCTIONS),
    orders.Start.kind: _STOP_AND_GO,
    seat_orders.Reissue.kind: _kinds(seat_orders.Reissue, orders.ResetHomes),
    seat_orders.Move.kind: _kinds(seat_orders.Move),
}
"""By kind of order, the kinds that its sender must have seen, if they concern the same people."""
_CHOSEN = "kind", "by", "seat", "desk", "ip", "stop_clock", "discard_time"
_CHOSEN_OR_FILLED_IN = "round", "seconds"


def require_up_to_date(request: GiveOrder, state: State, now: float) -> None:
    """Refuse a new order whose sender has missed something that bears on it."""
    given = request.order.stored()
    if request.seen is not None and (missed := unseen(given, state, request.seen)):
        raise _outdated("unseen", "another order came in meanwhile", missed, state)
    if not request.again and (earlier := twins(given, state, now)):
        raise _outdated("twin", "an order like this was given just now", earlier, state)
    if not request.may_reopen and reopens(given, state, now):
        raise Outdated("reopens", "the round has ended meanwhile, so this would open it again")


def require_same(given: Order, state: State) -> None:
    """Refuse an order whose id has taken effect with other values."""
    stands = next(each for each in state.orders if each.get("id") == given["id"])
    named = (name for name in _CHOSEN_OR_FILLED_IN if given.get(name) not in (None, ""))
    is_same = all(given.get(name) == stands.get(name) for name in (*_CHOSEN, *named))
    reason = (stands.get("reason") or "").partition(" (although ")[0]
    if not is_same or reason != (given.get("reason") or "").partition(" (although ")[0]:
        raise _outdated("differs", "it has already been given, with other values", [stands], state)


def unseen(given: Order, state: State, seen: int) -> list[Order]:
    """The orders after the first `seen` that bear on this one."""
    kinds = _MUST_KNOW.get(given["kind"], frozenset())
    whom, hits_every_seat = (None, given.get("seat")), given["kind"] in _ENDING
    later = (each for each in state.orders[seen:] if each["kind"] in kinds)
    # A desk login's new password has a home and no seat, and concerns no contestant.
    return [it for it in later if hits_every_seat or (it.get("seat") or it.get("home")) in whom]


def twins(given: Order, state: State, now: float) -> list[Order]:
    """The recent orders that this one would double."""
    if given["kind"] not in _ADDING_UP:
        return []
    return [
        each
        for each in state.orders
        if (each["kind"], each.get("seat")) == (given["kind"], given.get("seat"))
        and each["at"] > now - TWIN_SECONDS
    ]


def reopens(given: Order, state: State, now: float) -> bool:
    """Whether this is an extension for everyone, of a round whose own time is up."""
    return orders.Extend.matches(given) and not given.get("seat") and state.planned.has_ended(now)


def shown(found: Sequence[Order], state: State) -> list[Summary]:
    """The summaries of the orders in `found`, as the staff are shown them."""
    ids = {each.get("id") for each in found}
    return [each for each in summaries(state.orders) if each["id"] in ids]


def _outdated(word: str, why: str, found: Sequence[Order], state: State) -> Outdated:
    return Outdated(word, why, orders=shown(found, state), seen=len(state.orders))
