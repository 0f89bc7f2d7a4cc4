"""The hall as it is now, by seat."""

import asyncio
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import httpx2
from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.config.plan import Plan, Seat
from olympiad.config.quantities import rounded_size
from olympiad.kube import Access, Object
from olympiad.marshal.api import container_of, last_end
from olympiad.names import NAMESPACE
from olympiad.readiness.diagnosis import CHOICES, STRANDED, WAITING, Holdup, last_words
from olympiad.readiness.survey import look

READY = "ready"
_NEARLY_FULL = 0.9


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
    """Why it is not ready, or else why it last restarted."""
    restarts: int
    memory: Use | None
    disk: Use | None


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
        home = next((each for each in now.get("volume", ()) if each["name"] == "home"), None)
        return SeatStatus(
            id=seat.id,
            name=seat.name,
            role=seat.role,
            node=pod.get("spec", {}).get("nodeName"),
            state=holdup.state,
            why=holdup.cause or restarted,
            restarts=container.get("restartCount", 0),
            memory=Use(memory, seat.terms.each.memory) if memory else None,
            disk=Use(home["usedBytes"], home["capacityBytes"]) if home else None,
        )

    return [status(seat) for seat in plan.seats]


async def _measured(http: httpx2.AsyncClient, node: str) -> list[Object]:
    """A worker that does not answer must not hold up the rest."""
    with suppress(httpx2.HTTPError):
        answer = await http.get(f"/api/v1/nodes/{node}/proxy/stats/summary", timeout=4)
        pods = answer.raise_for_status().json()["pods"]
        return [pod for pod in pods if pod["podRef"]["namespace"] == NAMESPACE]
    return []


def as_json(seats: list[SeatStatus]) -> dict[str, Any]:
    return {"seats": [asdict(seat) for seat in seats]}


def show(seats: list[SeatStatus], console: Console, *, afresh: bool) -> None:
    """The causes and the summary are last: a screen may not hold a whole hall."""
    named = any(seat.name for seat in seats)
    headings = ("seat", *["name"] * named, "node", "state", "restarts", "memory", "disk")
    table = Table(*headings, box=None, pad_edge=False)
    for seat in seats:
        style = {READY: "green", WAITING.state: "yellow"}.get(seat.state, "bold red")
        who = [Text(seat.name or "")] * named
        where, state = seat.node or "-", Text(seat.state, style)
        table.add_row(
            seat.id, *who, where, state, str(seat.restarts), _use(seat.memory), _use(seat.disk)
        )
    ready = sum(seat.state == READY for seat in seats)
    with console:  # All at once, without flicker.
        if afresh:
            console.clear()
        console.print(table, soft_wrap=False)
        console.print()
        for seat in (seat for seat in seats if seat.why):
            console.print(f"{seat.id}: {seat.why}")
        if any(seat.state == STRANDED for seat in seats):
            console.print(CHOICES)
        console.print(f"{ready} of {len(seats)} ready at {time.strftime('%X')}", style="bold")


def _use(use: Use | None) -> Text:
    if not use:
        return Text("-")
    style = "bold red" if use.used > use.limit * _NEARLY_FULL else ""
    return Text(f"{rounded_size(use.used)}/{rounded_size(use.limit)}", style)
