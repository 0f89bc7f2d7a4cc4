"""What a node shows to machines outside the cluster, tried from this one."""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import suppress
from ipaddress import ip_address

from olympiad.config.plan.firewall import closed_tcp_ports
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import Rke2
from olympiad.config.stack.sections.network import ASK_FOR_LOGIN_FROM
from olympiad.deploy.doctor.finding import Finding
from olympiad.deploy.doctor.judge import HostFacts
from olympiad.marshal.hall.model.venue import is_among
from olympiad.prose import listed

CONNECT_SECONDS = 2


async def closed_ports(known: HostFacts, rke2: Rke2, ours: str, theirs: str) -> Finding:
    """Ask a node whether its rules are in force, and try those of its closed ports that something
    listens on. `ours` and `theirs` are the two addresses of our SSH connection to it.

    The ports are not tried if a bastion is between us, or if this machine is one that it admits.
    """
    names, answering = closed_tcp_ports(rke2), []
    if not rke2.ssh.bastion and not is_among(ours, known.facts["admitted"].split()):
        answering = await answering_ports(theirs, known.listening & names.keys())
    if not known.facts["firewall"]:
        problem = "has not closed the cluster's ports"
        return Finding(known.host, "closed", problem, "Run `olympiad up`.")
    if answering:
        problem = f"lets this machine reach {listed(f'{names[n]} ({n})' for n in answering)}"
        remedy = "Every laptop may too. See that no node, or address in cluster.rke2.admit, is a "
        return Finding(known.host, "closed", problem, f"{remedy}gateway for other machines.")
    if wide := [str(n) for n in rke2.admit if n.num_addresses > 1 and is_among(ours, [str(n)])]:
        problem = f"lets all of {listed(wide)} reach the cluster's ports, this machine among them"
        remedy = "If the laptops are on that network too, list less in cluster.rke2.admit."
        return Finding(known.host, "closed", problem, remedy, warning=True)
    return Finding(known.host, "closed")


async def answering_ports(address: str, ports: Collection[int]) -> list[int]:
    async def answers(port: int) -> bool:
        with suppress(OSError):
            async with asyncio.timeout(CONNECT_SECONDS):
                (await asyncio.open_connection(address, port))[1].close()
            return True
        return False

    found = await asyncio.gather(*map(answers, ordered := sorted(ports)))
    return [port for port, yes in zip(ordered, found, strict=True) if yes]


def public_addresses(event: Event, name: str, addresses: Collection[str]) -> Iterator[Finding]:
    """Ask for `network.loginFrom` if that host or name has a public address. `plan` sees only the
    addresses that the stack file spells out.
    """
    public = sorted(each for each in addresses if ip_address(each).is_global)
    if public and not event.network.login_from:
        problem = f"has the public address {listed(public)}, so a slip works from anywhere"
        yield Finding(name, "public", problem, f"In network.loginFrom, {ASK_FOR_LOGIN_FROM}.")
