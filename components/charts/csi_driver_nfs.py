"""csi-driver-nfs, which mounts the share on the workers."""

from typing import Any

from olympiad.config.stack.event import Event


def values(_: Event) -> dict[str, Any]:
    return {
        "controller": {"defaultOnDeletePolicy": "retain", "enableSnapshotter": False},
        "externalSnapshotter": {"enabled": False},  # RKE2 has its own.
        # With an fsGroup policy, the kubelet would walk a whole home at every start of a seat.
        "feature": {"enableFSGroupPolicy": False},
    }
