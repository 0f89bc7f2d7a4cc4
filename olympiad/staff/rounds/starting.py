"""What must happen before a round starts: the reset of the homes, and the steward's noting of its
start time.
"""

import asyncio
import time
from dataclasses import dataclass, replace

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.order_checks import round_to_start
from olympiad.marshal.clock.model.start_by_hand import StartByHand
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.model.requests import ClearHomes
from olympiad.staff.rounds.warnings import unknown_starts

_NOTICE_SECONDS = 10
"""How long the steward may take to see that the seats are up, and so to accept a
scheduled start.
"""


@dataclass(frozen=True)
class Prospect:
    """What `round start` would do."""

    order: StartByHand
    """The order to give, with the round's name filled in."""
    needs_reset: bool
    is_listed: bool
    """Whether the round is in the stack file, so that its slips could be printed beforehand."""


async def prospect(access: Access, order: StartByHand) -> Prospect:
    state, now = await marshal.clock_of(access)
    clock = (state := state.at(now)).planned
    try:
        round = round_to_start(order.stored(), state, now)
    except Refused as refusal:
        raise OlympiadError(f"{refusal}\nThe order did not take effect.") from None
    is_listed = any(each.name == round.name for each in clock.rounds)
    return Prospect(replace(order, round=round.name), clock.needs_reset(round), is_listed)


async def reset_homes(access: Access, reason: str, *, discard: bool) -> None:
    try:
        await marshal.ask(access, ClearHomes(discard=discard, **marshal.signed(reason)))
    except ClusterAway as error:
        doubt = "A reset that has begun goes on by itself; `olympiad round status` shows it."
        raise OlympiadError(f"{error}\n{doubt}") from None


async def settled_clock(access: Access, *, patient: bool) -> tuple[State, float]:
    """The clock after a deployment, when the steward has had a moment to take in its starts."""
    until = time.monotonic() + _NOTICE_SECONDS * patient
    while True:
        state, now = await marshal.clock_of(access)
        pending = any(now < (each.start or 0) for each in unknown_starts(state))
        if not pending or time.monotonic() >= until:
            return state, now
        await asyncio.sleep(0.5)
