"""The staff's operations on the round clock."""

import re
import time
from dataclasses import dataclass, replace

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.cluster.orders import ANY_STATE, Sight, Tell, give_order
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.clock.model.orders import Prepare, Start, TypedOrder
from olympiad.marshal.clock.model.requests import ReadOwedTime
from olympiad.marshal.hall.model.state import State
from olympiad.staff.rounds.starting import Prospect, reset_homes
from olympiad.staff.rounds.warnings import clock_warnings

_BRIEF_SECONDS = 5
HOMES_ARE_CLEAR = (
    "The homes are clear, and the last round's slips no longer work. "
    "`olympiad slips` prints new ones."
)


@dataclass(frozen=True)
class Reading:
    """The clock at one moment of the cluster's time, with what the staff should know of it."""

    state: State
    now: float
    warnings: list[str]


async def obey(
    access: Access,
    order: TypedOrder,
    timezone: str,
    *,
    wait: bool = True,
    tell: Tell,
    sight: Sight = ANY_STATE,
) -> Reading:
    """Give an order. In mid-round, warnings about later rounds are left out."""
    state, now = await give_order(access, order, wait=wait, tell=tell, sight=sight)
    matter = isinstance(order, Start) or not state.clock(now).is_running(now)
    return Reading(state, now, list(clock_warnings(state, now, timezone)) if matter else [])


async def prepare(access: Access, ahead: Prospect, reason: str, *, tell: Tell) -> None:
    """Name the round as the next, and do the reset that it needs. A repeat changes nothing."""
    if ahead.state.planned.prepared != (name := ahead.round.name):
        await give_order(access, Prepare(round=name, reason=reason), sight=ahead.sight)
    await _reset_for(ahead, access, reason, tell)


async def start(
    access: Access, ahead: Prospect, order: Start, timezone: str, *, wait: bool, tell: Tell
) -> Reading:
    """Start the round that `starting.prospect` has found, after the reset that it needs."""
    await _reset_for(ahead, access, order.reason, tell)
    named = replace(order, round=ahead.round.name)
    return await obey(access, named, timezone, wait=wait, tell=tell, sight=ahead.sight)


async def _reset_for(ahead: Prospect, access: Access, reason: str | None, tell: Tell) -> None:
    if ahead.needs_reset:
        reason, resets = reason or f"before {ahead.round.name}", ahead.state.planned.resets
        await reset(access, reason, discard=False, tell=tell, seen=resets)
        tell(HOMES_ARE_CLEAR)


async def reset(
    access: Access, reason: str, *, discard: bool, tell: Tell, seen: int | None = None
) -> None:
    tell("Stopping the seats; archiving, verifying and clearing their homes")
    await reset_homes(access, reason, discard=discard, seen=seen)


async def status(access: Access, timezone: str) -> tuple[Reading, dict[str, int] | None]:
    """The clock, and the extra time that is proposed for each seat, if the steward answers."""
    (state, now), asked = await marshal.clock_of(access), time.monotonic()
    owed: dict[str, int] | None = {}
    if started := state.clock(now).current:
        try:
            owed = await marshal.ask(access, ReadOwedTime(round=started.name), _BRIEF_SECONDS)
        except OlympiadError:
            owed = None
    now += time.monotonic() - asked
    warnings = [*await marshal.release_warnings(access), *clock_warnings(state, now, timezone)]
    return Reading(state, now, warnings), owed


def check_name(name: str | None) -> None:
    if name and not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", name):
        raise BadInput("a round's name has lower-case letters, digits and hyphens")
