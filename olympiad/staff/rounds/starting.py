"""What must happen before a round starts: the reset of the homes, and the steward's noting of its
start time.
"""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.cluster.orders import Sight
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.checklist import Checklist, Readiness, ReadReadiness
from olympiad.marshal.clock.model.order_checks import listed_round, round_to_start
from olympiad.marshal.clock.model.orders import Prepare
from olympiad.marshal.clock.model.start_by_hand import StartByHand
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.model.requests import ClearHomes
from olympiad.staff.rounds.warnings import unknown_starts

_BRIEF_SECONDS, _RESTART_SECONDS = 3, 120
_NOTICE_SECONDS = 10
"""How long the steward may take to see that the seats are up, and so to accept a
scheduled start.
"""


@dataclass(frozen=True)
class Prospect:
    """The round that `round prepare` or `round start` means, and the hall as they found it."""

    round: Round
    state: State

    @property
    def needs_reset(self) -> bool:
        return self.state.planned.needs_reset(self.round)

    @property
    def is_listed(self) -> bool:
        """Whether the round is in the stack file, so that its slips could be printed beforehand."""
        return any(each.name == self.round.name for each in self.state.spec.rounds)

    @property
    def sight(self) -> Sight:
        return Sight(seen=len(self.state.orders))


async def prospect(access: Access, order: Prepare | StartByHand) -> Prospect:
    """What the order would do. It is refused here if it can be, before any home is cleared."""
    state, now = await marshal.clock_of(access)
    state = state.at(now)
    try:
        if isinstance(order, StartByHand):
            return Prospect(round_to_start(order.stored(), state, now), state)
        round = listed_round(order.round, state)
        state.obey(Prepare(round=round.name).stored(), now)
        return Prospect(round, state)
    except Refused as refusal:
        raise OlympiadError(f"{refusal}\nThe order did not take effect.") from None


async def checklist(access: Access, round: Round, *, patient: bool = False) -> Checklist:
    """The checklist for a round. If `patient`, first wait a while for seats that are down."""
    until = time.monotonic() + _RESTART_SECONDS * patient
    while (readiness := await _readiness(access, round)) and readiness.down:
        if time.monotonic() >= until:
            break
        await asyncio.sleep(1)
    state, now = await marshal.clock_of(access)
    return Checklist.of(round, state.at(now), readiness)


async def _readiness(access: Access, round: Round) -> Readiness | None:
    with suppress(OlympiadError):
        return await marshal.ask(access, ReadReadiness(round=round.name), _BRIEF_SECONDS)
    return None


async def reset_homes(
    access: Access, reason: str, *, discard: bool, seen: int | None = None
) -> None:
    """Have the steward reset the homes.

    `seen` is the number of resets that the caller knew of. If there has been another since, nothing
    is done.
    """
    try:
        await marshal.ask(
            access, ClearHomes(discard=discard, resets=seen, **marshal.signed(reason))
        )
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
