"""The machines that may run a seat, each labelled with its pool."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import ObjectMetaPatchArgs

from olympiad.cluster.nodes import find_nodes
from olympiad.components import pods
from olympiad.components.base import Component, owned_by
from olympiad.components.cluster import Connection
from olympiad.names import OURS, POOL_LABEL

ON_ANY_WORKER = core.AffinityArgs(
    node_affinity=core.NodeAffinityArgs(
        required_during_scheduling_ignored_during_execution=pods.nodes_with(POOL_LABEL)
    )
)


@dataclass(frozen=True)
class WorkersArgs:
    connection: Connection
    anchor: pulumi.Input[str | None]
    """The uid of any object in the cluster, which shows that there is one to ask."""
    pools: Mapping[str, str]
    """The pool of each host that is to be labelled."""


class Workers(Component):
    labels: list[core.NodePatch]

    def __init__(
        self, name: str, args: WorkersArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        nodes = args.connection.ask(
            partial(find_nodes, hosts=tuple(args.pools)),
            uid=args.anchor,
            otherwise={host: host for host in args.pools},
        )
        self.labels = [
            core.NodePatch(
                f"{name}-{host}",
                metadata=ObjectMetaPatchArgs(
                    name=nodes.apply(itemgetter(host)),
                    labels={POOL_LABEL: pool},
                    # Each spelling of a host has its own field manager, so that a host which is
                    # respelt in the stack file keeps its label.
                    annotations=owned_by(f"{OURS}-{host}"),
                ),
                opts=self.child(),
            )
            for host, pool in args.pools.items()
        ]
        self.register_outputs({})
