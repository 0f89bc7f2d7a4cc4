"""An organiser's own service beside the hall, which seats reach by name."""

from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, ObjectMetaArgs

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.hall import Hall
from olympiad.names import ADDON_NAMESPACE, APP_LABEL


@dataclass(frozen=True)
class AddonArgs:
    hall: Hall
    pod: core.PodSpecArgs
    """The service's pod, which must listen on the ports that the stack file names."""
    replicas: int = 1


class Addon(Component):
    """A Deployment and its Service. The component's name must be that of an entry in
    `network.allow` that has `addon: true`.
    """

    NAMESPACE = ADDON_NAMESPACE
    """The namespace in which the service's ConfigMaps, Secrets and claims belong."""
    deployment: apps.Deployment
    service: core.Service

    def __init__(
        self, name: str, args: AddonArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        if not (destination := args.hall.event.addons.get(name)):
            raise pulumi.RunError(
                f"__main__.py has the add-on {name}, but network.allow has no destination "
                "of that name with `addon: true`"
            )
        super().__init__(name, args.hall.beside.merge(opts or pulumi.ResourceOptions()))
        labels = {APP_LABEL: name}
        self.deployment = apps.Deployment(
            name,
            metadata=meta(name, ADDON_NAMESPACE, labels),
            spec=apps.DeploymentSpecArgs(
                replicas=args.replicas,
                selector=LabelSelectorArgs(match_labels=labels),
                strategy=apps.DeploymentStrategyArgs(
                    type="Recreate"
                ),  # Stop the old pod first, since there may be only one spare GPU.
                template=core.PodTemplateSpecArgs(
                    metadata=ObjectMetaArgs(labels=labels), spec=args.pod
                ),
            ),
            opts=self.child(),
        )
        ports = [
            core.ServicePortArgs(name=f"port-{port}", port=port, protocol=destination.protocol)
            for port in destination.ports
        ]
        self.service = core.Service(
            name,
            metadata=meta(name, ADDON_NAMESPACE, labels, UNAWAITED),
            spec=core.ServiceSpecArgs(
                cluster_ip=str(destination.cidr.network_address), ports=ports, selector=labels
            ),
            opts=self.child(),
        )
        self.register_outputs({})
