"""Prometheus, Alertmanager, Grafana and the exporters. The rest is in components/monitoring."""

from typing import Any

from olympiad.config.stack.event import Event
from olympiad.names import POOL_LABEL

GRAFANA, GRAFANA_LOGIN, ALERTMANAGER_CONFIG = "grafana", "grafana-login", "alertmanager-config"
VOLUMES = {"alertmanager": "1Gi", "prometheus": "20Gi"}
BY_NODE = [{"sourceLabels": ["__meta_kubernetes_pod_node_name"], "targetLabel": "node"}]

_NAME, _CLAIM = "hall", "data"
# RKE2 keeps most of these to its loopback, and no alert of ours reads them.
_UNWATCHED = (
    "coreDns",
    "kubeApiServer",
    "kubeControllerManager",
    "kubeEtcd",
    "kubeProxy",
    "kubeScheduler",
)


def claim_name(program: str) -> str:
    """The name of the claim that the chart's StatefulSet for that program looks for."""
    return f"{_CLAIM}-{program}-{_NAME}-{program}-0"


def values(event: Event) -> dict[str, Any]:
    picked = ("podMonitor", "rule", "serviceMonitor")
    return {
        "fullnameOverride": _NAME,
        "defaultRules": {"create": False},  # Their runbooks are on the internet.
        **{part: {"enabled": False} for part in _UNWATCHED},
        "prometheus": {
            "prometheusSpec": {
                **{f"{kind}SelectorNilUsesHelmValues": False for kind in picked},
                "scrapeInterval": "15s",
                "evaluationInterval": "15s",
                "retention": f"{event.monitoring.retention.total_seconds():.0f}s",
                "retentionSize": "15GB",
                "storageSpec": _storage(event, "prometheus"),
            }
        },
        "alertmanager": {
            "alertmanagerSpec": {
                "useExistingSecret": True,
                "configSecret": ALERTMANAGER_CONFIG,
                "storage": _storage(event, "alertmanager"),
            }
        },
        "grafana": _grafana(event),
        "kube-state-metrics": {"metricLabelsAllowlist": [f"nodes=[{POOL_LABEL}]"]},
        "prometheus-node-exporter": {
            "extraArgs": [
                "--collector.mountstats",
                # Asking an NFS mount for its size would hang just when NFS does.
                "--collector.filesystem.mount-points-exclude=^/(dev|proc|run|sys|var/lib/kubelet/.+)($|/)",
            ],
            "prometheus": {"monitor": {"relabelings": BY_NODE}},
        },
    }


def _storage(event: Event, program: str) -> dict[str, Any]:
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "resources": {"requests": {"storage": VOLUMES[program]}},
    }
    chosen = {"storageClassName": name} if (name := event.monitoring.storage_class) else {}
    return {"volumeClaimTemplate": {"metadata": {"name": _CLAIM}, "spec": spec | chosen}}


def _grafana(event: Event) -> dict[str, Any]:
    quiet = ("check_for_plugin_updates", "check_for_updates", "reporting_enabled")
    return {
        "fullnameOverride": GRAFANA,
        "admin": {"existingSecret": GRAFANA_LOGIN},
        "defaultDashboardsEnabled": False,
        "service": {"portName": "http"},
        "grafana.ini": {
            "analytics": dict.fromkeys(quiet, False),
            "dashboards": {"default_home_dashboard_path": "/tmp/dashboards/hall.json"},
            "news": {"news_feed_enabled": False},
            "plugins": {"preinstall_disabled": True},
            "security": {"cookie_secure": True, "disable_gravatar": True},
            "server": {"domain": event.grafana, "root_url": event.about.url(event.grafana)},
        },
    }
