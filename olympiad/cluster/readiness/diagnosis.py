"""Why one pod is not ready, in an organiser's words. Pure."""

from typing import NamedTuple

from olympiad.cluster.kube import Object
from olympiad.marshal.hall.model.kube_objects import container_of, exit_of, last_end
from olympiad.marshal.recovery.model.marks import MOVING, SINCE, marks_on
from olympiad.names import BORROWED
from olympiad.prose import printable

_NO_IMAGE = {"ErrImageNeverPull", "ErrImagePull", "ImagePullBackOff", "InvalidImageName"}


class Holdup(NamedTuple):
    state: str
    cause: str | None = None
    """What Kubernetes complains of. If it has no complaint, waiting should be enough."""


WAITING = Holdup("waiting for spare room")
"""The state of a seat on a borrowed place that has no room. It may stay so, and nothing waits for
it.
"""
PULLING = Holdup("pulling the image or mounting")
STRANDED = "stranded"
CHOICES = """\
For a stranded seat, you can:
  mend its worker: the seat goes on by itself, with its kernels if the worker was only cut off
  if its pool has gpu.extra, start it now on a slower slice: `olympiad seat shelter SEAT...`
  add a worker to its pool and run `olympiad up`, which is allowed in a round; it then moves there
  free a place: take an absentee off the roster, and run `olympiad up --no-wait --override REASON`
  stop the clock for all with `olympiad round pause`, or repay it with `olympiad seat extend`"""


def diagnose(pod: Object, warning: str | None, *, pull_began: bool = False) -> Holdup | None:
    """Why a pod is not ready.

    `warning` is the latest that Kubernetes has recorded about this pod, and `pull_began` whether a
    pull of its image has begun since. The pod's status shows the last failure until a pull ends.
    """
    status = pod.get("status", {})
    conditions = {condition["type"]: condition for condition in status.get("conditions", ())}
    borrows = pod["spec"].get("priorityClassName") == BORROWED
    if MOVING in marks_on(pod):
        return Holdup("moving")
    if SINCE in marks_on(pod):
        lost = f"{pod['spec']['nodeName']} is lost, and no other has room"
        return WAITING if borrows else Holdup(STRANDED, lost)
    if "deletionTimestamp" in pod["metadata"]:
        return Holdup("stopping", f"its old pod is still on {pod['spec'].get('nodeName')}")
    if conditions.get("Ready", {}).get("status") == "True":
        return None
    if "nodeName" not in pod["spec"]:
        verdict = conditions.get("PodScheduled", {}).get("message", "")
        if "Insufficient" in verdict and borrows:
            return WAITING
        # Only the first sentence of the scheduler's message gives the cause.
        return Holdup("without a worker", verdict.partition(". ")[0] or None)
    if status.get("phase") == "Failed":
        return Holdup("turned away by its worker", status.get("message"))

    container = container_of(pod)
    state = container.get("state", {})
    waiting = state.get("waiting", {})
    if pull_began and waiting.get("reason") in (*_NO_IMAGE, "ContainerCreating"):
        return PULLING
    if waiting.get("reason") in _NO_IMAGE:
        return Holdup("unable to pull the image", waiting.get("message"))
    # A pod that still looks ready has a kubelet that has stopped reporting.
    if container.get("ready"):
        return Holdup("on a worker that does not answer", pod["spec"]["nodeName"])
    if end := state.get("terminated") or last_end(container):
        return Holdup("crashing", last_words(end))
    if "running" in state:
        return Holdup("starting")
    if cause := waiting.get("message") or warning:
        return Holdup("not started", cause)
    return PULLING


def last_words(end: Object) -> str:
    if end.get("reason") == "OOMKilled":
        return "it ran out of memory; raise seats.memory"
    lines = [printable(line) for line in end.get("message", "").strip().splitlines()[-2:]]
    return " | ".join([exit_of(end), *lines])
