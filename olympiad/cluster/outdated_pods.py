"""Seats' pods that never started, and that Kubernetes should have replaced with mended ones.

Kubernetes 1.35.0 to 1.35.3, and any version with the feature gate MaxUnavailableStatefulSet, count
such a pod as the one that may be unavailable, and then replace nothing.
"""

from collections.abc import Iterator

from olympiad.cluster.kube import Access, Object
from olympiad.cluster.readiness.survey import Survey
from olympiad.marshal.hall.model.kube_objects import is_ready
from olympiad.marshal.recovery.model.resizing import TAKEN_OVER


def outdated_pods(hall: Survey) -> Iterator[Object]:
    """The seats' pods that are not ready, and were made from an earlier template."""
    for server in hall.servers:
        status, pod = server.get("status", {}), hall.seat_pods.get(server["metadata"]["name"])
        if not pod or is_ready(pod) or "deletionTimestamp" in pod["metadata"]:
            continue
        if TAKEN_OVER in server["metadata"].get("labels", {}):  # The steward is moving it.
            continue
        is_current = status.get("observedGeneration") == server["metadata"].get("generation")
        revision = pod["metadata"]["labels"].get("controller-revision-hash")
        if is_current and status.get("updateRevision", revision) != revision:
            yield pod


async def replace_outdated_pods(access: Access, hall: Survey) -> None:
    """Delete those pods, as other versions of Kubernetes do by themselves. One that has changed
    since the survey is left for the next.
    """
    for pod in (each["metadata"] for each in outdated_pods(hall)):
        unchanged = {"uid": pod["uid"], "resourceVersion": pod["resourceVersion"]}
        path = f"/api/v1/namespaces/{pod['namespace']}/pods/{pod['name']}"
        async with access.http() as http:
            await http.request("DELETE", path, json={"preconditions": unchanged}, timeout=30)
