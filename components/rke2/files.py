"""RKE2's settings on one host. Pure.

Nothing here may depend on which other workers there are, or adding one would restart them all.
"""

import json
from collections.abc import Mapping
from typing import Any

from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack import yaml_text
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.pools import Reserve
from olympiad.config.stack.values.addresses import node_name
from olympiad.config.stack.values.quantities import MIB, format_cpu, format_size

_DATA = "/var/lib/rancher/rke2"


def role_of(event: Event, host: str) -> str:
    return "server" if host in event.cluster.servers else "agent"


def interface_of(event: Event) -> str:
    """The interface that the stack file names for the pods' traffic, or an empty text."""
    return (event.cluster.rke2 and event.cluster.rke2.interface) or ""


def node_files(event: Event, keyring: Keyring, host: str) -> dict[str, str]:
    """A host's RKE2 files, by path. RKE2 must restart when one of these changes."""
    pool = event.pool_of(host)
    kubelet = _kubelet(event.pools[pool].reserve if pool else Reserve())
    proxy = "".join(f"{name}={value}\n" for name, value in proxy_settings(event).items())
    return {
        "/etc/rancher/rke2/config.yaml": _yaml(_config(event, keyring, host)),
        "/etc/rancher/rke2/registries.yaml": _yaml(_registries(event)),
        # RKE2 would make up a node password, and a reinstalled host could then not take its old
        # name.
        "/etc/rancher/node/password": keyring.key("node", node_name(host)),
        f"/etc/default/rke2-{role_of(event, host)}": proxy or "# No proxy.\n",
        f"{_DATA}/agent/etc/kubelet.conf.d/50-olympiad.conf": _yaml(kubelet),
    }


def manifests(event: Event, host: str) -> dict[str, str]:
    """A server's manifests, by path. It applies these while it runs."""
    if role_of(event, host) != "server":
        return {}
    return {
        f"{_DATA}/server/manifests/olympiad-{chart}.yaml": _yaml(
            {
                "apiVersion": "helm.cattle.io/v1",
                "kind": "HelmChartConfig",
                "metadata": {"name": chart, "namespace": "kube-system"},
                "spec": {"valuesContent": json.dumps(values)},
            }
        )
        for chart, values in packaged_values(event).items()
    }


def packaged_values(event: Event) -> dict[str, Mapping[str, Any]]:
    """Values for the charts that RKE2 installs by itself."""
    to_https = {"to": "websecure", "scheme": "https", "permanent": True}
    return {
        "rke2-canal": {"flannel": {"iface": interface_of(event)}},
        "rke2-traefik": {
            "ports": {
                "web": {"http": {"redirections": {"entryPoint": to_https}}},
                # By default an upload is cut off after a minute.
                "websecure": {"transport": {"respondingTimeouts": {"readTimeout": "1h"}}},
            },
            # Busy seats on its node must neither starve it nor get it evicted.
            "priorityClassName": "system-cluster-critical",
            "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}},
        },
    }


def proxy_settings(event: Event) -> dict[str, str]:
    if not (proxy := event.sources.proxy):
        return {}
    inner = (str(event.network.pods), str(event.network.services), ".svc", ".cluster.local")
    direct = (*event.sources.direct, *inner)
    return {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, "NO_PROXY": ",".join(direct)}


def _config(event: Event, keyring: Keyring, host: str) -> dict[str, Any]:
    """A host's config.yaml, less the server to join and the node's address, which join.sh adds on
    the host.
    """
    # An agent is never given the servers' token, which grants admin rights.
    if role_of(event, host) == "agent":
        return {"node-name": node_name(host), "token": keyring.key("agent-token")}
    api = event.cluster.rke2 and event.cluster.rke2.api
    return {
        "node-name": node_name(host),
        "token": keyring.key("server-token"),
        "agent-token": keyring.key("agent-token"),
        "tls-san": [host, *([api.partition(":")[0]] if api else [])],
        "cluster-cidr": str(event.network.pods),
        "service-cidr": str(event.network.services),
        "cluster-dns": str(event.network.services[10]),
        "cni": "canal",  # It enforces NetworkPolicy.
        "ingress-controller": "traefik",
        "embedded-registry": True,
        "etcd-snapshot-schedule-cron": "*/30 * * * *",
        "etcd-snapshot-retention": 48,
        "etcd-snapshot-compress": True,
    }


def _registries(event: Event) -> dict[str, Any]:
    """The contents of registries.yaml. The nodes share the images of every registry that it names,
    and "*" names them all.
    """
    mirrors = {name: {"endpoint": list(urls)} for name, urls in event.sources.mirrors.items()}
    return {"mirrors": {"*": {}, **mirrors}}


def _kubelet(reserve: Reserve) -> dict[str, Any]:
    # The other three quarters are for the cluster's own pods, which must fit beside the seats.
    cpu, memory = reserve.cpu // 4, reserve.memory // 4 // MIB * MIB
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "singleProcessOOMKill": True,  # A kernel that runs out of memory dies alone.
        "podPidsLimit": 8192,
        "systemReserved": {"cpu": format_cpu(cpu), "memory": format_size(memory)},
        "evictionHard": {
            "memory.available": "200Mi",
            "imagefs.available": "5%",
            "nodefs.available": "5%",
        },
    }


def _yaml(document: Mapping[str, Any]) -> str:
    return yaml_text.dump(document, width=4096)
