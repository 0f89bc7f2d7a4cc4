"""Ending a session on every gate, so that a copy of its cookie is of no use either."""

import asyncio
import time
from collections import deque

from olympiad.marshal import kube
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.model.seat_orders import LogOut
from olympiad.marshal.hall import record
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.state import State

MOST_OF_A_SEAT = 10
"""The most log-outs that are recorded for one seat between resets: the record holds only 1 MiB."""
_WAIT_SECONDS = 2


class LogOuts:
    def __init__(self, view: View) -> None:
        self._view, self._waiting = view, deque[LogOut]()
        kube.keep_doing(self._record, pause=0.05)

    async def give(self, order: LogOut) -> None:
        """Record a log-out, and wait a moment for it to take effect.

        A thread repeats it until the API server has taken it.
        """
        if order not in self._waiting:
            self._waiting.append(order)
        heard, until = self._view.state, time.time() + _WAIT_SECONDS
        while (order in self._waiting or self._view.state is heard) and time.time() < until:
            await asyncio.sleep(0.02)

    def _record(self) -> None:
        def unless_too_many(state: State, _: float) -> Order | None:
            clock, order = state.recorded, self._waiting[0]
            so_far = len(clock.logouts.get(order.home, ())) if order.seat else 0
            is_wanted = so_far < MOST_OF_A_SEAT * (clock.resets + 1)
            # Contestants must not fill the record, which would block the staff's orders.
            return order.stored() if is_wanted and not (order.seat and state.is_crowded) else None

        while self._waiting:
            record.give(unless_too_many)
            self._waiting.popleft()
