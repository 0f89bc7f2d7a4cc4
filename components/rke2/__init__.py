"""An RKE2 cluster on bare hosts."""

from dataclasses import dataclass

import pulumi

from olympiad.components.base import Component
from olympiad.components.remote import run_script, upload
from olympiad.components.rke2 import scripts
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import Rke2
from olympiad.deploy.downloads.bundle import Bundle
from olympiad.deploy.hosts.kubeconfig import kubeconfig, reachable_at


@dataclass(frozen=True)
class Rke2Args:
    event: Event
    rke2: Rke2
    keyring: Keyring
    bundle: Bundle | None


@dataclass(frozen=True)
class Rke2NodeArgs:
    cluster: Rke2Args
    host: str
    after: tuple[pulumi.Resource, ...]
    """What must be done before RKE2 starts on this host. Preparing the host waits for nothing."""


class Rke2Node(Component):
    joined: pulumi.Resource

    def __init__(
        self, name: str, args: Rke2NodeArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        cluster, host = args.cluster, args.host
        event, ssh, deadline = cluster.event, cluster.rke2.ssh, cluster.rke2.timeout

        places, copies = {}, []
        for file, place in cluster.bundle.for_host(event, host) if cluster.bundle else ():
            arrival = f".olympiad/{file.sha256}"
            places[arrival] = place
            copies.append(upload(self, f"{name}-{file.path.name}", file.path, ssh, host, arrival))

        prepare = scripts.prepare(event, cluster.keyring, host, places)
        prepared = run_script(self, f"{name}-prepare", prepare, ssh, deadline, *copies)
        join = scripts.join(event, cluster.keyring, host)
        self.joined = run_script(self, f"{name}-join", join, ssh, deadline, prepared, *args.after)
        self.register_outputs({})


class Rke2Cluster(Component):
    kubeconfig: pulumi.Output[str]
    members: pulumi.Resource
    """The step that is done when the cluster's nodes are those of the stack file, with their
    labels.
    """

    def __init__(
        self, name: str, args: Rke2Args, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        event, rke2 = args.event, args.rke2

        def node(host: str, after: tuple[pulumi.Resource, ...]) -> pulumi.Resource:
            return Rke2Node(host, Rke2NodeArgs(args, host, after), self.child()).joined

        # Servers one at a time, which keeps etcd's quorum in an upgrade. Then all agents at once.
        servers: tuple[pulumi.Resource, ...] = ()
        for host in rke2.servers:
            servers += (node(host, servers),)
        agents = [node(host, servers) for host in event.nodes if host not in rke2.servers]

        members, read = scripts.members(event), kubeconfig(event)
        self.members = run_script(
            self, f"{name}-members", members, rke2.ssh, rke2.timeout, *servers, *agents
        )
        self.kubeconfig = run_script(
            self, f"{name}-kubeconfig", read, rke2.ssh, rke2.timeout, *servers
        ).stdout.apply(lambda text: text and reachable_at(rke2, text))
        self.register_outputs({})
