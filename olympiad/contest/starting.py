"""What comes before a round: its reset, and the hall's knowing of its time."""

import asyncio
import time
from dataclasses import dataclass

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.contest.warnings import carried_over, unknown_starts
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.model.clock import Clock
from olympiad.marshal.model.order_checks import round_to_start
from olympiad.marshal.model.run import Refused
from olympiad.marshal.model.state import State
from olympiad.prose import listed

_NOTICE_SECONDS = 10
"""For the steward to see that the seats are up."""


@dataclass(frozen=True)
class Prospect:
    """What `round start` would do."""

    round: str
    needs_reset: bool
    warnings: tuple[str, ...]


async def prospect(access: Access, name: str | None, seconds: float | None) -> Prospect:
    state, now = await marshal.clock_of(access)
    clock = (state := state.at(now)).planned
    try:
        round = round_to_start({"round": name, "seconds": seconds}, state, now)
    except Refused as refusal:
        raise OlympiadError(f"{refusal}\nThe order did not take effect.") from None
    carried = carried_over(clock, round)
    return Prospect(round.name, clock.needs_reset(round), (carried,) if carried else ())


async def reset_homes(access: Access, reason: str, *, discard: bool) -> None:
    try:
        await marshal.ask_steward(access, "reset", None, discard=discard, **marshal.signed(reason))
    except ClusterAway as error:
        doubt = "A reset that has begun goes on by itself; `olympiad round status` shows it."
        raise OlympiadError(f"{error}\n{doubt}") from None


def resets_before(clock: Clock, name: str) -> int:
    """How many are still to come before that round, if the rounds are run in their order."""
    if clock.run and clock.run.name == name:
        return 0
    ahead = clock.rounds[clock.rounds.index(clock.next) :] if clock.next else ()
    if name not in (names := [each.name for each in ahead]):
        raise BadInput(f"--round: the rounds still to come are {listed(names) or 'none'}")
    first, *later = ahead[: names.index(name) + 1]
    return clock.needs_reset(first) + sum(bool(each.reset) for each in later)


async def settled_clock(access: Access, *, patient: bool) -> tuple[State, float]:
    """The clock after a deployment, when the steward has had a moment to take in its starts."""
    until = time.monotonic() + _NOTICE_SECONDS * patient
    while True:
        state, now = await marshal.clock_of(access)
        pending = any(now < (each.start or 0) for each in unknown_starts(state))
        if not pending or time.monotonic() >= until:
            return state, now
        await asyncio.sleep(0.5)
