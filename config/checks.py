"""What cannot work although each value is well formed.

A check's parameters name the sections that it reads. It runs whenever those are valid, so a
mistake in one section hides nothing in the others.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from olympiad.config.addresses import address_of
from olympiad.config.capacity import Room, rooms
from olympiad.config.cluster import Cluster
from olympiad.config.gpus import CATALOGUE
from olympiad.config.network import Network
from olympiad.config.pools import Pools
from olympiad.config.quantities import format_cpu, format_size
from olympiad.config.seats import SERVER_MEMORY, Seats
from olympiad.config.sources import Sources
from olympiad.config.storage import Storage
from olympiad.errors import Problem
from olympiad.prose import counted, listed

NFS_PORTS = {111, 2049}


def cards_have_their_profiles(pools: Pools) -> Iterator[Problem]:
    for name, pool in pools.items():
        if not (gpu := pool.gpu) or gpu.slices:
            continue
        if profiles := CATALOGUE.get(gpu.model):
            message = f"{gpu.model} has no profile {gpu.mig}; it has {listed(profiles)}"
            yield Problem(f"pools.{name}.gpu.mig", message)
        else:
            message = f"{gpu.model} is none of the cards with MIG: {listed(CATALOGUE)}"
            yield Problem(f"pools.{name}.gpu.model", f"{message}. Without mig, any card will do")


def workers_are_listed_once(pools: Pools) -> Iterator[Problem]:
    owners: dict[str, str] = {}
    for name, pool in pools.items():
        if twice := _repeated(pool.hosts):
            yield Problem(f"pools.{name}.hosts", f"listed twice: {listed(twice)}")
        if taken := [f"{host} (pool {owners[host]})" for host in pool.hosts if host in owners]:
            yield Problem(f"pools.{name}.hosts", f"listed twice: {listed(taken)}")
        owners |= dict.fromkeys(pool.hosts, name)


def servers_are_listed_once(cluster: Cluster) -> Iterator[Problem]:
    if twice := _repeated(cluster.servers):
        yield Problem("cluster.rke2.servers", f"listed twice: {listed(twice)}")


def seats_fit(pools: Pools, seats: Seats) -> Iterator[Problem]:
    if unknown := [name for name in seats.pool if name not in pools]:
        yield Problem("seats.pool", f"no pool is called {listed(unknown)}; see {listed(pools)}")
        return
    available = rooms(pools, seats)
    if (capacity := sum(room.capacity for room in available)) < seats.count:
        limits = "".join(f"\n    {_limits(room, seats)}" for room in available)
        message = f"{counted(seats.count, 'seat')} asked for, but there is room for {capacity}"
        yield Problem("seats.count", f"{message}; add workers or give each seat less{limits}")


def memory_covers_its_volumes(seats: Seats) -> Iterator[Problem]:
    if seats.shm_size + seats.scratch_size + SERVER_MEMORY > seats.memory:
        yield Problem(
            "seats.memory",
            f"{format_size(seats.memory)} must hold shm ({format_size(seats.shm_size)}), scratch "
            f"({format_size(seats.scratch_size)}) and JupyterLab ({format_size(SERVER_MEMORY)})",
        )


def networks_are_apart(network: Network) -> Iterator[Problem]:
    if network.pods.overlaps(network.services):
        yield Problem("network.services", f"{network.services} overlaps network.pods")
    for index, allowed in enumerate(network.allow):
        for key, inner in (("pods", network.pods), ("services", network.services)):
            if allowed.cidr.overlaps(inner):
                yield Problem(
                    f"network.allow[{index}].cidr",
                    f"{allowed.cidr} overlaps network.{key} ({inner}), where other seats are",
                )
    if twice := _repeated(tuple(allowed.name for allowed in network.allow)):
        yield Problem("network.allow", f"two destinations are called {listed(twice)}")


def nodes_are_outside_the_networks(
    network: Network, cluster: Cluster, pools: Pools
) -> Iterator[Problem]:
    hosts = (*cluster.servers, *(host for pool in pools.values() for host in pool.hosts))
    addresses = [address for host in dict.fromkeys(hosts) if (address := address_of(host))]
    for key, inner in (("pods", network.pods), ("services", network.services)):
        if inside := [address for address in addresses if address in inner]:
            message = f"{inner} overlaps the hosts {listed(inside)}; set it to a range not in use"
            yield Problem(f"network.{key}", message)
    for index, allowed in enumerate(network.allow):
        if inside := [address for address in addresses if address in allowed.cidr]:
            yield Problem(
                f"network.allow[{index}].cidr",
                f"{allowed.cidr} overlaps the cluster's nodes ({listed(inside)}), "
                "which seats must not reach; narrow it",
            )


def every_node_gets_a_pod_range(
    network: Network, cluster: Cluster, pools: Pools
) -> Iterator[Problem]:
    nodes = len({*cluster.servers, *(host for pool in pools.values() for host in pool.hosts)})
    if cluster.rke2 and nodes > (room := network.pods.num_addresses // 256):
        message = f"each node takes a /24, so {network.pods} has room for {room} of the {nodes}"
        yield Problem("network.pods", message)


def nfs_is_out_of_reach(network: Network, storage: Storage) -> Iterator[Problem]:
    if not storage.nfs or not (server := address_of(storage.nfs.host)):
        return
    for key, inner in (("pods", network.pods), ("services", network.services)):
        if server in inner:
            message = f"{inner} overlaps the NFS server {server}; set it to a range not in use"
            yield Problem(f"network.{key}", message)
    for index, allowed in enumerate(network.allow):
        if server in allowed.cidr and NFS_PORTS.intersection(allowed.ports):
            message = f"opens NFS on {server}, and so every home, to every seat"
            yield Problem(f"network.allow[{index}].ports", message)


def nfs_can_be_set_up(cluster: Cluster, storage: Storage) -> Iterator[Problem]:
    if (nfs := storage.nfs) and not (nfs.existing or nfs.ssh or cluster.rke2):
        yield Problem("storage.nfs", "needs ssh to be set up, or `existing: true` if it already is")


def drivers_need_no_internet(cluster: Cluster, pools: Pools, sources: Sources) -> Iterator[Problem]:
    for name, pool in pools.items():
        if sources.bundle and cluster.rke2 and pool.gpu and pool.gpu.driver == "operator":
            yield Problem(
                f"pools.{name}.gpu.driver",
                "the operator downloads kernel headers to build the driver, which no bundle can "
                "hold; install the driver on the hosts and set this to `host`",
            )


def servers_are_reached_directly(cluster: Cluster, sources: Sources) -> Iterator[Problem]:
    if proxied := [host for host in cluster.servers if sources.is_proxied(host)]:
        message = f"must cover the nodes, or they would reach {listed(proxied)} through the proxy"
        yield Problem("sources.noProxy", message)


CHECKS: tuple[Callable[..., Iterator[Problem]], ...] = (
    servers_are_listed_once,
    workers_are_listed_once,
    cards_have_their_profiles,
    seats_fit,
    memory_covers_its_volumes,
    networks_are_apart,
    nodes_are_outside_the_networks,
    every_node_gets_a_pod_range,
    nfs_is_out_of_reach,
    nfs_can_be_set_up,
    drivers_need_no_internet,
    servers_are_reached_directly,
)


def _repeated(items: tuple[str, ...]) -> list[str]:
    return [item for item, times in Counter(items).items() if times > 1]


def _limits(room: Room, seats: Seats) -> str:
    pool, workers = room.pool, len(room.pool.hosts)
    reasons = {
        "slices": f"{pool.gpu}",
        "CPU": f"{format_cpu(pool.cpu)} cores less {format_cpu(pool.reserve.cpu)} in reserve",
        "memory": f"{format_size(pool.memory)} less {format_size(pool.reserve.memory)} in reserve",
        "pods": "the kubelet's limit",
    }
    short = [
        f"{resource} for {each * workers} ({each} a worker: {reasons[resource]})"
        for resource, each in room.allowed_by.items()
        if resource == room.limited_by or (resource != "pods" and each * workers < seats.count)
    ]
    return f"pool {room.name}, with {counted(workers, 'worker')}, has " + " and ".join(short)
