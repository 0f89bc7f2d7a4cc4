"""NVIDIA's GPU Operator: the driver, the container toolkit, MIG and the device plugin."""

from importlib.resources import files
from typing import Any

from olympiad.cluster.readiness.workers import ANY_TAINT, LAYOUT
from olympiad.components.rke2.files import proxy_settings
from olympiad.config.stack import yaml_text
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.pools import WHOLE, Gpu
from olympiad.config.stack.values.gpus import CATALOGUE
from olympiad.config.stack.values.placements import room_beside

_METRICS = files(__package__) / "dcgm-metrics.csv"


def values(event: Event, *, tolerant: bool = True) -> dict[str, Any]:
    """The chart's values.

    `tolerant` is false only to keep an earlier release's hall as it is until its round ends.
    """
    gpus = [pool.gpu for pool in event.pools.values() if pool.gpu]
    # Every way to cut these cards, so that a running manager already knows the next layout.
    cuts = [
        Gpu(model=gpu.model, mig=mig, extra=extra)
        for gpu in gpus
        for mig in CATALOGUE.get(gpu.model, ())
        for extra in (None, *room_beside(gpu.model, mig))
    ]
    layouts = {WHOLE: [{"devices": "all", "mig-enabled": False}]} | {
        gpu.layout: [{"devices": "all", "mig-enabled": True, "mig-devices": gpu.cut}]
        for gpu in cuts
    }
    proxy = proxy_settings(event)
    # The pods tolerate any taint, because the operator changes no driver while a node has a driver
    # pod that could not be scheduled there now, as on an evacuated worker. All may be updated at
    # once, because a dead worker would block an update that goes one at a time.
    daemons = {"tolerations": [ANY_TAINT], "rollingUpdate": {"maxUnavailable": "100%"}}
    return {
        **({"daemonsets": daemons} if tolerant else {}),
        # Under `single`, a seat could take a whole card in the moment before it is cut.
        "mig": {"strategy": "mixed"},
        "migManager": {
            "config": {
                "create": True,
                "name": "olympiad-mig",
                "data": {"config.yaml": yaml_text.dump({"version": "v1", "mig-configs": layouts})},
            },
            "env": _env({"WITH_REBOOT": "true"}),  # An A100 may need a reboot to enter MIG mode.
        },
        # A seat gets its slice by CDI under runc. NVIDIA's runtime, which would honour an image
        # that asks for every GPU, is not the default and no seat names it.
        "cdi": {"enabled": True},
        "toolkit": {"env": _env({"CONTAINERD_SOCKET": "/run/k3s/containerd/containerd.sock"})},
        "dcgmExporter": {
            "config": {"create": True, "name": "olympiad-metrics", "data": _METRICS.read_text()},
            "serviceMonitor": {"enabled": False},
        },
        "driver": {
            "enabled": any(gpu.driver == "operator" for gpu in gpus),
            "version": event.versions.nvidia_driver,
            # A new driver evicts the seats, which is why `up` refuses one in a round. By default
            # it goes one worker at a time, and gives up at a pod that has an emptyDir.
            "upgradePolicy": {
                "autoUpgrade": True,
                "maxParallelUpgrades": 0,
                "maxUnavailable": "100%",
                "gpuPodDeletion": {"deleteEmptyDir": True},
            },
            "env": _env(proxy | {name.lower(): value for name, value in proxy.items()}),
        },
    }


def node_labels(gpu: Gpu | None) -> dict[str, str]:
    """The node labels that tell the GPU Operator how to cut a worker's cards, and whether to
    install its driver.
    """
    if not gpu:
        return {}
    return {
        LAYOUT: gpu.layout,
        "nvidia.com/gpu.deploy.driver": str(gpu.driver == "operator").lower(),
    }


def _env(variables: dict[str, str]) -> list[dict[str, str]]:
    return [{"name": name, "value": value} for name, value in variables.items()]
