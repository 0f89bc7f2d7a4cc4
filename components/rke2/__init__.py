"""An RKE2 cluster on bare hosts."""

from dataclasses import dataclass

import pulumi
from pulumi_command import remote

from olympiad.components.base import Component
from olympiad.components.remote import run_script, upload
from olympiad.components.rke2 import scripts
from olympiad.components.rke2.firewall import close_hosts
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


class Rke2Node(Component):
    """One host. It is prepared at once, and starts RKE2 when `join` is called."""

    prepared: remote.Command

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
        self.prepared = run_script(self, f"{name}-prepare", prepare, ssh, deadline, *copies)
        self._title, self._args = name, args

    def join(self, *after: pulumi.Input[pulumi.Resource]) -> pulumi.Resource:
        cluster, rke2 = self._args.cluster, self._args.cluster.rke2
        script = scripts.join(cluster.event, cluster.keyring, self._args.host)
        joined = run_script(
            self, f"{self._title}-join", script, rke2.ssh, rke2.timeout, self.prepared, *after
        )
        self.register_outputs({})
        return joined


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

        nodes = {h: Rke2Node(h, Rke2NodeArgs(args, h), self.child()) for h in event.nodes}
        closed = close_hosts(event, rke2, [node.prepared for node in nodes.values()])

        # Servers one at a time, which keeps etcd's quorum in an upgrade. Then all agents at once.
        servers: tuple[pulumi.Resource, ...] = ()
        for host in rke2.servers:
            servers += (nodes[host].join(closed, *servers),)
        agents = [nodes[h].join(closed, *servers) for h in event.nodes if h not in rke2.servers]

        members, read = scripts.members(event), kubeconfig(event)
        self.members = run_script(
            self, f"{name}-members", members, rke2.ssh, rke2.timeout, *servers, *agents
        )
        self.kubeconfig = run_script(
            self, f"{name}-kubeconfig", read, rke2.ssh, rke2.timeout, *servers
        ).stdout.apply(lambda text: text and reachable_at(rke2, text))
        self.register_outputs({})
