"""Changing the layout of the cards on workers that are in use, in the order that NVIDIA asks for.

The MIG manager cuts a worker's cards as soon as its label changes, and stops no pod but its own. It
would destroy the slices of idle seats, fail on a busy one, and reboot the worker to leave MIG mode.
So each worker is cordoned and emptied first, and takes seats again only when it offers its slices.
Each step follows from what the node says, so a deployment that was killed goes on where it stopped.
"""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from lightkube import ApiError
from lightkube.resources.core_v1 import Pod

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, ClusterAway, Object
from olympiad.cluster.readiness.diagnosis import Holdup
from olympiad.cluster.readiness.survey import Survey, look
from olympiad.cluster.readiness.wait import POLL_SECONDS, Lookout, describe
from olympiad.cluster.readiness.workers import (
    ANY_TAINT,
    LAYOUT,
    LAYOUT_STATE,
    UNABLE_TO_CUT,
    diagnose_worker,
    driver_change,
)
from olympiad.config.stack.sections.pools import Gpu
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.kube_objects import NODES, is_ready
from olympiad.marshal.recovery.model.marks import LOST, marks_on, verdict_on
from olympiad.names import GPU_NAMESPACE

RECUTTING = "olympiad/recutting"
"""The annotation on a node that was cordoned for this. Its value says whether it was so already."""
_CUTTING = Holdup("cutting its cards")
_IN_A_ROUND = Holdup("not cut anew", "a round has begun meanwhile, so deploy again after it")


def is_unfinished(node: Object) -> bool:
    return RECUTTING in marks_on(node)


def has_another_layout(node: Object, gpu: Gpu) -> bool:
    return bool(node["metadata"].get("labels", {}).get(LAYOUT) != gpu.layout)


@dataclass(frozen=True)
class CardWork:
    """What a deployment has to do to the cards of a hall that is already up."""

    recut: Mapping[str, Gpu]
    """The workers whose cards are to be cut anew, by host."""
    driver: str = ""
    """The version of the driver that the hall's own GPU Operator has been asked for, if any."""
    restarts_operator: bool = False
    """Whether the operator's pods are to be replaced by ones that tolerate any taint."""
    in_a_round: bool = False
    """Whether a round was running when the guard let this through. Otherwise no seat may be stopped
    once one has begun.
    """

    def __bool__(self) -> bool:
        return bool(self.recut or self.restarts_operator)


async def carry_out(
    access: Access,
    work: CardWork,
    seconds: float,
    progress: Callable[[str], None],
    trouble: Callable[[str], None],
) -> None:
    deadline, lookout, cutter, said = monotonic() + seconds, Lookout(), _Cutter(access, work), ""
    while True:
        try:
            holdups = await cutter.step(await look(access))
        except ClusterAway as error:  # A server that is also a worker may be rebooting.
            holdups = {"the API server": Holdup("away", str(error))}
        if not holdups:
            return
        if set(holdups.values()) == {_IN_A_ROUND}:
            raise OlympiadError("; ".join(describe(holdups)))
        if monotonic() > deadline or cutter.has_failed:
            advice = (
                "Mend the cause and deploy again, or put back the old gpu settings. To go on "
                "without a worker, run `olympiad node evacuate` first."
            )
            raise OlympiadError(
                "\n  ".join(["the cards are not ready", *describe(holdups), advice])
            )
        states = {who: Holdup(holdup.state) for who, holdup in holdups.items()}
        if (summary := "; ".join(describe(states))) != said:
            progress(said := summary)
        for line in describe(lookout.newly_stuck(holdups, monotonic())):
            trouble(line)
        await asyncio.sleep(POLL_SECONDS)


class _Cutter:
    def __init__(self, access: Access, work: CardWork) -> None:
        self._access, self._work = access, work
        self._retried: set[str] = set()
        self.has_failed = False
        """Whether every worker that is left has failed twice, so that waiting is of no use."""

    async def step(self, hall: Survey) -> dict[str, Holdup]:
        """Take the next step on each worker, and say why those that are not done are not."""
        holdups = {}
        for node in filter(_is_in_service, hall.nodes if self._work.restarts_operator else ()):
            if any(map(_is_intolerant, hall.gpu_pods_on(node))):
                holdups[node["metadata"]["name"]] = Holdup("restarting the GPU Operator's pods")
        for host, gpu in self._work.recut.items():
            if not (its := hall.node(host)) or (name := its["metadata"]["name"]) in holdups:
                continue
            if holdup := await self._step(its, gpu, hall.gpu_pods_on(its)):
                holdups[name] = holdup
        states = {each.state for each in holdups.values()} - {_IN_A_ROUND.state}
        self.has_failed = states == {UNABLE_TO_CUT}
        return holdups

    async def _step(self, node: Object, gpu: Gpu, own: list[Object]) -> Holdup | None:
        is_evacuated, driver = verdict_on(node) not in (None, LOST), self._work.driver
        if not has_another_layout(node, gpu):
            is_awaited = is_unfinished(node) and not is_evacuated
            if is_awaited and (holdup := await self._await_slices(node, gpu, own)):
                return holdup
            await self._release(node)
            return None
        if not is_ready(node):  # It keeps its layout, since its seats may still be running.
            await self._release(node)
            return None
        if not is_unfinished(node):
            # The operator cordons and uncordons a worker for a new driver, so that comes first.
            if driver and not is_evacuated and (changing := driver_change(node, own, driver)):
                return changing
            if not self._work.in_a_round and await self._is_a_round_running():
                return _IN_A_ROUND
            before = str(bool(node["spec"].get("unschedulable"))).lower()
            await self._patch(node, annotations={RECUTTING: before}, cordoned=True)
        elif holders := await self._holders(node):
            await self._delete(holders)
        else:
            # The last layout's `success` would otherwise pass for this one's.
            await self._patch(node, labels={LAYOUT: gpu.layout, LAYOUT_STATE: None})
            return _CUTTING
        return Holdup("stopping its seats")

    async def _await_slices(self, node: Object, gpu: Gpu, own: list[Object]) -> Holdup | None:
        state, name = node["metadata"]["labels"].get(LAYOUT_STATE), node["metadata"]["name"]
        managers = [pod for pod in own if _app(pod) == "nvidia-mig-manager"]
        if state == "failed" and name not in self._retried:
            # A manager tries again only when it starts. It then also reads the chart's latest
            # layouts, which reach a running pod up to a minute late.
            self._retried.add(name)
            await self._patch(node, labels={LAYOUT_STATE: None})
            await self._delete(managers)
            return _CUTTING
        if state == "failed":
            return Holdup(UNABLE_TO_CUT, "read the log of its nvidia-mig-manager pod")
        if state != "success" and (gpu.mig or managers):  # A card without MIG has no manager.
            return _CUTTING
        return diagnose_worker(node, gpu, own, self._work.driver)

    async def _is_a_round_running(self) -> bool:
        """Whether a round is running now.

        The guard asked this too, but the hosts and the charts may have taken many minutes since.
        """
        state, now = await marshal.read_clock(self._access)
        return bool(state and state.clock(now).is_running(now))

    async def _release(self, node: Object) -> None:
        if is_unfinished(node):
            before = marks_on(node)[RECUTTING] == "true"
            await self._patch(node, annotations={RECUTTING: None}, cordoned=before)

    async def _holders(self, node: Object) -> list[Object]:
        """The pods that have one of that worker's cards or slices."""
        path = f"/api/v1/pods?fieldSelector=spec.nodeName={node['metadata']['name']}"
        return [pod for pod in (await self._access.read(path))["items"] if _holds_a_gpu(pod)]

    async def _delete(self, pods: list[Object]) -> None:
        async with self._access.client() as client:
            for about in (pod["metadata"] for pod in pods):
                with suppress(ApiError):  # It has gone meanwhile, or the next step finds it again.
                    await client.delete(Pod, about["name"], namespace=about["namespace"])

    async def _patch(self, node: Object, cordoned: bool | None = None, **metadata: Object) -> None:
        spec = {} if cordoned is None else {"spec": {"unschedulable": cordoned}}
        path = f"{NODES}/{node['metadata']['name']}"
        await self._access.patch(path, {"metadata": metadata, **spec})


def _is_in_service(node: Object) -> bool:
    return is_ready(node) and not verdict_on(node)


def _app(pod: Object) -> str:
    return str(pod["metadata"].get("labels", {}).get("app", ""))


def _is_intolerant(pod: Object) -> bool:
    owners = {each["kind"] for each in pod["metadata"].get("ownerReferences", ())}
    is_operand = "DaemonSet" in owners and _app(pod).startswith("nvidia-")
    return is_operand and ANY_TAINT not in pod["spec"].get("tolerations", ())


def _holds_a_gpu(pod: Object) -> bool:
    if pod["metadata"]["namespace"] == GPU_NAMESPACE:  # The manager stops those itself.
        return False
    containers = (*pod["spec"].get("initContainers", ()), *pod["spec"]["containers"])
    limits = (name for each in containers for name in each.get("resources", {}).get("limits", ()))
    has_ended = pod["status"].get("phase") in ("Succeeded", "Failed")
    return not has_ended and any(name.startswith("nvidia.com/") for name in limits)
