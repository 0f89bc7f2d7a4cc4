"""The guard that keeps `down` from removing a hall whose work was never collected."""

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.event import Event
from olympiad.errors import OlympiadError
from olympiad.prose import listed


async def require_collected(event: Event, access: Access) -> None:
    if work := await uncollected(event, access):
        raise OlympiadError(f"the work of {work} was never collected; see `olympiad collect`")


async def uncollected(event: Event, access: Access) -> str | None:
    """What work has never been collected, if any."""
    state, now = await marshal.read_clock(access)
    if not state:
        return None
    clock, practice = state.clock(now), {each.name for each in event.rounds if each.practice}
    if names := [r.name for r in clock.runs if r.collected < r.last and r.name not in practice]:
        return listed(names)
    if clock.runs or clock.rounds:
        return None
    return listed(await marshal.ask_steward(access, "changed_since", time=clock.collected)) or None
