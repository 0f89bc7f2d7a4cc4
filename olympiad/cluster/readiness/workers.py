"""Why one worker cannot take its seats. Pure."""

from collections.abc import Sequence

from olympiad.cluster.kube import Object
from olympiad.cluster.readiness.diagnosis import Holdup, last_words
from olympiad.config.stack.sections.pools import Gpu
from olympiad.marshal.hall.model.kube_objects import container_statuses
from olympiad.prose import printable

LAYOUT, LAYOUT_STATE = "nvidia.com/mig.config", "nvidia.com/mig.config.state"
"""The node labels that ask the MIG manager for a layout, and in which it says how that went."""
ANY_TAINT = {"operator": "Exists", "effect": "NoSchedule"}
"""The toleration of the GPU Operator's pods."""
UNABLE_TO_CUT = "unable to cut its cards"
_DRIVER, _UPGRADE = "nvidia-driver-ctr", "nvidia.com/gpu-driver-upgrade-state"


def diagnose_worker(
    node: Object | None, gpu: Gpu | None, gpu_pods: Sequence[Object] = (), driver: str = ""
) -> Holdup | None:
    """Why a worker cannot take its seats, if it cannot. `driver` is the version that the hall's own
    GPU Operator has been asked for.
    """
    if node is None:
        return Holdup("not in the cluster", "restart RKE2 on it, or take it out of its pool")
    conditions = {each["type"]: each for each in node["status"].get("conditions", ())}
    if (ready := conditions.get("Ready", {})).get("status") != "True":
        return Holdup(
            "down",
            f"{ready.get('message', 'no word')} To go on without it: `olympiad node evacuate`.",
        )
    if not gpu or not gpu.slices:
        return None

    # Helm, the operator and the MIG manager can all report success with no slice made, so only the
    # number of slices that the node offers is trusted.
    short = " and ".join(
        f"{offered(node, resource)} of {wanted} {resource}"
        for resource, wanted in gpu.offers.items()
        if offered(node, resource) < wanted
    )
    own = [pod for pod in gpu_pods if pod["spec"].get("nodeName") == node["metadata"]["name"]]
    changing = driver_change(node, own, driver) if driver else None
    if not short and not changing:
        return None
    short = f"it offers {short}"
    # The others fail for lack of the driver.
    for pod in sorted(own, key=lambda pod: "driver" not in pod["metadata"]["name"]):
        if why := _failure(pod):
            return Holdup("held up by the GPU Operator", f"{pod['metadata']['name']}: {why}")
    if changing:
        return changing
    match node["metadata"].get("labels", {}).get(LAYOUT_STATE):
        case "failed":
            return Holdup(
                UNABLE_TO_CUT,
                f"{short}; read the log of its nvidia-mig-manager pod, then delete that to retry",
            )
        case "pending" | "rebooting":
            return Holdup("cutting its cards")
    return Holdup("short of slices", f"{short}; a driver takes some minutes to build")


def offered(node: Object, resource: str) -> int:
    return int(node["status"].get("allocatable", {}).get(resource, 0))


def driver_change(node: Object, pods: Sequence[Object], wanted: str) -> Holdup | None:
    """Why a worker does not have the wanted driver yet. Helm finishes before the operator begins
    the change, and until then the old driver's slices look ready.
    """
    state = node["metadata"].get("labels", {}).get(_UPGRADE)
    if state == "upgrade-failed":
        again = f"mend the cause, then label the node {_UPGRADE}=upgrade-required"
        return Holdup("unable to change its driver", f"read the gpu-operator pod's log; {again}")
    if has_old_driver(pods, wanted) or state not in (None, "", "upgrade-done"):
        return Holdup(f"changing to the driver {wanted}")
    return None


def has_old_driver(pods: Sequence[Object], wanted: str) -> bool:
    containers = (each for pod in pods for each in pod["spec"].get("containers", ()))
    return any(c["name"] == _DRIVER and f":{wanted}-" not in c["image"] for c in containers)


def _failure(pod: Object) -> str | None:
    for each in container_statuses(pod):
        waiting, end = each["state"].get("waiting", {}), each.get("lastState", {}).get("terminated")
        if "Image" in waiting.get("reason", ""):
            return printable(waiting.get("message") or waiting["reason"])
        if end and end["exitCode"] and not each["ready"]:
            said = "it ran out of memory" if end.get("reason") == "OOMKilled" else last_words(end)
            return f"{each['name']} keeps failing, {said}; read its log"
    return None
