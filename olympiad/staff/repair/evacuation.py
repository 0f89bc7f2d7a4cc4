"""Taking a worker out of service, and back. The wardens move its seats."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass

from lightkube import ApiError
from lightkube.resources.core_v1 import Node
from lightkube.types import PatchType

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, Object
from olympiad.cluster.readiness.diagnosis import WAITING, Holdup
from olympiad.cluster.readiness.survey import Survey, look, operators_driver
from olympiad.cluster.readiness.wait import POLL_SECONDS, describe
from olympiad.cluster.readiness.workers import UNABLE_TO_CUT, diagnose_worker, has_old_driver
from olympiad.cluster.recutting import has_another_layout
from olympiad.config.plan.seat_plan import Plan
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.journal.model.entries import WorkerAdmitted, WorkerEvacuated
from olympiad.marshal.recovery.model.marks import EVACUATED, OFF, verdict_on, with_verdict
from olympiad.marshal.recovery.model.room import with_room
from olympiad.marshal.recovery.model.shelter import as_ordered
from olympiad.prose import in_order, listed

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Evacuation:
    node: str
    moving: list[str]
    staying: list[str]
    """The seats that stay on the worker, because no other has room for them."""
    others: list[str]
    """The seats that ran on other workers."""


async def begin(access: Access, plan: Plan, worker: str, reason: str, *, off: bool) -> Evacuation:
    hall = await look(access)
    node = await _set_verdict(access, plan, worker, OFF if off else EVACUATED)
    await marshal.record_action(access, WorkerEvacuated(worker=node, reason=reason))
    workers = _workers_of_seats(hall)
    here = in_order(seat for seat in workers if workers[seat] == node)
    state, _ = await marshal.clock_of(access)
    placed = with_room({node}, as_ordered(state, {node}, hall.seat_pods.values()), hall.nodes)
    moving = [seat for seat in here if f"{seat}-0" in placed]
    staying = [seat for seat in here if seat not in moving]
    return Evacuation(node, moving, staying, list(workers.keys() - here))


async def finish(access: Access, evacuation: Evacuation) -> tuple[dict[str, str], list[str]]:
    """Wait until the seats have moved. Return each one's new worker, and the seats on borrowed
    places that gave way to them.
    """
    deadline, seats = time.monotonic() + PATIENCE_SECONDS, evacuation.moving
    while True:
        workers = _workers_of_seats(hall := await look(access))
        left = [seat for seat in seats if workers.get(seat) == evacuation.node]
        if not left and not hall.seats(seats):
            waiting = (s for s, why in hall.seats(evacuation.others).items() if why == WAITING)
            return {seat: workers[seat] for seat in seats}, in_order(waiting)
        if time.monotonic() > deadline:
            unfenced = (
                f"{listed(left)} did not leave: fewer than half of the workers answer, so "
                f"{evacuation.node} may still be writing. Switch it off, and add --off"
            )
            raise OlympiadError(unfenced if left else "; ".join(describe(hall.seats(seats))))
        await asyncio.sleep(0.5)


async def admit(
    access: Access, plan: Plan, worker: str, reason: str, tell: Callable[[str], None]
) -> str:
    """Put a worker back in service, and return its name once it offers its slices.

    It is admitted first, because the pods that bring its slices may be kept off it until then.
    """
    hall, driver = await look(access), operators_driver(plan.event)
    host, _ = _worker(hall, plan, worker)
    await _refuse_to_release_a_driver(access, hall, driver)
    node = await _set_verdict(access, plan, worker, None)
    await marshal.record_action(access, WorkerAdmitted(worker=node, reason=reason))
    deadline, gpu = time.monotonic() + PATIENCE_SECONDS, plan.event.pools[plan.workers[host]].gpu
    said = None
    while holdup := diagnose_worker(its := hall.node(host), gpu, hall.gpu_pods, driver):
        if its and gpu and plan.event.cluster.rke2 and has_another_layout(its, gpu):
            holdup, deadline = Holdup("cut in another way", "run `olympiad up` between rounds"), 0
        if time.monotonic() > deadline or holdup.state == UNABLE_TO_CUT:
            why = holdup.state + (f": {holdup.cause}" if holdup.cause else "")
            raise OlympiadError(
                f"{node} is no longer evacuated, but is not ready for seats. It is {why}"
            )
        if holdup.state != said:
            tell(f"Waiting for {node}, which is {(said := holdup.state)}")
        await asyncio.sleep(POLL_SECONDS)
        hall = await look(access)
    return node


async def _refuse_to_release_a_driver(access: Access, hall: Survey, driver: str) -> None:
    """An evacuated worker holds back a change of driver, if the operator's pods do not tolerate its
    taint. Admitting it would let that change restart the other workers' seats.
    """
    state, now = await marshal.read_clock(access)
    if driver and state and state.clock(now).is_running(now):
        in_service = (node for node in hall.nodes if not verdict_on(node))
        waiting = [n for n in in_service if has_old_driver(hall.gpu_pods_on(n), driver)]
        if waiting:
            raise OlympiadError(
                f"{listed(n['metadata']['name'] for n in waiting)} still wait for the driver "
                f"{driver}. Admitting a worker would start that change, and restart their seats in "
                "mid-round. Admit it after the round."
            )


def _worker(hall: Survey, plan: Plan, given: str) -> tuple[str, Object]:
    """The host and the node of the worker that the staff named."""
    if node := hall.node(given.lower()):
        for host in plan.workers:
            if hall.node(host) == node:
                return host, node
    raise BadInput(f"the hall has no worker {given}; it has {listed(plan.workers)}")


async def _set_verdict(access: Access, plan: Plan, worker: str, verdict: str | None) -> str:
    while True:
        hall = Survey([], (await access.read("/api/v1/nodes"))["items"], [], [])
        _, node = _worker(hall, plan, worker)
        name: str = node["metadata"]["name"]
        async with access.client() as client:
            try:
                patch = dict(with_verdict(node, verdict))
                await client.patch(Node, name, patch, patch_type=PatchType.MERGE)
            except ApiError as error:
                if error.status.code != 409:  # It has changed meanwhile.
                    raise
            else:
                return name


def _workers_of_seats(hall: Survey) -> dict[str, str]:
    placed = {seat: pod["spec"].get("nodeName") for seat, pod in hall.seat_pods.items()}
    return {seat: worker for seat, worker in placed.items() if worker}
