"""Kubernetes objects as the API server sends them: where ours are, and how to read a pod."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

Object = Mapping[str, Any]
SEAT_PODS = "/api/v1/namespaces/olympiad/pods"
SEAT_SERVERS = "/apis/apps/v1/namespaces/olympiad/statefulsets"
NODES = "/api/v1/nodes"
OWN_PODS = "/api/v1/namespaces/olympiad-system/pods"
CONFIG_MAPS = "/api/v1/namespaces/olympiad-system/configmaps"


def container_of(pod: Object) -> Object:
    """The status of a pod's only container, or an empty mapping until there is one."""
    return next(iter(pod.get("status", {}).get("containerStatuses", ())), {})


def last_end(container: Object) -> Object | None:
    """How a container ended before its latest restart, if it has restarted.

    A kubelet forgets that if it collects garbage between making the new container and starting it.
    The result then has only a time.
    """
    end: Object | None = container.get("lastState", {}).get("terminated")
    running = container.get("state", {}).get("running")
    if not end and running and container.get("restartCount"):
        return {"finishedAt": running["startedAt"]}
    return end


def exit_of(end: Object) -> str:
    return f"exit status {end['exitCode']}" if "exitCode" in end else "cause unknown"


def is_ready(item: Object) -> bool:
    """Whether a pod or a node is ready, and is not being deleted."""
    conditions = item.get("status", {}).get("conditions", ())
    ready = any((each["type"], each["status"]) == ("Ready", "True") for each in conditions)
    return ready and "deletionTimestamp" not in item["metadata"]


def is_observed(item: Object) -> bool:
    """Whether an object's status is about its current spec."""
    return bool(item["status"].get("observedGeneration") == item["metadata"]["generation"])


def ready_since(pod: Object) -> float:
    ready = next(each for each in pod["status"]["conditions"] if each["type"] == "Ready")
    return datetime.fromisoformat(ready["lastTransitionTime"]).timestamp()


def container_statuses(pod: Object) -> list[Object]:
    """The statuses of all of a pod's containers, with those of init containers first."""
    status = pod.get("status", {})
    return [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]
