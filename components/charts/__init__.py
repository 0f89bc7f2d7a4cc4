"""The Helm charts that a hall stands on. Each module here has one chart's values, and is pure."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pulumi
from pulumi_kubernetes.helm import v3 as helm

from olympiad.components.base import Component
from olympiad.components.charts import (
    cert_manager,
    csi_driver_nfs,
    gpu_operator,
    kube_prometheus_stack,
)
from olympiad.config.plan.charts import Chart, charts_of
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import ChartName
from olympiad.deploy.downloads.bundle import Bundle

VALUES: Mapping[ChartName, Callable[[Event], dict[str, Any]]] = {
    "cert-manager": cert_manager.values,
    "csi-driver-nfs": csi_driver_nfs.values,
    "gpu-operator": gpu_operator.values,
    "kube-prometheus-stack": kube_prometheus_stack.values,
}


@dataclass(frozen=True)
class ChartsArgs:
    event: Event
    bundle: Bundle | None
    tolerant: bool = True
    """Whether the GPU Operator's pods tolerate any taint."""


class Charts(Component):
    releases: list[helm.Release]

    def __init__(
        self, name: str, args: ChartsArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        held = (
            {}
            if args.tolerant
            else {"gpu-operator": gpu_operator.values(args.event, tolerant=False)}
        )
        self.releases = [
            install(
                self,
                f"{name}-{chart.name}",
                args.event,
                chart,
                args.bundle,
                chart.name,
                values=held.get(chart.name),
            )
            for chart in charts_of(args.event).values()
            if chart.name != "kube-prometheus-stack"  # Seats do not wait for monitoring.
        ]
        self.register_outputs({})


def install(
    owner: Component,
    name: str,
    event: Event,
    chart: Chart,
    bundle: Bundle | None,
    namespace: str,
    *after: pulumi.Resource,
    values: dict[str, Any] | None = None,
) -> helm.Release:
    """Install a chart as a Helm release. Pulumi's `Chart` resource will not do, because these
    charts have hooks.
    """
    local = bundle.chart(chart) if bundle else None
    return helm.Release(
        name,
        name=chart.name,
        namespace=namespace,
        create_namespace=True,
        chart=str(local.path) if local else chart.name,
        version=chart.version,
        repository_opts=None if local else helm.RepositoryOptsArgs(repo=chart.repository),
        values=values or VALUES[chart.name](event),
        timeout=900,
        opts=owner.child(*after),
    )
