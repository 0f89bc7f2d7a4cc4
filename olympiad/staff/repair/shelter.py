"""Putting stranded seats on extra slices, and back. The steward and the wardens move them."""

import asyncio
import time
from collections.abc import Callable, Sequence

from olympiad.cluster.kube import Access
from olympiad.cluster.orders import give_order
from olympiad.cluster.readiness.survey import look
from olympiad.cluster.readiness.wait import describe
from olympiad.config.plan.seat_plan import Seat
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.seat_orders import LeaveShelter, Shelter
from olympiad.marshal.recovery.model.marks import extra_slice_of
from olympiad.prose import listed
from olympiad.staff.repair import PATIENCE_SECONDS


async def move(
    access: Access,
    kind: type[Shelter | LeaveShelter],
    seats: Sequence[Seat],
    reason: str,
    tell: Callable[[str], None],
) -> tuple[dict[str, str], dict[str, str]]:
    """Give each seat that order, and wait until they are ready.

    Returns the worker of each seat that has moved, and for each of the others why not.
    """
    refused = {}
    for seat in seats:
        try:
            await give_order(access, kind(seat=seat.id, reason=reason))
        except OlympiadError as error:
            refused[seat.id] = str(error)
            tell(f"Error: {error}")
    if not (moving := [seat.id for seat in seats if seat.id not in refused]):
        return {}, refused
    tell(f"Moving {listed(moving)}")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        pods, holdups = (hall := await look(access)).seat_pods, hall.seats(moving)
        unmoved = [s for s in moving if bool(extra_slice_of(pods.get(s, {}))) != (kind is Shelter)]
        if not unmoved and not holdups:
            return {seat: pods[seat]["spec"]["nodeName"] for seat in moving}, refused
        if time.monotonic() > deadline:
            why = "; ".join(describe(holdups)) or f"the steward has not moved {listed(unmoved)}"
            raise OlympiadError(f"{why}\nThe order stands; see `olympiad status`.")
        await asyncio.sleep(0.5)
