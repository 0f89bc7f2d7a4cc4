"""Who is there, by seat: what the gates have seen of its browser, and what the staff have done."""

import asyncio
from contextlib import suppress
from math import inf
from typing import TypedDict

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.floor import Attendance, GetAttendance
from olympiad.marshal.hall.model.state import State

_PATIENCE_SECONDS = 5


async def attendance(access: Access) -> dict[str, Attendance] | None:
    """The attendance by seat, or None if the steward does not answer."""
    with suppress(OlympiadError, TimeoutError):
        return await asyncio.wait_for(marshal.ask(access, GetAttendance()), _PATIENCE_SECONDS)
    return None


class SeatClock(TypedDict):
    deadline: float | None
    """None while the clock stands, in a pause or a suspension."""
    left: float
    stopped: bool
    """Whether a suspension has stopped it."""


def seat_clocks(state: State, now: float) -> dict[str, SeatClock]:
    """The clock of each seat that the current round applies to."""
    if not (started := state.clock(now).current):
        return {}

    def of(home: str) -> SeatClock:
        deadline, stopped = started.deadline(home), home in started.stopped
        ends = None if stopped or deadline == inf else deadline
        return SeatClock(deadline=ends, left=started.left(now, home), stopped=stopped)

    return {seat: of(place.home) for seat, place in state.spec.timed.items()}


def remarks(state: State, present: dict[str, Attendance] | None) -> dict[str, str]:
    """A remark for each seat whose person is suspended, has moved, or uses two browsers at once."""
    clock, found = state.recorded, dict[str, str]()
    for seat, place in state.spec.places.items():
        said = []
        if sanction := clock.sanctions.get(place.home):
            said.append(str(sanction.phase))
        if location := clock.locations.get(place.home):
            said.append(f"moved to {location.name}")
        if present and seat in present and (addresses := present[seat].browsers):
            said.append(f"in {len(addresses)} browsers at once, from {', '.join(addresses)}")
        if present and seat in present and (what := present[seat].exposed):
            said.append(f"switch its old worker off before you plug it in: it can write to {what}")
        found |= {seat: "; ".join(said)} if said else {}
    return found
