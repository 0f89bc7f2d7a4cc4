"""The hall as it is now, by seat: its worker, state, restarts, memory and disk."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

import httpx2

from olympiad.cluster.kube import Access, Object
from olympiad.cluster.readiness.diagnosis import Holdup, last_words
from olympiad.cluster.readiness.survey import look
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.marshal.hall.model.kube_objects import container_of, last_end
from olympiad.marshal.recovery.model.marks import extra_slice_of
from olympiad.names import NAMESPACE

READY = "ready"


@dataclass(frozen=True)
class Use:
    used: int
    limit: int


@dataclass(frozen=True)
class SeatStatus:
    id: str
    name: str | None
    role: str
    node: str | None
    state: str
    why: str | None
    """Why the seat is not ready or, if it is, why it last restarted."""
    restarts: int
    memory: Use | None
    disk: Use | None
    extra: str | None = None
    """The profile of the extra slice that the seat runs on, if it does."""


async def hall_status(access: Access, plan: Plan) -> list[SeatStatus]:
    hall = await look(access)
    holdups = hall.seats([seat.id for seat in plan.seats])
    nodes = {pod["spec"].get("nodeName") for pod in hall.seat_pods.values()} - {None}
    async with access.http() as http:
        summaries = await asyncio.gather(*(_measured(http, node) for node in nodes))
    measured = {pod["podRef"]["uid"]: pod for pods in summaries for pod in pods}

    def status(seat: Seat) -> SeatStatus:
        pod, holdup = hall.seat_pods.get(seat.id, {}), holdups.get(seat.id, Holdup(READY))
        container = container_of(pod)
        end = last_end(container)
        restarted = f"restarted at {end['finishedAt']}: {last_words(end)}" if end else None
        now = measured.get(pod.get("metadata", {}).get("uid"), {})
        memory = now.get("memory", {}).get("workingSetBytes")
        sized = (plan.on_extra(seat) if extra_slice_of(pod) else None) or seat
        home = next((each for each in now.get("volume", ()) if each["name"] == "home"), None)
        return SeatStatus(
            id=seat.id,
            name=seat.name,
            role=seat.role,
            node=pod.get("spec", {}).get("nodeName"),
            state=holdup.state,
            why=holdup.cause or restarted,
            restarts=container.get("restartCount", 0),
            memory=Use(memory, sized.spec.each.memory) if memory else None,
            disk=Use(home["usedBytes"], home["capacityBytes"]) if home else None,
            extra=extra_slice_of(pod),
        )

    return [status(seat) for seat in plan.seats]


async def _measured(http: httpx2.AsyncClient, node: str) -> list[Object]:
    """The kubelet's figures for the seats on one worker. A worker that does not answer within 4 s
    gives none, so that it holds up no other.
    """
    with suppress(httpx2.HTTPError):
        answer = await http.get(f"/api/v1/nodes/{node}/proxy/stats/summary", timeout=4)
        pods = answer.raise_for_status().json()["pods"]
        return [pod for pod in pods if pod["podRef"]["namespace"] == NAMESPACE]
    return []
