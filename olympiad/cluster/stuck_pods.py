"""Pods that are stuck terminating, because their node is off and cannot confirm that they ended.

Their namespace would wait for them for ever, and so would the hall's removal.
"""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from olympiad.cluster.kube import Access, ClusterAway
from olympiad.marshal.hall.model.kube_objects import is_ready
from olympiad.marshal.hall.model.protocol import GRADING_NAMESPACE
from olympiad.names import ADDON_NAMESPACE, MONITORING_NAMESPACE, NAMESPACE, SYSTEM_NAMESPACE

_OURS = {NAMESPACE, SYSTEM_NAMESPACE, ADDON_NAMESPACE, MONITORING_NAMESPACE, GRADING_NAMESPACE}
_EVERY_SECONDS = 3


@contextmanager
def force_deleting_stuck_pods(access: Access) -> Iterator[None]:
    """Force the deletion of stuck pods while this context is open.

    Use it only to remove the hall. At any other time a seat's pod must stay until its worker is
    fenced.
    """
    done = threading.Event()

    def keep_at_it() -> None:
        while not done.wait(_EVERY_SECONDS):
            with suppress(ClusterAway):  # Pulumi reports the API server's absence if it lasts.
                asyncio.run(force_delete_stuck_pods(access))

    threading.Thread(target=keep_at_it, daemon=True).start()
    try:
        yield
    finally:
        done.set()


async def force_delete_stuck_pods(access: Access) -> None:
    nodes = (await access.read("/api/v1/nodes"))["items"]
    for node in (node["metadata"]["name"] for node in nodes if not is_ready(node)):
        pods = await access.read(f"/api/v1/pods?fieldSelector=spec.nodeName={node}")
        async with access.http() as http:
            for pod in (each["metadata"] for each in pods["items"]):
                if pod["namespace"] in _OURS and "deletionTimestamp" in pod:
                    path = f"/api/v1/namespaces/{pod['namespace']}/pods/{pod['name']}"
                    at_once = {"gracePeriodSeconds": 0, "preconditions": {"uid": pod["uid"]}}
                    await http.request("DELETE", path, json=at_once, timeout=30)
