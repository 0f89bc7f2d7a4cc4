"""What the wardens and the staff write on nodes and pods."""

from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.journal.model.entries import Down
from olympiad.marshal.journal.model.journal import Entry

TAINT = "node.kubernetes.io/out-of-service"
"""Kubernetes also stops waiting for a dead worker that has it to confirm a pod's deletion."""
LOST, EVACUATED, OFF = "lost", "evacuated", "off"
"""Its values. The wardens set and lift the first. With the last, the staff vouch for the fence."""

SINCE = "olympiad/lost-since"
"""On a seat's pod: when it was last known to work."""
MOVING = "olympiad/moving"
"""On a seat's pod, and never taken off."""
FENCED = "olympiad/fenced"
"""On a moving pod that can no longer be running. The steward renews its home and deletes it."""


def verdict_on(node: Object) -> str | None:
    taints = node.get("spec", {}).get("taints", ())
    return next((taint.get("value", OFF) for taint in taints if taint["key"] == TAINT), None)


def with_verdict(node: Object, verdict: str | None) -> Object:
    """A merge patch, which fails if the node has changed since."""
    taints = [taint for taint in node.get("spec", {}).get("taints", ()) if taint["key"] != TAINT]
    taints += [{"key": TAINT, "value": verdict, "effect": "NoSchedule"}] if verdict else []
    version = node["metadata"]["resourceVersion"]
    return {"metadata": {"resourceVersion": version}, "spec": {"taints": taints}}


def marks_on(pod: Object) -> Object:
    marks: Object = pod.get("metadata", {}).get("annotations", {})
    return marks


def outage_of(pod: Object) -> Entry:
    """The `down` entry of a marked pod.

    A warden and the steward both submit it, since either may be the one lost.
    """
    since = marks_on(pod)[SINCE]
    down = Down(why=f"its worker {pod['spec']['nodeName']} was lost or evacuated")
    return down.stored() | {"id": f"down-{pod['metadata']['uid']}-{since}", "at": float(since)}
