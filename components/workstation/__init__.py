"""One seat: its JupyterLab, home, login and address."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import LabelSelectorArgs, ObjectMetaArgs
from pulumi_kubernetes.networking import v1 as net

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.routes import Service, route
from olympiad.components.volumes import claim_folder
from olympiad.components.workstation import settings
from olympiad.components.workstation.pod import PORT, pod_spec
from olympiad.components.workstation.secret import environment_revision, secret_files
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.names import APP_LABEL, NAMESPACE, ROLE_LABEL, SEAT_LABEL, WORKSTATION


@dataclass(frozen=True)
class WorkstationArgs:
    event: Event
    seat: Seat
    keyring: Keyring
    common: Mapping[str, str]
    """The claims to mount read-only, by path."""
    needs: Sequence[pulumi.Input[pulumi.Resource]] = ()
    """What the seat's pod must wait for. Its home, login and address are made without waiting."""
    ingress: net.Ingress | None = None
    """An Ingress that already has the seat's route. With none, the seat makes its own."""
    variables: str | None = None
    """The name of a ConfigMap that has its role's variables. With none, its pod lists them."""


class Workstation(Component):
    url: str
    password: pulumi.Output[str]
    """The seat's first password. A reset or a reissue gives it another."""
    home: core.PersistentVolumeClaim
    server: apps.StatefulSet
    ingress: net.Ingress

    def __init__(
        self, name: str, args: WorkstationArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        event, seat, keys = args.event, args.seat, args.keyring.logins
        labels = {APP_LABEL: WORKSTATION, SEAT_LABEL: seat.id}
        unawaited = meta(seat.id, NAMESPACE, labels, UNAWAITED)

        home = claim_folder(
            self, f"{name}-home", event.storage, f"homes/{seat.home}", seat.spec.each.disk
        )
        credential = core.Secret(
            name,
            metadata=meta(seat.id, NAMESPACE, labels),
            string_data=pulumi.Output.secret(secret_files(event, seat, args.keyring)),
            opts=self.child(),
        )
        self.server = apps.StatefulSet(
            name,
            metadata=unawaited,
            spec=apps.StatefulSetSpecArgs(
                replicas=1,
                # The default policy would not replace a pod that never started, even after its
                # template was mended.
                pod_management_policy="Parallel",
                selector=LabelSelectorArgs(match_labels=labels),
                service_name=seat.id,
                template=core.PodTemplateSpecArgs(
                    metadata=ObjectMetaArgs(
                        labels=labels | {ROLE_LABEL: seat.role},
                        # These are read only at the start, so a change must restart the seat.
                        annotations={
                            "olympiad/login": args.keyring.revision,
                            "olympiad/environment": environment_revision(event, seat, args.keyring),
                            "olympiad/settings": settings.REVISION,
                        },
                    ),
                    spec=pod_spec(event, seat, home.name, args.common, args.variables),
                ),
            ),
            opts=self.child(home.resource, credential, *args.needs),
        )
        core.Service(
            name,
            metadata=unawaited,
            spec=core.ServiceSpecArgs(
                cluster_ip="None",
                selector=labels,
                ports=[core.ServicePortArgs(name="http", port=PORT, target_port="http")],
            ),
            opts=self.child(),
        )
        service = Service(seat.id, NAMESPACE, labels)
        self.home = home.resource
        self.ingress = args.ingress or route(self, name, event, seat.hostname, service)

        self.url = seat.url
        self.password = pulumi.Output.secret(keys.password(seat.home))
        self.register_outputs({"url": self.url})
