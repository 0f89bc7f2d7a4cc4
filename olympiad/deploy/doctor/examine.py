"""Visiting all the hosts at once."""

import asyncio
import secrets
import socket
import time
from contextlib import AsyncExitStack
from datetime import timedelta
from importlib.resources import files

import asyncssh

from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.ssh import Ssh
from olympiad.deploy.doctor.finding import Finding
from olympiad.deploy.doctor.judge import HostFacts, mixed_systems
from olympiad.deploy.hosts.keys import key_trouble
from olympiad.deploy.hosts.script import Script, as_root
from olympiad.deploy.hosts.ssh import Dialer, NoLogin
from olympiad.errors import BadInput
from olympiad.prose import listed

DEADLINE = timedelta(seconds=40)


def examine(plan: Plan, *, trust_new: bool) -> list[Finding]:
    logins = plan.event.logins
    for ssh in logins.values():
        if trouble := key_trouble(ssh):
            raise BadInput(trouble)

    async def everything() -> list[Finding]:
        seen: list[HostFacts] = []
        async with AsyncExitStack() as connections:
            dialer = Dialer(connections, trust_new)
            visits = (_visit(plan, dialer, host, ssh, seen) for host, ssh in logins.items())
            *hosts, dns = await asyncio.gather(*visits, asyncio.to_thread(wildcard_dns, plan.event))
        return [finding for findings in (*hosts, mixed_systems(seen), dns) for finding in findings]

    return asyncio.run(everything())


async def _visit(
    plan: Plan, dialer: Dialer, host: str, ssh: Ssh, seen: list[HostFacts]
) -> list[Finding]:
    """Examine one host, and return the findings. The host's facts are also added to `seen`."""
    try:
        connection = await dialer.dial(ssh, host)
        async with asyncio.timeout(DEADLINE.total_seconds() + 10):
            before = time.time()
            clock = await connection.run("date +%s")
            now = (before + time.time()) / 2
            done = await connection.run(as_root(ssh, DEADLINE), input=_facts(plan.event, host).text)
    except NoLogin as failure:
        return [Finding(host, "ssh", *failure.args)]
    except (OSError, asyncssh.Error) as error:
        return [Finding(host, "ssh", f"stopped answering: {error!r}", "Look at its console.")]

    found = [Finding(host, "ssh")]
    if done.returncode:
        said = str(done.stderr).strip().rpartition("\n")[2]
        remedy = f"Give {ssh.user} sudo without a password, and check that bash is installed."
        return [*found, Finding(host, "sudo", f"runs nothing as root: {said}", remedy)]
    lines = (line.partition(" ") for line in str(done.stdout).splitlines())
    facts = {name: value.strip() for name, _, value in lines}
    skew = int(str(clock.stdout).split()[-1]) - now  # A login script may have printed before it.
    seen.append(known := HostFacts(plan, host, facts, skew))
    return [*found, Finding(host, "sudo"), *known.findings()]


def _facts(event: Event, host: str) -> Script:
    nfs = event.storage.nfs
    share = nfs if nfs and nfs.host == host and not nfs.existing else None
    values = {
        "server": event.cluster.servers[0] if event.cluster.rke2 and host in event.nodes else "",
        "share": str(share.path) if share else "",
        "disk": str(share.format or "") if share else "",
    }
    return Script(files(__package__) / "facts.sh", host, values)


def wildcard_dns(event: Event) -> list[Finding]:
    """Check the hall's wildcard DNS name from this machine. A random name is looked up, which only
    a wildcard can resolve.
    """
    wildcard = f"*.{event.about.domain}"
    remedy = f"Point {wildcard} at one or more nodes, in the DNS that the hall's laptops use."
    if not (found := _addresses(f"x{secrets.token_hex(4)}.{event.about.domain}")):
        return [Finding(wildcard, "dns", "does not resolve", remedy)]
    # On a cluster that exists, a load balancer is as likely as a node.
    nodes = set().union(*map(_addresses, event.nodes)) if event.cluster.rke2 else found
    if strays := sorted(found - nodes):
        return [Finding(wildcard, "dns", f"leads to {listed(strays)}, which is no node", remedy)]
    return [Finding(wildcard, "dns")]


def _addresses(name: str) -> set[str]:
    try:
        return set(socket.gethostbyname_ex(name)[2])
    except OSError:
        return set()
