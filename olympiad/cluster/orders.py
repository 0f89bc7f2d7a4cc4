"""Giving an order, and knowing afterwards whether it took effect."""

import asyncio
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.api.model.request import NoAnswer, Server
from olympiad.marshal.clock.model.giving import CUT_SECONDS, NotCut, attempt
from olympiad.marshal.clock.model.order_list import Summary
from olympiad.marshal.clock.model.orders import TypedOrder
from olympiad.marshal.clock.model.requests import AwaitCuts, GiveOrder, NotYet, Obeyed
from olympiad.marshal.clock.model.schedule import SEAT_WAIT_SECONDS
from olympiad.marshal.errors import Outdated, Refused
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.hall.model.state import RECORD, WITHDRAWN, State
from olympiad.prose import in_order, listed

Tell = Callable[[str], None]

BRIEF_SECONDS, LAST_GATE_SECONDS, HASTY_CUT_SECONDS = 5, 45, 30
POLL_SECONDS = 1.0
_REGARDLESS = "--no-wait goes on regardless"


class Overtaken(OlympiadError):
    """The order did not take effect, since the hall is no longer as its sender saw it."""

    def __init__(self, refusal: Outdated) -> None:
        super().__init__(str(refusal))
        self.orders: list[Summary] = refusal.facts.get("orders", [])
        """The orders that the sender did not know of."""


@dataclass(frozen=True)
class Sight:
    """What a command knew of the hall when its user decided. `GiveOrder` explains the fields."""

    seen: int | None = None
    may_reopen: bool = True


ANY_STATE = Sight()


async def give_order(
    access: Access,
    order: TypedOrder,
    *,
    wait: bool = True,
    tell: Tell = lambda _: None,
    sight: Sight = ANY_STATE,
) -> tuple[State, float]:
    """The state after an order, and the cluster's time. An error says whether it took effect.

    An order that opens seats is held back until their last deadline is cut. With `wait` it is also
    held back until they are ready, so that none of its time runs on a seat that nobody can use.
    """
    signed = replace(order, **marshal.signed(order.reason or ""))
    courier = _Courier(
        access, GiveOrder(order=signed, id=uuid.uuid4().hex, wait=wait, **vars(sight))
    )
    outdated = None
    try:
        outcome = await courier.deliver(tell)
        return outcome.state, outcome.now
    except NotCut as error:
        failure = f"{error}; {_REGARDLESS}"
    except (OlympiadError, Refused, NoAnswer) as error:
        failure, outdated = str(error), error if isinstance(error, Outdated) else None
    except asyncio.CancelledError:
        failure = "interrupted"
    try:
        if courier.in_doubt and (obeyed := await courier.withdraw()):
            return obeyed
    except OlympiadError as error:
        doubt = "The order may have taken effect. See `olympiad round status` before you repeat it."
        raise OlympiadError(f"{error}\n{doubt}") from None
    if outdated:
        raise Overtaken(outdated)
    raise OlympiadError(f"{marshal.as_shown(failure)}\nThe order did not take effect.")


@dataclass
class _Courier:
    """Delivers one order to a gate, since gates work without the share.

    The order's id ensures that it takes effect only once, however often it is sent.
    """

    access: Access
    request: GiveOrder
    in_doubt: bool = False
    """Whether a gate was asked and did not answer, so that it may have added the order."""

    async def deliver(self, tell: Tell) -> Obeyed:
        patience, said = time.monotonic() + SEAT_WAIT_SECONDS, ""
        while True:
            outcome = await attempt(self.request, self._ask_a_gate, self._ask_the_steward, tell)
            if isinstance(outcome, Obeyed):
                return outcome
            if late := listed(in_order(outcome.seats)):
                if time.monotonic() > patience:
                    why = f"`olympiad status` says why, and {_REGARDLESS}"
                    raise OlympiadError(f"{late} did not come back; {why}")
                if late != said:
                    tell(f"Waiting for {(said := late)}. The clock does not run yet.")
            await asyncio.sleep(POLL_SECONDS)

    async def withdraw(self) -> tuple[State, float] | None:
        """Make sure that no gate adds the order later.

        If a gate has added it already, return the state and the cluster's time. Otherwise return
        None.
        """
        patch = {"metadata": {"annotations": {WITHDRAWN + self.request.id: ""}}}
        await self.access.patch(f"{CONFIG_MAPS}/{RECORD}", patch)
        state, now = await marshal.clock_of(self.access)
        return (state, now) if state.has(self.request.id) else None

    async def _ask_a_gate(self, request: GiveOrder) -> Obeyed | NotYet:
        """Send the order to up to three gates in turn, until one answers.

        A gate that fails is passed over, since its worker may have just died.
        """
        gates, failure = (await marshal.serving_pods(self.access, Server.GATE))[:3], ""
        for gate in gates:
            before, self.in_doubt = self.in_doubt, True
            seconds = LAST_GATE_SECONDS if gate == gates[-1] else BRIEF_SECONDS
            try:
                outcome = await marshal.client(self.access, gate).ask(request, seconds)
            except (NoAnswer, OlympiadError) as error:
                failure = str(error)
                continue
            except Refused:
                self.in_doubt = before
                raise
            self.in_doubt = before
            return outcome
        raise NoAnswer(f"no gate answered: {failure}")

    async def _ask_the_steward(self, request: AwaitCuts) -> None:
        seconds = CUT_SECONDS if self.request.wait else HASTY_CUT_SECONDS
        try:
            await marshal.ask(self.access, request, seconds)
        except OlympiadError as error:
            raise NoAnswer(str(error)) from None
