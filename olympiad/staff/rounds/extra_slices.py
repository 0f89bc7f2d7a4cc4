"""The hall's extra slices as they are now: how many are offered, and which seats are on them."""

from dataclasses import dataclass

from olympiad.cluster.kube import Access
from olympiad.cluster.readiness.survey import Survey
from olympiad.cluster.readiness.workers import offered
from olympiad.config.plan.seat_plan import Plan
from olympiad.marshal.hall.model.hall_spec import speed
from olympiad.marshal.hall.model.kube_objects import NODES, SEAT_PODS, is_ready
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.recovery.model.marks import verdict_on
from olympiad.marshal.recovery.model.shelter import may_leave


@dataclass(frozen=True)
class Sheltered:
    seat: str
    speed: str
    """How fast its extra slice is beside a full one, in words."""
    room: bool
    """Whether a full place is free for it."""


@dataclass(frozen=True)
class ExtraStatus:
    planned: int
    offered: int
    """How many places the workers that are in service offer."""
    sheltered: list[Sheltered]


async def extra_status(access: Access, plan: Plan, state: State | None) -> ExtraStatus | None:
    """The state of the extra slices, or None for a hall that was deployed without any."""
    if not state or not state.spec.extra:
        return None
    nodes = (await access.read(NODES))["items"]
    pods = (await access.read(SEAT_PODS))["items"] if state.sheltered else []
    hall, there = Survey([], nodes, [], []), 0
    for host, pool in plan.workers.items():
        node, extra = hall.node(host), state.spec.extra.get(pool)
        if extra and node and is_ready(node) and not verdict_on(node):
            each = extra.count // len(plan.event.pools[pool].hosts)
            there += min(each, offered(node, extra.resource))
    sheltered = [
        Sheltered(seat, speed(extra.stretch), may_leave(seat, state, pods, nodes))
        for seat, (extra, _) in state.sheltered.items()
    ]
    return ExtraStatus(sum(each.count for each in state.spec.extra.values()), there, sheltered)
