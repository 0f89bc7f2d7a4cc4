"""What the wardens and the staff write on nodes and pods."""

from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.journal.model.entries import Down
from olympiad.marshal.journal.model.journal import Entry

TAINT = "node.kubernetes.io/out-of-service"
"""The taint of a worker that is out of service. Kubernetes then deletes its pods without waiting
for it to confirm.
"""
LOST, EVACUATED, OFF = "lost", "evacuated", "off"
"""The taint's values. The wardens set and lift `LOST`. `OFF` is the staff's word that the machine
is switched off, so no fence is waited for.
"""

SINCE = "olympiad/lost-since"
"""The annotation on a seat's pod that says when it was last known to work."""
MOVING = "olympiad/moving"
"""The annotation on a seat's pod that is to move to another worker. It is never removed."""
FENCED = "olympiad/fenced"
"""The annotation on a moving pod that can no longer be running. The steward then renews its home
and deletes it.
"""
EXTRA_SLICE = "olympiad/extra-slice"
"""The annotation on the pod of a sheltered seat, which names its slice's profile."""


def verdict_on(node: Object) -> str | None:
    taints = node.get("spec", {}).get("taints", ())
    return next((taint.get("value", OFF) for taint in taints if taint["key"] == TAINT), None)


def with_verdict(node: Object, verdict: str | None) -> Object:
    """The merge patch that gives a node that verdict. It fails if the node has changed since it was
    read.
    """
    taints = [taint for taint in node.get("spec", {}).get("taints", ()) if taint["key"] != TAINT]
    taints += [{"key": TAINT, "value": verdict, "effect": "NoSchedule"}] if verdict else []
    version = node["metadata"]["resourceVersion"]
    return {"metadata": {"resourceVersion": version}, "spec": {"taints": taints}}


def marks_on(pod: Object) -> Object:
    marks: Object = pod.get("metadata", {}).get("annotations", {})
    return marks


def extra_slice_of(pod: Object) -> str | None:
    return marks_on(pod).get(EXTRA_SLICE)


def outage_of(pod: Object) -> Entry:
    """The `down` entry of a marked pod.

    A warden and the steward both submit it, since either may be the one lost.
    """
    since = marks_on(pod)[SINCE]
    down = Down(why=f"its worker {pod['spec']['nodeName']} was lost or evacuated")
    return down.stored() | {"id": f"down-{pod['metadata']['uid']}-{since}", "at": float(since)}
