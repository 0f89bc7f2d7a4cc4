"""The DNS names and ports that the venue has to provide. Pure."""

from collections.abc import Iterator
from typing import NamedTuple

from olympiad.config.plan.seat_plan import Plan
from olympiad.prose import listed


class Record(NamedTuple):
    name: str
    target: str


class Flow(NamedTuple):
    source: str
    target: str
    ports: str


def dns_records(plan: Plan) -> list[Record]:
    event = plan.event
    target = f"any of the nodes, such as {event.nodes[0]}" if event.cluster.rke2 else "Traefik"
    return [Record(f"*.{event.about.domain}", target)]


def flows(plan: Plan) -> Iterator[Flow]:
    event, rke2, nfs = plan.event, plan.event.cluster.rke2, plan.event.storage.nfs
    yield Flow("all laptops", f"*.{event.about.domain}", f"TCP {event.about.port}")
    for ssh in dict.fromkeys(event.logins.values()):
        if ssh.bastion:
            yield Flow("your laptop", ssh.bastion.host, f"TCP {ssh.bastion.port}")
        yield Flow(
            ssh.bastion.host if ssh.bastion else "your laptop", "the hosts", f"TCP {ssh.port}"
        )
    if rke2:
        host, _, port = (rke2.api or f"{rke2.servers[0]}:6443").partition(":")
        yield Flow("your laptop", host, f"TCP {port}")
        yield Flow(
            "the nodes", "each other", "TCP 2379-2381 5001 6443 9099 9100 9345 10250, UDP 8472"
        )
        if not event.sources.bundle:
            yield Flow("the nodes", event.sources.proxy or "the internet", "HTTPS")
    if nfs:
        yield Flow("the nodes", nfs.host, "TCP 2049")
    if event.second_copy:
        copier, source = event.backup_hosts
        yield Flow(copier, source, f"TCP {event.logins[source].port}")
    of_roles = (allowed for spec in plan.roles.values() for allowed in spec.allow)
    for allowed in dict.fromkeys((*event.network.allow, *of_roles)):
        if allowed.addon:
            continue
        ports = listed(allowed.ports, most=len(allowed.ports))
        yield Flow("the nodes", f"{allowed.cidr} ({allowed.name})", f"{allowed.protocol} {ports}")
