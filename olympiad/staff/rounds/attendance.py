"""Who is there, by seat: what the gates have seen of its browser, and what the staff have done."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.state import State

_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class Attendance:
    """Times are since the last reset, and None if there is none."""

    logged_in: float | None
    seen: float | None
    saved: float | None
    browsers: list[str]
    """Their addresses, if several are in use at once."""
    exposed: str | None = None
    """What the worker that it has moved from could still write to, if anything."""


async def attendance(access: Access) -> dict[str, Attendance] | None:
    """None if the steward does not answer."""
    with suppress(OlympiadError, TimeoutError):
        seats: dict[str, Any] = await asyncio.wait_for(
            marshal.ask_steward(access, "floor"), _PATIENCE_SECONDS
        )
        return {
            seat: Attendance(
                told["loggedIn"], told["seen"], told["saved"], told["browsers"], told.get("exposed")
            )
            for seat, told in seats.items()
        }
    return None


def remarks(state: State, present: dict[str, Attendance] | None) -> dict[str, str]:
    """By seat, what the staff should know of its person."""
    clock, found = state.recorded, dict[str, str]()
    for seat, place in state.spec.places.items():
        said = []
        if sanction := clock.sanctions.get(place.home):
            said.append(str(sanction.phase))
        if desk := clock.desks.get(place.home):
            said.append(f"moved to {desk.name}")
        if present and seat in present and (addresses := present[seat].browsers):
            said.append(f"in {len(addresses)} browsers at once, from {', '.join(addresses)}")
        if present and seat in present and (what := present[seat].exposed):
            said.append(f"switch its old worker off before you plug it in: it can write to {what}")
        found |= {seat: "; ".join(said)} if said else {}
    return found
