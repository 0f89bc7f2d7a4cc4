"""Sheltering a stranded seat on an extra slice: which seats the orders put there, and whether there
is room for one to go there or back. Pure.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from olympiad.marshal.clock.model.seat_orders import LeaveShelter, Shelter
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.recovery.model.marks import extra_slice_of, verdict_on
from olympiad.marshal.recovery.model.room import finding_room

_RESTART_SECONDS = 120
"""No seat goes back by itself this shortly before a scheduled start."""


def as_ordered(state: State, leaving: Collection[str], pods: Iterable[Object]) -> Iterator[Object]:
    """The seats' pods, each with the size that the orders give its seat.

    A pod of another size is about to be replaced, so it counts as waiting for a worker.
    """
    sheltered = state.sheltered
    for pod in pods:
        seat, spec = pod["metadata"]["name"].removesuffix("-0"), dict(pod["spec"])
        if (seat in sheltered) != bool(extra_slice_of(pod)) and (size := state.spec.sizes(seat)):
            wanted = size.extra if seat in sheltered else size.own
            spec["containers"] = [{"resources": {"requests": wanted}}]
            if spec.get("nodeName") not in leaving:
                spec.pop("nodeName", None)
        yield {**pod, "spec": spec}


def require_room(
    order: Shelter | LeaveShelter, state: State, pods: Sequence[Object], nodes: Sequence[Object]
) -> None:
    """Raise `Refused` unless the order's seat needs that move, and has a place to go to."""
    seat, name = order.seat or "", f"{order.seat}-0"
    after = state.obey(order.stored(), now=0)
    if not state.spec.sizes(seat):
        if isinstance(order, Shelter):
            why = f"the pool of {seat} has no extra slices; see gpu.extra in the settings"
            raise Declined("no room", why)
        return
    by_name = {pod["metadata"]["name"]: pod for pod in pods}
    if name not in by_name:
        raise Declined("no pod", f"{seat} has no pod; see `olympiad status`")
    leaving = {node["metadata"]["name"] for node in nodes if verdict_on(node)}
    had, has = (
        finding_room(leaving, as_ordered(it, leaving, pods), nodes) for it in (state, after)
    )
    if isinstance(order, Shelter):
        if (worker := by_name[name]["spec"].get("nodeName")) and worker not in leaving:
            raise Declined(
                "not stranded",
                f"{seat} is not stranded. If its worker is faulty, run "
                f"`olympiad node evacuate {worker}` first",
            )
        if name in had:
            raise Declined(
                "not stranded", f"{seat} is not stranded: it is on its way to a full place"
            )
    rank = by_name[name]["spec"].get("priority", 0)
    ousted = any(by_name[other]["spec"].get("priority", 0) >= rank for other in had - has)
    if ousted or name not in has:
        kind = "extra slice" if isinstance(order, Shelter) else "full place"
        raise Declined("no room", f"no {kind} is free for {seat}")


def may_leave(seat: str, state: State, pods: Sequence[Object], nodes: Sequence[Object]) -> bool:
    """Whether a sheltered seat has a full place to go back to."""
    try:
        require_room(LeaveShelter(seat=seat, home=state.spec.places[seat].home), state, pods, nodes)
    except Refused:
        return False
    return True


def with_nothing_to_lose(state: State, now: float) -> list[str]:
    """The seats that may leave their shelter without being asked, as nobody can be using them.

    They include any whose pool no longer has extra slices, so that its order does not linger.
    """
    clock = state.clock(now)
    is_near = clock.next_start is not None and clock.next_start < now + _RESTART_SECONDS
    is_calm = not is_near and not clock.is_running(now)
    is_shut = is_calm and clock.phase(now) in (Phase.WAITING, Phase.OVER)
    return [
        seat
        for seat, place in state.spec.places.items()
        if place.home in clock.sheltered
        and ((is_shut and place.timed) or not state.spec.sizes(seat))
    ]
