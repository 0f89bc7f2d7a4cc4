"""Visiting all the hosts at once."""

import asyncio
import secrets
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from datetime import timedelta
from importlib.resources import files
from itertools import chain

import asyncssh

from olympiad.components.rke2.files import interface_of
from olympiad.config.plan import firewall
from olympiad.config.plan.charts import charts_of
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.event import Event
from olympiad.deploy.doctor import sources
from olympiad.deploy.doctor.exposure import closed_ports, public_addresses
from olympiad.deploy.doctor.finding import Finding
from olympiad.deploy.doctor.judge import HostFacts, mixed_systems
from olympiad.deploy.hosts.keys import key_trouble
from olympiad.deploy.hosts.script import Script, as_root
from olympiad.deploy.hosts.ssh import Dialer, NoLogin
from olympiad.errors import BadInput
from olympiad.prose import listed

DEADLINE = timedelta(seconds=40)
_TRIED_AT_ONCE = 16
"""How many hosts have their closed ports tried at once. macOS allows a program 256 open files."""


def examine(plan: Plan, *, trust_new: bool) -> list[Finding]:
    logins = plan.event.logins
    for ssh in logins.values():
        if trouble := key_trouble(ssh):
            raise BadInput(trouble)

    async def everything() -> list[Finding]:
        charts = () if plan.event.sources.bundle else charts_of(plan.event).values()
        from_here = asyncio.gather(
            asyncio.to_thread(wildcard_dns, plan.event),
            *(asyncio.to_thread(sources.chart_repository, chart) for chart in charts),
        )
        async with AsyncExitStack() as connections:
            dialer, turns = Dialer(connections, trust_new), asyncio.Semaphore(_TRIED_AT_ONCE)
            visits = await asyncio.gather(*(_visit(plan, dialer, host, turns) for host in logins))
        return [*_judged(plan, visits), *chain(*await from_here)]

    return asyncio.run(everything())


@dataclass
class _Visit:
    """What was learnt of one host."""

    findings: list[Finding] = field(default_factory=list)
    facts: HostFacts | None = None
    answers: list[sources.Answer] = field(default_factory=list)


async def _visit(plan: Plan, dialer: Dialer, host: str, turns: asyncio.Semaphore) -> _Visit:
    event, ssh = plan.event, plan.event.logins[host]
    wanted = sources.sources_of(event, host)
    try:
        connection = await dialer.dial(ssh, host)
        async with asyncio.timeout(DEADLINE.total_seconds() + 10):
            before = time.time()
            clock = await connection.run("date +%s")
            now = (before + time.time()) / 2
            scripts = _facts(event, host), sources.script_for(event, host, wanted)
            done, tried = await asyncio.gather(
                *(connection.run(as_root(ssh, DEADLINE), input=each.text) for each in scripts)
            )
    except NoLogin as failure:
        return _Visit([Finding(host, "ssh", *failure.args)])
    except (OSError, asyncssh.Error) as error:
        problem = f"stopped answering: {error!r}"
        return _Visit([Finding(host, "ssh", problem, "Look at its console.")])

    found = [Finding(host, "ssh")]
    if done.returncode:
        said = str(done.stderr).strip().rpartition("\n")[2]
        remedy = f"Give {ssh.user} sudo without a password, and check that bash is installed."
        return _Visit([*found, Finding(host, "sudo", f"runs nothing as root: {said}", remedy)])
    found.append(Finding(host, "sudo"))
    lines = (line.partition(" ") for line in str(done.stdout).splitlines())
    facts = {name: value.strip() for name, _, value in lines}
    skew = int(str(clock.stdout).split()[-1]) - now  # A login script may have printed before it.
    known = HostFacts(plan, host, facts, skew)
    if event.cluster.rke2 and known.is_node and facts["joined"]:
        ends = (connection.get_extra_info(end, ("",))[0] for end in ("sockname", "peername"))
        async with turns:
            found.append(await closed_ports(known, event.cluster.rke2, *ends))
    return _Visit(found, known, sources.answers_in(str(tried.stdout), wanted))


def _judged(plan: Plan, visits: Sequence[_Visit]) -> Iterator[Finding]:
    event, seen = plan.event, [visit.facts for visit in visits if visit.facts]
    closed = any(each.facts["firewall"] for each in seen if each.host in event.cluster.servers[:1])
    new_hosts = {}
    for visit in visits:
        yield from visit.findings
        if not (known := visit.facts):
            continue
        yield from replace(known, server_is_closed=closed).findings()
        joined = bool(known.facts["joined"])
        yield from sources.judge_sources(known.host, visit.answers, joined=joined)
        yield from sources.untried(event, known.host, known.facts["programs"].split())
        if known.is_node:
            yield from public_addresses(event, known.host, known.facts["addresses"].split())
        if not joined:
            new_hosts[known.host] = visit.answers
    yield from mixed_systems(seen)
    yield from sources.judge_pulls(new_hosts)


def _facts(event: Event, host: str) -> Script:
    nfs = event.storage.nfs
    share = nfs if nfs and nfs.host == host and not nfs.existing else None
    values = {
        "server": event.cluster.servers[0] if event.cluster.rke2 and host in event.nodes else "",
        "peer": next((each for each in event.nodes if each != host), ""),
        "interface": interface_of(event),
        "firewall": firewall.PROGRAM,
        "share": str(share.path) if share else "",
        "disk": str(share.format or "") if share else "",
    }
    return Script(files(__package__) / "facts.sh", host, values, ["node.sh"])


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
    return [Finding(wildcard, "dns"), *public_addresses(event, wildcard, found)]


def _addresses(name: str) -> set[str]:
    try:
        return set(socket.gethostbyname_ex(name)[2])
    except OSError:
        return set()
