"""Prometheus and Grafana, with the hall's own rules, alerts and dashboards."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pulumi
from pulumi_kubernetes.apiextensions import CustomResource
from pulumi_kubernetes.core import v1 as core

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.charts import install
from olympiad.components.charts import kube_prometheus_stack as chart
from olympiad.components.monitoring.alertmanager import alertmanager_config
from olympiad.components.monitoring.dashboards import dashboards
from olympiad.components.monitoring.rules import rule_groups
from olympiad.components.routes import Service, route
from olympiad.components.volumes import on_nodes_with
from olympiad.config.plan.charts import charts_of
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.event import Event
from olympiad.deploy.downloads.bundle import Bundle
from olympiad.marshal.assistant.model.settings import PROXY
from olympiad.marshal.hall.model.keys import Keys
from olympiad.names import (
    APP_LABEL,
    MONITORING_FOLDER,
    MONITORING_LABEL,
    STEWARD,
    SYSTEM_NAMESPACE,
    TRAEFIK_NAMES,
)
from olympiad.names import MONITORING_NAMESPACE as NAMESPACE


def _pod_monitor(app: str) -> dict[str, Any]:
    return {
        "namespaceSelector": {"matchNames": [SYSTEM_NAMESPACE]},
        "selector": {"matchLabels": {APP_LABEL: app}},
        "podMetricsEndpoints": [{"port": "metrics"}],
    }


@dataclass(frozen=True)
class MonitoringArgs:
    event: Event
    keyring: Keyring
    secrets: Mapping[str, str] = field(repr=False)
    bundle: Bundle | None


class Monitoring(Component):
    grafana: dict[str, pulumi.Input[str]] | None = None
    """Grafana's address and login, or None if the cluster's owner runs the monitoring chart."""

    def __init__(
        self, name: str, args: MonitoringArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        event = args.event
        security = {"pod-security.kubernetes.io/enforce": "privileged"}  # For the node exporter.
        ready: pulumi.Resource = core.Namespace(
            name, metadata=meta(NAMESPACE, labels=security), opts=self.child()
        )
        if pinned := charts_of(event).get("kube-prometheus-stack"):
            needs = self._secrets(name, args, ready)
            if event.cluster.rke2:
                needs += [self._claim(name, program, ready) for program in chart.VOLUMES]
            ready = install(self, name, event, pinned, args.bundle, NAMESPACE, *needs)
            route(
                self, name, event, event.grafana, Service(chart.GRAFANA, NAMESPACE), after=[ready]
            )

        watched = [(name, "hall", kind, spec) for kind, spec in _watched(event).items()]
        for app in (STEWARD, PROXY) if event.assistant else (STEWARD,):
            watched.append((f"{name}-{app}", app, "PodMonitor", _pod_monitor(app)))
        for resource, called, kind, spec in watched:
            CustomResource(
                resource,
                api_version="monitoring.coreos.com/v1",
                kind=kind,
                metadata=meta(called, NAMESPACE),
                spec=spec,
                opts=self.child(ready),
            )
        extra = any(pool.gpu and pool.gpu.extra for pool in event.pools.values())
        boards = dashboards(event.about.timezone, extra=extra, assistant=bool(event.assistant))
        core.ConfigMap(
            name,
            metadata=meta("dashboards", NAMESPACE, {"grafana_dashboard": "1"}),
            data={f"{board['uid']}.json": json.dumps(board) for board in boards},
            opts=self.child(ready),
        )
        self.register_outputs({})

    def _secrets(
        self, name: str, args: MonitoringArgs, namespace: pulumi.Resource
    ) -> list[pulumi.Resource]:
        event, password = args.event, Keys(args.keyring.key("grafana")).password("admin")
        self.grafana = {"url": event.about.url(event.grafana), "user": "admin"}
        self.grafana["password"] = pulumi.Output.secret(password)
        config = alertmanager_config(event.monitoring.receivers, args.secrets)
        contents = {
            chart.GRAFANA_LOGIN: {"admin-user": "admin", "admin-password": password},
            chart.ALERTMANAGER_CONFIG: {"alertmanager.yaml": config},
        }
        return [
            core.Secret(
                f"{name}-{called}",
                metadata=meta(called, NAMESPACE),
                string_data=pulumi.Output.secret(data),
                opts=self.child(namespace),
            )
            for called, data in contents.items()
        ]

    def _claim(self, name: str, program: str, namespace: pulumi.Resource) -> pulumi.Resource:
        """A claim on a server's disk: Prometheus cannot use NFS, and must outlive its failure."""
        claim, size = chart.claim_name(program), {"storage": chart.VOLUMES[program]}
        volume = core.PersistentVolume(
            f"{name}-{program}",
            metadata=meta(f"{NAMESPACE}-{program}", annotations=UNAWAITED),
            spec=core.PersistentVolumeSpecArgs(
                access_modes=["ReadWriteOnce"],
                capacity=size,
                claim_ref=core.ObjectReferenceArgs(namespace=NAMESPACE, name=claim),
                local=core.LocalVolumeSourceArgs(path=f"{MONITORING_FOLDER}/{program}"),
                node_affinity=on_nodes_with(MONITORING_LABEL),
                persistent_volume_reclaim_policy="Retain",
            ),
            opts=self.child(),
        )
        return core.PersistentVolumeClaim(
            f"{name}-{program}",
            metadata=meta(claim, NAMESPACE, annotations=UNAWAITED),
            spec=core.PersistentVolumeClaimSpecArgs(
                access_modes=["ReadWriteOnce"],
                resources=core.VolumeResourceRequirementsArgs(requests=size),
                storage_class_name="",
                volume_name=f"{NAMESPACE}-{program}",
            ),
            opts=self.child(namespace, volume),
        )


def _watched(event: Event) -> dict[str, dict[str, Any]]:
    """What Prometheus scrapes, by kind.

    The GPU Operator would make its own monitor only if the CRD was there before it.
    """
    is_traefik = {"key": APP_LABEL, "operator": "In", "values": TRAEFIK_NAMES}
    return {
        "PrometheusRule": {"groups": rule_groups(event)},
        "PodMonitor": {
            "namespaceSelector": {"matchNames": [event.cluster.traefik.namespace]},
            "selector": {"matchExpressions": [is_traefik]},
            "podMetricsEndpoints": [{"port": "metrics"}],
        },
        "ServiceMonitor": {
            "namespaceSelector": {"any": True},
            "selector": {"matchLabels": {"app": "nvidia-dcgm-exporter"}},
            "endpoints": [{"port": "gpu-metrics", "relabelings": chart.BY_NODE}],
        },
    }
