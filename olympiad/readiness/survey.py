"""One look at the whole hall."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from lightkube.resources.apps_v1 import StatefulSet
from lightkube.resources.core_v1 import Event, Node, Pod

from olympiad.config.addresses import node_name
from olympiad.config.plan import Plan
from olympiad.kube import Access, Object
from olympiad.names import (
    APP_LABEL,
    FOLDER_MAKER,
    GATE,
    IMAGE_KEEPER,
    NAMESPACE,
    SEAT_LABEL,
    STEWARD,
    SYSTEM_NAMESPACE,
)
from olympiad.nodes import index_nodes
from olympiad.prose import listed
from olympiad.readiness.diagnosis import Holdup, diagnose
from olympiad.readiness.workers import diagnose_worker


@dataclass(frozen=True)
class Survey:
    servers: Sequence[Object]
    nodes: Sequence[Object]
    pods: Sequence[Object]
    warnings: Sequence[Object]

    @cached_property
    def seat_pods(self) -> dict[str, Object]:
        return {seat: pod for pod in self.pods if (seat := _label(pod, SEAT_LABEL))}

    def seats(self, wanted: Sequence[str]) -> dict[str, Holdup]:
        """Those of the seats that are not ready with their current settings."""
        servers = {server["metadata"]["name"]: server for server in self.servers}
        found = {seat: self._seat(servers.get(seat), self.seat_pods.get(seat)) for seat in wanted}
        return {seat: holdup for seat, holdup in found.items() if holdup}

    def helpers(self, plan: Plan) -> Iterator[tuple[str, Holdup]]:
        """What is not done of the work round the seats. Nodes outside the plan do not count."""
        keepers = {}
        for pod in self.pods:
            app, (container, *_) = _label(pod, APP_LABEL), pod["spec"]["containers"]
            if app == FOLDER_MAKER and pod["status"].get("phase") != "Succeeded":
                yield "the job that makes the homes", self._pod(pod) or Holdup("running")
            if app == IMAGE_KEEPER and container["image"] == plan.event.seats.image:
                keepers[pod["spec"].get("nodeName")] = pod
        for app, wanted in ((GATE, 2), (STEWARD, 1)):
            pods = [pod for pod in self.pods if _label(pod, APP_LABEL) == app]
            holdups = [self._pod(pod) for pod in pods if "deletionTimestamp" not in pod["metadata"]]
            if any(holdups) or len(holdups) != wanted:
                yield f"the {app}", next(filter(None, holdups), Holdup("starting"))
        for host, pool in plan.workers.items():
            node = self._node(host)
            holdup = diagnose_worker(node, plan.event.pools[pool].gpu)
            if node and not holdup:
                keeper = keepers.get(node["metadata"]["name"])
                holdup = self._pod(keeper) if keeper else Holdup("without the image", _taints(node))
            if holdup:
                yield f"worker {host}", holdup

    def has_lost(self, host: str) -> bool:
        return diagnose_worker(self._node(host), None) is not None

    def _node(self, host: str) -> Object | None:
        return self._nodes.get(node_name(host)) or self._nodes.get(host)

    @cached_property
    def _nodes(self) -> dict[str, Object]:
        return index_nodes(self.nodes)

    def _seat(self, server: Object | None, pod: Object | None) -> Holdup | None:
        if server is None:
            return Holdup(
                "missing",
                "run `olympiad up`; if it was deleted, `pulumi up --refresh`",
            )
        if pod is None:
            return Holdup("without a pod", self._latest.get(server["metadata"]["uid"]))
        revision = _label(pod, "controller-revision-hash")
        if _observed(server) and revision == server["status"].get("updateRevision"):
            return self._pod(pod)
        stopping = "deletionTimestamp" in pod["metadata"]
        return self._pod(pod) if stopping else Holdup("about to restart")

    def _pod(self, pod: Object) -> Holdup | None:
        return diagnose(pod, self._latest.get(pod["metadata"]["uid"]))

    @cached_property
    def _latest(self) -> dict[str, str]:
        in_order = sorted(self.warnings, key=lambda event: event.get("lastTimestamp") or "")
        return {event["involvedObject"].get("uid"): event.get("message", "") for event in in_order}


async def look(access: Access) -> Survey:
    async def every(kind: Any, *namespaces: str, **filters: Any) -> list[Object]:
        return [
            item.to_dict()
            for namespace in namespaces
            async for item in client.list(kind, namespace=namespace, **filters)
        ]

    async with access.client() as client:
        return Survey(
            servers=await every(StatefulSet, NAMESPACE),
            nodes=[node.to_dict() async for node in client.list(Node)],
            pods=await every(Pod, NAMESPACE, SYSTEM_NAMESPACE),
            warnings=await every(Event, NAMESPACE, SYSTEM_NAMESPACE, fields={"type": "Warning"}),
        )


def _label(item: Object, name: str) -> str | None:
    labels: dict[str, str] = item["metadata"].get("labels", {})
    return labels.get(name)


def _taints(node: Object) -> str | None:
    keys = [taint["key"] for taint in node.get("spec", {}).get("taints", ())]
    return f"it is tainted with {listed(keys)}" if keys else None


def _observed(item: Object) -> bool:
    """Whether the status is about the current spec."""
    return bool(item["status"].get("observedGeneration") == item["metadata"]["generation"])
