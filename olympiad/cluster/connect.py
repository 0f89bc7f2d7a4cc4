"""Connecting to an event's cluster, by whichever of its servers answers."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from olympiad.cluster.kube import Access, ClusterAway
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import Rke2

HEAD_START_SECONDS = 1.0
"""Each server is asked this long before the next, so a dead server costs no more time than this."""
_READY_SECONDS = 15


async def try_find_cluster(event: Event) -> Access | None:
    """The cluster, found without Pulumi's state.

    None if there is none, or no server can be asked.
    """
    with suppress(ClusterAway):
        return await find_cluster(event)
    return None


async def find_cluster(event: Event) -> Access | None:
    """Find the event's cluster. The result is None only if every server says that there is none."""
    cluster = event.cluster
    if cluster.kubeconfig:
        return Access.from_file(cluster.kubeconfig, cluster.context)
    if not cluster.rke2 or not (kubeconfig := await _kubeconfig(event, cluster.rke2)):
        return None
    return await any_server(Access.from_text(kubeconfig), cluster.rke2)


async def any_server(access: Access, rke2: Rke2 | None) -> Access:
    """Access through whichever server is ready. RKE2's servers all take the same login, and each
    has its own address in its certificate.
    """
    others = [f"https://{host}:6443" for host in rke2.servers[1:]] if rke2 else []
    return await first_ready([access, *map(access.at, others)]) if others else access


async def first_ready(choices: Sequence[Access]) -> Access:
    """The first server to say that it is ready. If none does, the first of the list is returned,
    and using it gives the error.
    """

    async def ready(turn: int, access: Access) -> Access:
        await asyncio.sleep(turn * HEAD_START_SECONDS)
        async with access.http() as http:  # One that has lost etcd answers, but is not ready.
            (await http.get("/readyz", timeout=_READY_SECONDS)).raise_for_status()
        return access

    asked = [asyncio.create_task(ready(*each)) for each in enumerate(choices)]
    try:
        for answer in asyncio.as_completed(asked):
            with suppress(ClusterAway):
                return await answer
        return choices[0]
    finally:
        for task in asked:
            task.cancel()


async def _kubeconfig(event: Event, rke2: Rke2) -> str | None:
    import asyncssh  # Late: it is slow to import.

    from olympiad.deploy.hosts.keys import obstacles
    from olympiad.deploy.hosts.kubeconfig import kubeconfig, reachable_at
    from olympiad.deploy.hosts.script import as_root
    from olympiad.deploy.hosts.ssh import Dialer, NoLogin

    if lacks := list(obstacles(event.logins)):
        raise ClusterAway(lacks[0])
    failures = []
    for host in rke2.servers:
        async with AsyncExitStack() as connections:
            try:
                server = await Dialer(connections, trust_new=False).dial(rke2.ssh, host)
                script = kubeconfig(event).text
                done = await server.run(as_root(rke2.ssh, rke2.timeout), input=script, timeout=30)
            except NoLogin as refusal:
                failures.append(f"{host} {refusal.args[0]}")
            except (OSError, asyncssh.Error) as error:
                failures.append(f"{host}: {str(error) or type(error).__name__}")
            else:
                if not done.returncode:
                    return reachable_at(rke2, str(done.stdout))
                if "No such file" not in str(done.stderr):
                    failures.append(f"{host}: its kubeconfig cannot be read")
    if failures:
        raise ClusterAway(f"no server can be asked ({failures[0]})")
    return None
