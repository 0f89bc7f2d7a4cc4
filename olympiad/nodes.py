"""Which Kubernetes node each host of the stack file is."""

from collections.abc import Iterable, Sequence

from lightkube.resources.core_v1 import Node

from olympiad.errors import BadInput
from olympiad.kube import Access, Object
from olympiad.prose import listed


async def find_nodes(access: Access, hosts: Sequence[str]) -> dict[str, str]:
    async with access.client() as client:
        return match_nodes(hosts, [node.to_dict() async for node in client.list(Node)])


def match_nodes(hosts: Sequence[str], nodes: Iterable[Object]) -> dict[str, str]:
    """The node's name for each host, which may be that name or any of the node's addresses."""
    names: dict[str, str] = {}
    for node in nodes:
        name = node["metadata"]["name"]
        names[name] = name
        for entry in node["status"].get("addresses", ()):
            names.setdefault(entry["address"].lower(), name)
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
