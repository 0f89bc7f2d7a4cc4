"""One attempt to give an order. The command line and the desk repeat it while it is too early."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from math import inf

from olympiad.marshal.api.model.request import NoAnswer
from olympiad.marshal.clock.model.requests import AwaitCuts, GiveOrder, NotYet, Obeyed
from olympiad.marshal.errors import Refused

CUT_SECONDS = 15 * 60
"""How long an order waits for the steward to cut the homes, which freezes their work."""


async def attempt(
    request: GiveOrder,
    ask_gate: Callable[[GiveOrder], Awaitable[Obeyed | NotYet]],
    ask_steward: Callable[[AwaitCuts], Awaitable[None]],
    tell: Callable[[str], None] = lambda _: None,
) -> Obeyed | NotYet:
    """An order that opens seats again is given only once their last deadline has been cut.

    If the steward cannot do that, the order is refused, unless the staff have said not to wait.
    """
    outcome = await ask_gate(replace(request, cut_as_of=0))
    if isinstance(outcome, Obeyed) or outcome.seats or not outcome.is_uncut:
        return outcome
    try:
        await ask_steward(AwaitCuts(seat=request.order.stored().get("seat")))
    except (NoAnswer, Refused) as error:
        trouble = f"the work at the last deadline is not frozen: {error}"
        if request.wait:
            raise NotCut(trouble) from None
        tell(f"Going on, although {trouble}.")
        return await ask_gate(replace(request, cut_as_of=inf))
    return await ask_gate(replace(request, cut_as_of=outcome.as_of))


class NotCut(Refused):
    """The order was not given, since the steward could not cut the seats' last deadline."""
