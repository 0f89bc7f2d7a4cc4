"""Which Helm charts an event installs."""

from dataclasses import dataclass

from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import ChartName


@dataclass(frozen=True)
class Chart:
    name: ChartName
    version: str
    repository: str


def charts_of(event: Event) -> dict[ChartName, Chart]:
    versions, sources = event.versions, event.sources
    has_gpus = any(pool.gpu for pool in event.pools.values())
    wanted = {
        # A cluster that exists has its own way with GPUs.
        Chart("gpu-operator", versions.gpu_operator, sources.gpu_operator): (
            event.cluster.rke2 and has_gpus
        ),
        Chart("csi-driver-nfs", versions.csi_driver_nfs, sources.csi_driver_nfs): (
            event.storage.mounter == "csi"
        ),
        Chart("cert-manager", versions.cert_manager, sources.cert_manager): (
            not event.tls.certificate
        ),
        Chart(
            "kube-prometheus-stack", versions.kube_prometheus_stack, sources.kube_prometheus_stack
        ): event.monitored,
    }
    return {
        chart.name: chart
        for chart, needed in wanted.items()
        if needed and chart.name not in event.cluster.installed
    }
