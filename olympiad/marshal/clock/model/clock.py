"""The round clock: a fold over the staff's orders. Pure.

Whoever has the same orders and schedule gets the same answer, so no process owns the time.
"""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

from olympiad.marshal.clock.model.clock_state import ClockState
from olympiad.marshal.clock.model.orders import ORDER_KINDS, THE_SCHEDULE, Start, read_order
from olympiad.marshal.clock.model.started_round import (
    LEAD_SECONDS,
    Phase,
)
from olympiad.marshal.hall.model.hall_spec import Allowance, Place, Round

Order = Mapping[str, Any]
"""An order as it is stored, with the time `at` which it was given. `orders.py` has the kinds."""
ORDERS = tuple(ORDER_KINDS)
"""The kinds of entry that are orders."""


class Clock(ClockState):
    """The clock, with the methods that apply orders to it."""

    @classmethod
    def of(
        cls,
        rounds: tuple[Round, ...],
        orders: Iterable[Order],
        allowances: Mapping[str, Allowance] | None = None,
    ) -> "Clock":
        return reduce(Clock.after, orders, cls(rounds, allowances=allowances or {}))

    def due(self, now: float) -> Order | None:
        """The order that starts the next scheduled round, if its time has come."""
        if not (each := self.scheduled) or (start := self.next_start) is None or start > now:
            return None
        order = start_order(each, start, lead=0, allowances=self.allowances)
        return order | {"id": f"scheduled-{each.name}", "by": THE_SCHEDULE}

    def at(self, now: float) -> "Clock":
        return self.after(order).at(now) if (order := self.due(now)) else self

    def obey(self, order: Order) -> "Clock":
        """The clock after a new order, which is checked more strictly than a recorded one."""
        read_order(order).check(self, order["at"])
        return self.after(order)

    def after(self, order: Order) -> "Clock":
        return read_order(order).apply(self, order["at"])


def start_order(
    round: Round,
    now: float,
    lead: float = LEAD_SECONDS,
    allowances: Mapping[str, Allowance] | None = None,
) -> dict[str, Any]:
    """The stored order that starts a round, `lead` seconds from now."""
    extra = {home: each.of(round.seconds) for home, each in (allowances or {}).items()}
    order = Start(
        round=round.name,
        seconds=round.seconds,
        start=now + lead,
        review=round.review,
        keeps_hold=round.start is None,
        allowances={home: seconds for home, seconds in extra.items() if seconds} or None,
    )
    return order.stored() | {"at": now}


def phase_of(place: Place, clock: Clock, now: float) -> Phase:
    return clock.phase(now, place.home) if place.timed else Phase.OPEN
