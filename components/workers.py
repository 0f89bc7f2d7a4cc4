"""The machines that may run a seat: each labelled with its pool, each holding the seats' image."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, ObjectMetaArgs, ObjectMetaPatchArgs

from olympiad.components import pods
from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.cluster import Connection
from olympiad.names import APP_LABEL, IMAGE_KEEPER, POOL_LABEL, SYSTEM_NAMESPACE
from olympiad.nodes import find_nodes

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
    image: str


class Workers(Component):
    image_keeper: apps.DaemonSet
    labels: list[core.NodePatch]

    def __init__(
        self, name: str, args: WorkersArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        self.image_keeper = apps.DaemonSet(
            f"{name}-image",
            metadata=meta(IMAGE_KEEPER, SYSTEM_NAMESPACE, annotations=UNAWAITED),
            spec=_image_keeper(args.image),
            opts=self.child(),
        )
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
                    # A host that is respelt in the stack file takes its own label over.
                    annotations={"pulumi.com/patchForce": "true"},
                ),
                opts=self.child(),
            )
            for host, pool in args.pools.items()
        ]
        self.register_outputs({})


def _image_keeper(image: str) -> apps.DaemonSetSpecArgs:
    """It stays running: the kubelet deletes images that nothing uses, as on a spare worker."""
    labels = {APP_LABEL: IMAGE_KEEPER}
    container = core.ContainerArgs(
        name=IMAGE_KEEPER,
        image=image,
        image_pull_policy="IfNotPresent",
        command=["sleep", "2147483647"],
        working_dir="/",
        env=pods.environment(pods.NO_OTHER_GPUS),
        resources=core.ResourceRequirementsArgs(requests={"cpu": "1m", "memory": "8Mi"}),
        security_context=pods.confined(),
    )
    return apps.DaemonSetSpecArgs(
        selector=LabelSelectorArgs(match_labels=labels),
        update_strategy=apps.DaemonSetUpdateStrategyArgs(
            rolling_update=apps.RollingUpdateDaemonSetArgs(max_unavailable="100%")
        ),
        template=core.PodTemplateSpecArgs(
            metadata=ObjectMetaArgs(labels=labels),
            spec=core.PodSpecArgs(
                affinity=ON_ANY_WORKER,
                automount_service_account_token=False,
                containers=[container],
                security_context=pods.AS_CONTESTANT,
                termination_grace_period_seconds=1,
                tolerations=pods.ON_GPU_NODES,
            ),
        ),
    )
