"""The cluster of an event, found without Pulumi's state."""

from contextlib import AsyncExitStack, suppress

from olympiad.config.event import Event
from olympiad.kube import Access


async def way_in(event: Event) -> Access | None:
    """None if there is none yet, or if its first server cannot be asked."""
    cluster = event.cluster
    if cluster.kubeconfig:
        return Access.from_file(cluster.kubeconfig, cluster.context)
    import asyncssh  # Late: it is slow to import.

    from olympiad.components.rke2 import reachable_at, scripts
    from olympiad.doctor.login import Dialer, NoLogin
    from olympiad.hosts.keys import obstacles
    from olympiad.hosts.script import as_root

    if not (rke2 := cluster.rke2) or any(obstacles(event.logins)):
        return None
    async with AsyncExitStack() as connections:
        with suppress(NoLogin, OSError, asyncssh.Error):  # Pulumi's own attempt will say why.
            server = await Dialer(connections, trust_new=False).dial(rke2.ssh, rke2.servers[0])
            read = as_root(rke2.ssh, rke2.timeout)
            done = await server.run(read, input=scripts.kubeconfig(event).text, timeout=30)
            if not done.returncode:
                return Access.from_text(reachable_at(rke2, str(done.stdout)))
    return None
