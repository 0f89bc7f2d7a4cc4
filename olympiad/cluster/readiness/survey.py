"""One look at the whole hall."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from olympiad.cluster.kube import Access, Object
from olympiad.cluster.nodes import index_nodes
from olympiad.cluster.readiness.diagnosis import PULLING, Holdup, diagnose
from olympiad.cluster.readiness.workers import diagnose_worker
from olympiad.config.plan.charts import charts_of
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.event import Event
from olympiad.config.stack.values.addresses import node_name
from olympiad.marshal.assistant.model.settings import MODEL_SERVER, PROXY
from olympiad.marshal.hall.model import isolation
from olympiad.marshal.hall.model.isolation import CLOSED, OPEN
from olympiad.marshal.hall.model.kube_objects import is_observed
from olympiad.marshal.recovery.model.marks import LOST, marks_on, verdict_on
from olympiad.names import (
    APP_LABEL,
    FIRST_PULL,
    FOLDER_MAKER,
    GATE,
    GPU_NAMESPACE,
    IMAGE_KEEPER,
    NAMESPACE,
    REVISION,
    SEAT_LABEL,
    STEWARD,
    SYSTEM_NAMESPACE,
    WARDEN,
)
from olympiad.prose import listed

OPEN_NETWORK = Holdup("open to the network", "NetworkPolicy is not enforced there")
_UNTESTED = Holdup(
    "not yet shown to be closed to the network",
    "the gate on that worker makes the test, and its log says why it could not",
)


@dataclass(frozen=True)
class Survey:
    servers: Sequence[Object]
    nodes: Sequence[Object]
    pods: Sequence[Object]
    warnings: Sequence[Object]
    daemons: Sequence[Object] = ()
    gpu_pods: Sequence[Object] = ()
    """The GPU Operator's pods."""
    pulls: Sequence[Object] = ()
    """The events by which a kubelet says that it begins to pull an image."""

    @cached_property
    def seat_pods(self) -> dict[str, Object]:
        return {seat: pod for pod in self.pods if (seat := _label(pod, SEAT_LABEL))}

    def seats(self, wanted: Sequence[str]) -> dict[str, Holdup]:
        """The seats that are not ready with their current settings, and why."""
        servers = {server["metadata"]["name"]: server for server in self.servers}
        found = {seat: self._seat(servers.get(seat), self.seat_pods.get(seat)) for seat in wanted}
        return {seat: holdup for seat, holdup in found.items() if holdup}

    def helpers(self, plan: Plan) -> Iterator[tuple[str, Holdup]]:
        """The hall's other parts that are not ready, such as the steward, each with the reason.
        Nodes outside the plan do not count.
        """
        for pod in self._pods_of(FOLDER_MAKER):
            if pod["status"].get("phase") != "Succeeded":
                yield "the job that makes the homes", self._pod(pod) or Holdup("running")
        for app in (STEWARD, PROXY) if plan.event.assistant else (STEWARD,):
            if (holdups := [self._pod(pod) for pod in self._pods_of(app)]) != [None]:
                yield f"the {app}", next(filter(None, holdups), Holdup("starting"))
        driver = operators_driver(plan.event)
        for host, pool in plan.workers.items():
            if (node := self.node(host)) and verdict_on(node) not in (None, LOST):
                continue  # The staff took this worker out of service themselves.
            holdup = diagnose_worker(node, plan.event.pools[pool].gpu, self.gpu_pods, driver)
            if node and not holdup:
                daemons = (self._daemon(app, node) for app in (WARDEN, GATE, IMAGE_KEEPER))
                holdup = next(filter(None, daemons), None)
            if holdup:
                yield f"worker {host}", holdup

    def networks(self, plan: Plan) -> Iterator[tuple[str, Holdup]]:
        """The running seats and workers of the plan that have not been shown to be closed."""
        workers = (node for host in plan.workers if (node := self.node(host)))
        in_use = {node["metadata"]["name"] for node in workers if verdict_on(node) in (None, LOST)}
        seats = {seat.id for seat in plan.seats}
        for pod in filter(isolation.is_tested, self.pods):
            seat, result = isolation.seat_of(pod), isolation.result_on(pod)
            if (seat in seats if seat else pod["spec"]["nodeName"] in in_use) and result != CLOSED:
                yield isolation.name_of(pod), OPEN_NETWORK if result == OPEN else _UNTESTED

    def model_servers(self, plan: Plan) -> list[Holdup]:
        """Why each of the assistant's servers that is not ready is not."""
        found = [self._pod(pod) for pod in self._pods_of(MODEL_SERVER)]
        lacking = sum(each.count for each in plan.servers) - len(found)
        return [*filter(None, found), *[Holdup("without a pod")] * lacking]

    def first_pull(self) -> Holdup:
        """Why the worker that pulls the image for all has not got it yet."""
        if not (pods := self._pods_of(FIRST_PULL)):
            return Holdup("without a pod")
        has_it = pods[0]["status"].get("phase") == "Succeeded"
        return (None if has_it else self._pod(pods[0])) or Holdup("starting")

    def pulling(self) -> set[str]:
        """The nodes that are pulling the seats' image.

        Only the pods that exist to pull it are looked at, since they have no mount to wait for.
        """
        pods = (*self._pods_of(FIRST_PULL), *self._pods_of(IMAGE_KEEPER))
        return {pod["spec"]["nodeName"] for pod in pods if self._pod(pod) == PULLING}

    def gpu_pods_on(self, node: Object) -> list[Object]:
        name = node["metadata"]["name"]
        return [pod for pod in self.gpu_pods if pod["spec"].get("nodeName") == name]

    def has_lost(self, host: str) -> bool:
        node = self.node(host)
        return bool(diagnose_worker(node, None) or (node and verdict_on(node) == LOST))

    def _pods_of(self, app: str) -> list[Object]:
        """The pods that show how a part of the hall is doing.

        Kubernetes keeps a pod that was evicted or turned away beside its successor. Such a pod
        counts only until there is a successor.
        """
        pods = [pod for pod in self.pods if _label(pod, APP_LABEL) == app]
        pods = [pod for pod in pods if "deletionTimestamp" not in pod["metadata"]]
        return [pod for pod in pods if not _was_cut_short(pod)] or pods[:1]

    def _daemon(self, app: str, node: Object) -> Holdup | None:
        current = [_version(each["spec"]["template"]) for each in self.daemons]
        for pod in self._pods_of(app):
            if pod["spec"].get("nodeName") == node["metadata"]["name"] and _version(pod) in current:
                return self._pod(pod)
        return Holdup(f"without its {app}", _taints(node))

    def node(self, host: str) -> Object | None:
        return self._nodes.get(node_name(host)) or self._nodes.get(host)

    @cached_property
    def _nodes(self) -> dict[str, Object]:
        return index_nodes(self.nodes)

    def _seat(self, server: Object | None, pod: Object | None) -> Holdup | None:
        if server is None:
            return Holdup(
                "missing",
                "run `olympiad up`; if it was deleted, add --afresh",
            )
        if pod is None:
            return Holdup("without a pod", self._warning(server).get("message"))
        revision = _label(pod, "controller-revision-hash")
        if is_observed(server) and revision == server["status"].get("updateRevision"):
            return self._pod(pod)
        stopping = "deletionTimestamp" in pod["metadata"]
        return self._pod(pod) if stopping else Holdup("about to restart")

    def _pod(self, pod: Object) -> Holdup | None:
        warning, pull = self._warning(pod), self._latest_pulls.get(pod["metadata"]["uid"], {})
        return diagnose(pod, warning.get("message"), pull_began=_when(pull) > _when(warning))

    def _warning(self, item: Object) -> Object:
        return self._latest_warnings.get(item["metadata"]["uid"], {})

    @cached_property
    def _latest_warnings(self) -> dict[str, Object]:
        return _latest_by_uid(self.warnings)

    @cached_property
    def _latest_pulls(self) -> dict[str, Object]:
        return _latest_by_uid(self.pulls)


def operators_driver(event: Event) -> str:
    """The driver that the hall's own GPU Operator is asked for, or nothing if it has none."""
    return event.versions.nvidia_driver * ("gpu-operator" in charts_of(event))


async def look(access: Access) -> Survey:
    namespaces = [f"/api/v1/namespaces/{name}" for name in (NAMESPACE, SYSTEM_NAMESPACE)]
    listings = await access.read_all(
        f"/apis/apps/v1/namespaces/{NAMESPACE}/statefulsets",
        f"/apis/apps/v1/namespaces/{SYSTEM_NAMESPACE}/daemonsets",
        "/api/v1/nodes",
        f"/api/v1/namespaces/{GPU_NAMESPACE}/pods",
        *(f"{each}/pods" for each in namespaces),
        *(f"{each}/events?fieldSelector=type=Warning" for each in namespaces),
        *(f"{each}/events?fieldSelector=reason=Pulling" for each in namespaces),
    )
    servers, daemons, nodes, gpu, seats, own, *events = (each["items"] for each in listings)
    warnings, pulls = events[0] + events[1], events[2] + events[3]
    return Survey(servers, nodes, seats + own, warnings, daemons, gpu, pulls)


def _latest_by_uid(events: Sequence[Object]) -> dict[str, Object]:
    return {event["involvedObject"].get("uid"): event for event in sorted(events, key=_when)}


def _when(event: Object) -> str:
    return event.get("lastTimestamp") or ""


def _was_cut_short(pod: Object) -> bool:
    """A server that exits in good order when it is evicted leaves a pod that has `Succeeded`."""
    phase, is_server = pod["status"].get("phase"), pod["spec"].get("restartPolicy") == "Always"
    return bool(phase == "Failed" or (phase == "Succeeded" and is_server))


def _version(pod: Object) -> tuple[object, ...]:
    (container,) = pod["spec"]["containers"]
    return _label(pod, APP_LABEL), container["image"], marks_on(pod).get(REVISION)


def _label(item: Object, name: str) -> str | None:
    labels: dict[str, str] = item["metadata"].get("labels", {})
    return labels.get(name)


def _taints(node: Object) -> str | None:
    keys = [taint["key"] for taint in node.get("spec", {}).get("taints", ())]
    return f"it is tainted with {listed(keys)}" if keys else None
