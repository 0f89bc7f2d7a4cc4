"""The scripts beside this file, each with its values. Pure."""

from collections.abc import Collection, Mapping
from importlib.resources import files

from olympiad.cluster.readiness.workers import LAYOUT
from olympiad.components.charts.gpu_operator import node_labels
from olympiad.components.charts.kube_prometheus_stack import VOLUMES
from olympiad.components.rke2.files import (
    interface_of,
    manifests,
    node_files,
    proxy_settings,
    role_of,
)
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.firewall import PROGRAM, VXLAN_PORT, closed_tcp_ports
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import Rke2
from olympiad.config.stack.values.addresses import address_of, node_name
from olympiad.deploy.hosts.script import Script, Value
from olympiad.names import MONITORING_FOLDER, MONITORING_LABEL, POOL_LABEL

_HERE = files(__package__)


def prepare(event: Event, keyring: Keyring, host: str, uploads: Mapping[str, str]) -> Script:
    values: dict[str, Value] = {
        "identity": _identity(event, keyring, host),
        "version": event.versions.rke2,
        "releases": event.sources.rke2,
        "uploads": uploads,
        "nfs_client": keyring.key("nfs-client", node_name(host))[:32],
        "mounter": event.storage.mounter or "",
        "interface": interface_of(event),
        "servers": sorted(event.cluster.servers),
        "folders": [
            f"{MONITORING_FOLDER}/{each}" for each in VOLUMES if host in event.cluster.servers
        ],
    }
    return Script(_HERE / "prepare.sh", host, values | proxy_values(event), ["node.sh"])


def firewall(event: Event, rke2: Rke2, host: str, reported: Collection[str]) -> Script:
    """The script that sets one node's firewall rules.

    `reported` are the addresses that the nodes printed while they were prepared.
    """
    known = {*reported, *filter(address_of, event.nodes), *map(str, rke2.admit)}
    values: dict[str, Value] = {
        "program": PROGRAM,
        "text": (_HERE / "olympiad-firewall.sh").read_text(),
        "hosts": [each for each in event.nodes if not address_of(each)],
        "admitted": sorted(known),
        "ports": [*(f"tcp {port}" for port in closed_tcp_ports(rke2)), f"udp {VXLAN_PORT}"],
        "pods": str(event.network.pods),
        "services": str(event.network.services),
    }
    return Script(_HERE / "firewall.sh", host, values)


def join(event: Event, keyring: Keyring, host: str) -> Script:
    servers = event.cluster.servers
    values: dict[str, Value] = {
        "identity": _identity(event, keyring, host),
        "node": node_name(host),
        "role": role_of(event, host),
        "version": event.versions.rke2,
        "founder": "yes" if host == servers[0] else "no",
        "peers": [server for server in servers if server != host],
        "interface": interface_of(event),
        "firewall": PROGRAM,
        "files": node_files(event, keyring, host),
        "manifests": manifests(event, host),
    }
    return Script(_HERE / "join.sh", host, values, ["node.sh"])


def members(event: Event) -> Script:
    def labels(host: str) -> str:
        pool = event.pool_of(host)
        wanted = {POOL_LABEL: pool, MONITORING_LABEL: host == event.cluster.servers[0] and "true"}
        wanted |= node_labels(event.pools[pool].gpu) if pool else {}
        wanted.pop(LAYOUT, None)
        return " ".join(f"{key}={value}" if value else f"{key}-" for key, value in wanted.items())

    values = {"labels": {node_name(host): labels(host) for host in sorted(event.nodes)}}
    values["first_labels"] = {
        node_name(host): f"{LAYOUT}={pool.gpu.layout}"
        for _, pool in sorted(event.pools.items())
        if pool.gpu
        for host in pool.hosts
    }
    return Script(_HERE / "members.sh", event.cluster.servers[0], values)


def proxy_values(event: Event) -> dict[str, Value]:
    return {
        "proxy": event.sources.proxy or "",
        "no_proxy": proxy_settings(event).get("NO_PROXY", ""),
    }


def _identity(event: Event, keyring: Keyring, host: str) -> str:
    """What a node cannot change without being installed anew."""
    cluster = keyring.key("cluster", f"{event.network.pods} {event.network.services}")[:16]
    return f"{role_of(event, host)} {node_name(host)} {cluster}"
