"""Why one worker cannot take its seats. Pure."""

from olympiad.cluster.kube import Object
from olympiad.cluster.readiness.diagnosis import Holdup
from olympiad.config.pools import Gpu


def diagnose_worker(node: Object | None, gpu: Gpu | None) -> Holdup | None:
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

    # Helm, the operator and the MIG manager all report success with no slice made. Only count.
    count = int(node["status"].get("allocatable", {}).get(gpu.resource, 0))
    if count >= gpu.slices:
        return None
    short = f"it offers {count} of {gpu.slices} {gpu.resource}"
    match node["metadata"].get("labels", {}).get("nvidia.com/mig.config.state"):
        case "failed":
            return Holdup(
                "unable to cut its cards",
                f"{short}; read the log of its nvidia-mig-manager pod, then delete that to retry",
            )
        case "pending" | "rebooting":
            return Holdup("cutting its cards")
    return Holdup("short of slices", f"{short}; a driver takes some minutes to build")
