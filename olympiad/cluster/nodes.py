"""Which Kubernetes node each host of the stack file is."""

from collections.abc import Iterable, Sequence

from lightkube.resources.core_v1 import Node

from olympiad.cluster.kube import Access, Object
from olympiad.errors import BadInput
from olympiad.prose import listed


async def find_nodes(access: Access, hosts: Sequence[str]) -> dict[str, str]:
    if not hosts:
        return {}
    async with access.client() as client:
        return match_nodes(hosts, [node.to_dict() async for node in client.list(Node)])


async def can_prefer_a_node(access: Access) -> bool:
    """Whether a Service can keep traffic on the node that it comes from."""
    version = await access.read("/version")
    return int(version["minor"].rstrip("+")) >= 34


def index_nodes(nodes: Iterable[Object]) -> dict[str, Object]:
    """Each node under its name and under every address that it has."""
    index = {node["metadata"]["name"]: node for node in nodes}
    for node in list(index.values()):
        for entry in node["status"].get("addresses", ()):
            index.setdefault(entry["address"].lower(), node)
    return index


def match_nodes(hosts: Sequence[str], nodes: Iterable[Object]) -> dict[str, str]:
    """The node's name for each host."""
    names = {alias: node["metadata"]["name"] for alias, node in index_nodes(nodes).items()}
    if unknown := [host for host in hosts if host not in names]:
        raise BadInput(
            f"pools: the cluster has no node with the name or address {listed(unknown)}; "
            f"its nodes are {listed(sorted(set(names.values())))}"
        )
    first: dict[str, str] = {}
    for host in hosts:
        if (other := first.setdefault(names[host], host)) != host:
            raise BadInput(f"pools: {other} and {host} are the same node, {names[host]}")
    return {host: names[host] for host in hosts}
