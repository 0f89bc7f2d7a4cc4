"""The guard that keeps `down` from removing a hall whose work was never collected."""

import asyncio
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.config.stack.event import Event
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD, RELEASED
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.history.model.requests import ListChangedSeats
from olympiad.prose import listed


async def require_collected(event: Event, access: Access) -> None:
    if work := await uncollected(event, access):
        raise OlympiadError(f"the work of {work} was never collected; see `olympiad collect`")


@contextmanager
def guard_released(access: Access) -> Iterator[None]:
    """While this context is open, Pulumi may remove the hall, even in the middle of a round."""

    def annotate(released: str | None) -> None:
        with suppress(ClusterAway):  # There may be no guard, or no cluster.
            patch = {"metadata": {"annotations": {RELEASED: released}}}
            asyncio.run(access.patch(f"{CONFIG_MAPS}/{DESTROY_GUARD}", patch))

    annotate(uuid.uuid4().hex)
    try:
        yield
    finally:
        annotate(None)  # If Pulumi failed, the hall may be whole.


async def uncollected(event: Event, access: Access) -> str | None:
    """Name the rounds, or in an event without rounds the seats, whose work has never been
    collected.
    """
    state, now = await marshal.read_clock(access)
    if not state:
        return None
    clock = state.clock(now)
    if names := clock.uncollected({each.name for each in event.rounds if each.practice}):
        return listed(names)
    if clock.started_rounds or clock.rounds:
        return None
    return listed(await marshal.ask(access, ListChangedSeats(since=clock.collected))) or None
