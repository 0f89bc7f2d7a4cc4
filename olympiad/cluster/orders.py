"""Giving an order, and knowing afterwards whether it took effect."""

import asyncio
import json
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.model.order_checks import awaited
from olympiad.marshal.clock.model.schedule import SEAT_WAIT_SECONDS
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model import seat_pods
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, SEAT_PODS
from olympiad.marshal.hall.model.state import RECORD, WITHDRAWN, State
from olympiad.names import GATE
from olympiad.prose import in_order, listed

Tell = Callable[[str], None]
Outcome = tuple[State, float]
"""The state after an order, and the cluster's time."""

BRIEF_SECONDS, LAST_GATE_SECONDS = 5, 45
CUT_SECONDS, HASTY_CUT_SECONDS = 15 * 60, 30
POLL_SECONDS = 1.0
_SILENT_FAILURES = {TimeoutError: "no gate answered", asyncio.CancelledError: "interrupted"}


@dataclass
class Courier:
    """Takes one order to a gate, for those need no share. Its id makes it count once."""

    access: Access
    order: Order
    in_doubt: bool = False
    """A gate was asked and did not say, so it may have added the order, or may yet."""

    async def send(self, **conditions: object) -> Outcome | None:
        """Give the order to a gate. None if it is too early."""
        *others, last = (await marshal.ready_pods(self.access, GATE))[:3]
        for gate in others:
            try:
                return await self._ask(gate, conditions, BRIEF_SECONDS)
            except marshal.Refusal:
                raise
            except (OlympiadError, TimeoutError):
                continue  # Its worker, or the server that it asked, may have just died.
        return await self._ask(last, conditions, LAST_GATE_SECONDS)

    async def _ask(self, gate: str, conditions: Order, seconds: float) -> Outcome | None:
        before, self.in_doubt = self.in_doubt, True
        try:
            asking = marshal.run(self.access, gate, "order", {**self.order, **conditions})
            told = await asyncio.wait_for(asking, seconds)
        except marshal.Refusal:
            self.in_doubt = before
            raise
        if "not_yet" in told:
            self.in_doubt = before
            return None
        return State.from_data(told | {RECORD: json.dumps(told["orders"])}), told["now"]

    async def withdraw(self) -> Outcome | None:
        """Withdraw the order, so that no gate can add it, however slow.

        None if that was in time.
        """
        patch = {"metadata": {"annotations": {WITHDRAWN + self.order["id"]: ""}}}
        await self.access.patch(f"{CONFIG_MAPS}/{RECORD}", patch)
        state, now = await marshal.clock_of(self.access)
        return (state, now) if state.has(self.order["id"]) else None


async def place(access: Access, details: Order, *, wait: bool, tell: Tell) -> Outcome:
    """An order that opens seats is held back until their last deadline is cut and, with `wait`,
    until they are back, so that none of its time runs on a seat that nobody can use."""
    courier = Courier(access, order := {"id": uuid.uuid4().hex, **details})
    cut_as_of, patience = 0.0, time.monotonic() + SEAT_WAIT_SECONDS
    try:
        while not (outcome := await courier.send(wait=wait, cut_as_of=cut_as_of)):
            if wait:
                await _await_seats(access, order, patience, tell)
            cut_as_of = await _await_cuts(access, order.get("seat"), wait, tell)
        return outcome
    except (OlympiadError, Refused, TimeoutError, asyncio.CancelledError) as error:
        failure = _SILENT_FAILURES.get(type(error), str(error))
    try:
        if courier.in_doubt and (outcome := await courier.withdraw()):
            return outcome
    except OlympiadError as error:
        doubt = "The order may have taken effect. See `olympiad round status` before you repeat it."
        raise OlympiadError(f"{error}\n{doubt}") from None
    raise OlympiadError(f"{failure}\nThe order did not take effect.")


async def _await_seats(access: Access, order: Order, patience: float, tell: Tell) -> None:
    said = None
    while True:
        state, now = await marshal.clock_of(access)
        pods = seat_pods.by_name(await access.read(SEAT_PODS))
        if not (late := listed(in_order(awaited(order, state.at(now), pods, now)))):
            return
        if time.monotonic() > patience:
            why = "`olympiad status` says why, and --no-wait goes on regardless"
            raise OlympiadError(f"{late} did not come back; {why}")
        if late != said:
            tell(f"Waiting for {(said := late)}. The clock does not run yet.")
        await asyncio.sleep(POLL_SECONDS)


async def _await_cuts(access: Access, seat: str | None, wait: bool, tell: Tell) -> float:
    """The time up to which no deadline holds the order back any longer."""
    state, now = await marshal.clock_of(access)
    try:
        if state.clock(now).current:
            cutting = marshal.ask_steward(access, "await_cuts", seat=seat)
            await asyncio.wait_for(cutting, CUT_SECONDS if wait else HASTY_CUT_SECONDS)
        return now
    except (OlympiadError, TimeoutError) as error:
        trouble = f"the work at the last deadline is not frozen: {str(error) or 'no answer'}"
    if wait:
        raise OlympiadError(f"{trouble}; --no-wait goes on regardless")
    tell(f"Going on, although {trouble}.")
    return inf
