"""The orders as the staff are shown them: who gave each, and the extra time in all. Pure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NotRequired, TypedDict, cast

from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.model.orders import Extend, Shorten, Start
from olympiad.marshal.clock.model.seat_orders import LogOut

_SIGNS = {Extend.kind: 1, Shorten.kind: -1}


class Summary(TypedDict):
    id: str
    kind: str
    at: float
    by: NotRequired[str]
    reason: NotRequired[str]
    seat: NotRequired[str]
    round: NotRequired[str]
    seconds: NotRequired[float]
    location: NotRequired[str]
    stop_clock: NotRequired[bool]
    since: NotRequired[float]
    receipt: NotRequired[str]
    total: NotRequired[float]
    """For an order that gives or takes back time: the running total of extra seconds that this
    seat, or everyone, has been given in the round.
    """


def summaries(orders: Iterable[Order]) -> Iterator[Summary]:
    """Summarise the orders about rounds and seats, the earliest first.

    Log-outs and orders about desk logins are left out.
    """
    totals = Counter[str | None]()
    for order in orders:
        if LogOut.matches(order) or (order.get("home") and not order.get("seat")):
            continue
        known = {**order, "location": order.get("desk")}
        shown = {name: known[name] for name in Summary.__annotations__ if known.get(name)}
        if Start.matches(order):
            totals.clear()
        elif sign := _SIGNS.get(order["kind"]):
            totals[order.get("home")] += sign * order["seconds"]
            shown["total"] = totals[order.get("home")]
        if "seconds" in order:  # A review of no length ends the review.
            shown["seconds"] = order["seconds"]
        yield cast(Summary, {"id": "", **shown})


def latest(orders: Sequence[Order], most: int) -> list[Summary]:
    """Summaries of the latest `most` orders, the newest first."""
    return list(summaries(orders))[: -most - 1 : -1]


def summary_of(id: str, orders: Sequence[Order]) -> Summary:
    return next(each for each in summaries(orders) if each["id"] == id)
