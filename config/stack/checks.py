"""Checks for settings that are each well formed, but cannot work together.

A check's parameters are named after the sections of the stack file that it reads. The check is made
whenever those sections are valid, so a mistake in one section hides no mistakes in the others.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from ipaddress import IPv4Address

from olympiad.config.people.roster import fold
from olympiad.config.plan.capacity import Allotment, unnamed_demands
from olympiad.config.stack.event import About
from olympiad.config.stack.sections.assistant import Assistant, api_address
from olympiad.config.stack.sections.backup import backup_can_be_made
from olympiad.config.stack.sections.cluster import Cluster
from olympiad.config.stack.sections.network import ASK_FOR_LOGIN_FROM, Destination, Network
from olympiad.config.stack.sections.pools import Pools
from olympiad.config.stack.sections.results import results_can_be_ranked
from olympiad.config.stack.sections.roles import (
    CONTESTANT,
    JURY,
    NO_ACCESS,
    Groups,
    Roles,
    specs_by_role,
)
from olympiad.config.stack.sections.rounds import Round, schedule_problems
from olympiad.config.stack.sections.seats import SERVER_MEMORY, Seats
from olympiad.config.stack.sections.sources import Sources
from olympiad.config.stack.sections.storage import Storage
from olympiad.config.stack.sections.versions import Versions
from olympiad.config.stack.values.addresses import address_of
from olympiad.config.stack.values.gpus import CATALOGUE
from olympiad.config.stack.values.images import NEVER_SHARED, Reference
from olympiad.config.stack.values.quantities import format_size
from olympiad.errors import Problem
from olympiad.marshal.assistant.model.settings import PROXY
from olympiad.prose import listed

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


def seats_fit(pools: Pools, seats: Seats, roles: Roles) -> Iterator[Problem]:
    """Check that the named pools exist, and have room for the seats that are asked for by `count`.

    The seats of a roster are checked later, when the roster is read.
    """
    named = {"seats": seats.pool} | {f"roles.{name}": role.pool for name, role in roles.items()}
    strays = {key: [name for name in names if name not in pools] for key, names in named.items()}
    for key, unknown in strays.items():
        if unknown:
            yield Problem(
                f"{key}.pool", f"no pool is called {listed(unknown)}; see {listed(pools)}"
            )
    if any(strays.values()):
        return
    if shortage := Allotment(pools, unnamed_demands(seats, roles)).shortage:
        yield Problem("seats.count", shortage)


def memory_covers_its_volumes(seats: Seats, roles: Roles) -> Iterator[Problem]:
    spec = specs_by_role(seats, roles)
    own = {f"roles.{name}": spec[name].each for name, role in roles.items() if role.memory}
    for key, each in {"seats": seats, **own}.items():
        if each.shm_size + each.scratch_size + SERVER_MEMORY > each.memory:
            yield Problem(
                f"{key}.memory",
                f"{format_size(each.memory)} must hold shm ({format_size(each.shm_size)}), scratch "
                f"({format_size(each.scratch_size)}) and JupyterLab ({format_size(SERVER_MEMORY)})",
            )


def groups_grant_roles(groups: Groups, roles: Roles) -> Iterator[Problem]:
    known = sorted({CONTESTANT, JURY, NO_ACCESS, *roles})
    for group, role in groups.items():
        if role not in known:
            yield Problem(f"groups.{group}", f"no role is called {role}; see {listed(known)}")
    if twice := _repeated(tuple(map(fold, groups))):
        yield Problem("groups", f"listed twice: {listed(twice)}")


def columns_have_a_roster(seats: Seats, roles: Roles) -> Iterator[Problem]:
    named = {"seats": seats.env} | {f"roles.{name}": role.env for name, role in roles.items()}
    for key, environment in named.items():
        for name in (name for name, each in environment.items() if each.column):
            if not seats.roster:
                yield Problem(f"{key}.env.{name}", "a column needs seats.roster")


def models_have_one_revision(seats: Seats, rounds: tuple[Round, ...]) -> Iterator[Problem]:
    own = {f"rounds[{index}]": each.models for index, each in enumerate(rounds)}
    for key, models in ({"seats": ()} | own).items():
        names = tuple(model.partition("@")[0] for model in {*seats.models, *models})
        if twice := _repeated(names):
            yield Problem(f"{key}.models", f"a seat can have only one revision of {listed(twice)}")
            return


def networks_are_apart(network: Network, roles: Roles) -> Iterator[Problem]:
    if network.pods.overlaps(network.services):
        yield Problem("network.services", f"{network.services} overlaps network.pods")
    for place, allowed in _destinations(network, roles):
        for key, inner in (("pods", network.pods), ("services", network.services)):
            if allowed.cidr.overlaps(inner) and not allowed.addon:
                message = f"{allowed.cidr} overlaps network.{key} ({inner}), where other seats are"
                yield Problem(f"{place}.cidr", message)
    for key, allow in _allow_lists(network, roles).items():
        if twice := _repeated(tuple(allowed.name for allowed in allow)):
            yield Problem(key, f"two destinations are called {listed(twice)}")
    yield from _addons_have_addresses(network, roles)


def _addons_have_addresses(network: Network, roles: Roles) -> Iterator[Problem]:
    services, seen = network.services, dict[object, Destination]()
    the_clusters_own = (services[0], services[1], services[10], services[-1])
    for place, addon in (each for each in _destinations(network, roles) if each[1].addon):
        address = addon.cidr.network_address
        if addon.cidr.num_addresses > 1 or address not in services or address in the_clusters_own:
            message = f"an add-on needs one free address of network.services, like {services[12]}"
            yield Problem(f"{place}.cidr", message)
        elif any(seen.setdefault(key, addon) != addon for key in (addon.name, address)):
            yield Problem(place, "another add-on has this name or address")


def nodes_are_outside_the_networks(
    network: Network, cluster: Cluster, pools: Pools, roles: Roles
) -> Iterator[Problem]:
    addresses = _addresses_of_nodes(cluster, pools)
    for key, inner in (("pods", network.pods), ("services", network.services)):
        if inside := [address for address in addresses if address in inner]:
            message = f"{inner} overlaps the hosts {listed(inside)}; set it to a range not in use"
            yield Problem(f"network.{key}", message)
    for place, allowed in _destinations(network, roles):
        if inside := [address for address in addresses if address in allowed.cidr]:
            yield Problem(
                f"{place}.cidr",
                f"{allowed.cidr} overlaps the cluster's nodes ({listed(inside)}), "
                "which seats must not reach; narrow it",
            )


def logins_are_limited_to_the_venue(
    network: Network, cluster: Cluster, pools: Pools
) -> Iterator[Problem]:
    public = [address for address in _addresses_of_nodes(cluster, pools) if address.is_global]
    if public and not network.login_from:
        danger = f"a slip would work from anywhere, at the public address {listed(public, most=3)}"
        yield Problem("network.loginFrom", f"{danger}; {ASK_FOR_LOGIN_FROM}")


def every_node_gets_a_pod_range(
    network: Network, cluster: Cluster, pools: Pools
) -> Iterator[Problem]:
    nodes = len(_nodes(cluster, pools))
    if cluster.rke2 and nodes > (room := network.pods.num_addresses // 256):
        message = f"each node takes a /24, so {network.pods} has room for {room} of the {nodes}"
        yield Problem("network.pods", message)


def nfs_is_out_of_reach(network: Network, storage: Storage, roles: Roles) -> Iterator[Problem]:
    if not storage.nfs or not (server := address_of(storage.nfs.host)):
        return
    for key, inner in (("pods", network.pods), ("services", network.services)):
        if server in inner:
            message = f"{inner} overlaps the NFS server {server}; set it to a range not in use"
            yield Problem(f"network.{key}", message)
    for place, allowed in _destinations(network, roles):
        if server in allowed.cidr and NFS_PORTS.intersection(allowed.ports):
            message = f"opens NFS on {server}, and so every home, to every seat"
            yield Problem(f"{place}.ports", message)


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


def bundled_images_reach_the_workers(
    assistant: Assistant | None,
    cluster: Cluster,
    pools: Pools,
    seats: Seats,
    sources: Sources,
    versions: Versions,
) -> Iterator[Problem]:
    if not (sources.bundle and cluster.rke2 and len(_nodes(cluster, pools)) > len(cluster.servers)):
        return
    images = {"seats.image": seats.image, "versions.marshalImage": versions.marshal_image}
    images |= {"assistant.image": assistant.image} if assistant else {}
    for key, image in images.items():
        if Reference.parse(image).is_latest:
            yield Problem(key, f"{NEVER_SHARED}; give {image} another tag, or a digest")


def servers_are_reached_directly(cluster: Cluster, sources: Sources) -> Iterator[Problem]:
    if proxied := [host for host in cluster.servers if sources.is_proxied(host)]:
        message = f"must cover the nodes, or they would reach {listed(proxied)} through the proxy"
        yield Problem("sources.noProxy", message)


def the_assistant_has_its_own_name_and_address(
    assistant: Assistant | None, network: Network, roles: Roles
) -> Iterator[Problem]:
    address = api_address(network.services)
    for place, allowed in _destinations(network, roles) if assistant else ():
        if allowed.name == PROXY:
            yield Problem(f"{place}.name", "olympiad:assistant has this name; choose another")
        if allowed.addon and address in allowed.cidr:
            yield Problem(f"{place}.cidr", "olympiad:assistant has this address; choose another")


def rounds_follow_each_other(about: About, rounds: tuple[Round, ...]) -> Iterator[Problem]:
    return schedule_problems(rounds, about.timezone)


CHECKS: tuple[Callable[..., Iterator[Problem]], ...] = (
    servers_are_listed_once,
    workers_are_listed_once,
    cards_have_their_profiles,
    seats_fit,
    memory_covers_its_volumes,
    groups_grant_roles,
    columns_have_a_roster,
    models_have_one_revision,
    networks_are_apart,
    nodes_are_outside_the_networks,
    logins_are_limited_to_the_venue,
    every_node_gets_a_pod_range,
    nfs_is_out_of_reach,
    nfs_can_be_set_up,
    backup_can_be_made,
    drivers_need_no_internet,
    bundled_images_reach_the_workers,
    servers_are_reached_directly,
    the_assistant_has_its_own_name_and_address,
    rounds_follow_each_other,
    results_can_be_ranked,
)


def _nodes(cluster: Cluster, pools: Pools) -> list[str]:
    workers = (host for pool in pools.values() for host in pool.hosts)
    return list(dict.fromkeys((*cluster.servers, *workers)))


def _addresses_of_nodes(cluster: Cluster, pools: Pools) -> list[IPv4Address]:
    return [address for host in _nodes(cluster, pools) if (address := address_of(host))]


def _repeated(items: tuple[str, ...]) -> list[str]:
    return [item for item, times in Counter(items).items() if times > 1]


def _allow_lists(network: Network, roles: Roles) -> dict[str, tuple[Destination, ...]]:
    of_roles = {f"roles.{name}.allow": role.allow for name, role in roles.items()}
    return {"network.allow": network.allow, **of_roles}


def _destinations(network: Network, roles: Roles) -> Iterator[tuple[str, Destination]]:
    for key, allow in _allow_lists(network, roles).items():
        yield from ((f"{key}[{index}]", allowed) for index, allowed in enumerate(allow))
