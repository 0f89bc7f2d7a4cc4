"""The gates, the steward and the wardens. Pulumi tells them what exists; the rest is theirs."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import ObjectMetaArgs
from pulumi_kubernetes.scheduling.v1 import PriorityClass

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.marshal import code, pods
from olympiad.components.marshal.admission import admission_policies
from olympiad.components.marshal.hall_spec import hall_spec_data
from olympiad.components.marshal.ingress import gate_routes
from olympiad.components.marshal.languages import language_config_maps
from olympiad.components.marshal.rights import accounts
from olympiad.components.volumes import STEWARD_NFS_OPTIONS, claim_folder
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Plan
from olympiad.marshal.hall.model.state import HALL_SPEC, LABEL
from olympiad.names import APP_LABEL, GATE, STEWARD, SYSTEM_NAMESPACE, WARDEN


@dataclass(frozen=True)
class MarshalArgs:
    plan: Plan
    keyring: Keyring
    nearest: pulumi.Input[bool]
    """Whether the cluster can send each Traefik to the gate on its own node."""
    after: Sequence[pulumi.Input[pulumi.Resource]] = ()
    """What its bulky objects wait for: its code, and the pods that run it."""


class Marshal(Component):
    programs: list[apps.DaemonSet | apps.Deployment]
    routes: list[pulumi.CustomResource]
    needs: list[pulumi.Resource]
    """What a pod needs in order to run the marshal's code."""

    def __init__(
        self, name: str, args: MarshalArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        event, image = args.plan.event, args.plan.event.versions.marshal_image
        claims = {
            folder: claim_folder(
                self,
                f"{name}-{folder}",
                event.storage,
                folder,
                namespace=SYSTEM_NAMESPACE,
                options=STEWARD_NFS_OPTIONS,
            )
            for folder in ("homes", "marshal", "datasets", "models")
        }
        self.needs = needs = [
            *self._settings(name, args),
            *accounts(self, name),
            *admission_policies(self, name),
            # The marshal's priority is above that of grading runs, so that a run which displaces
            # seats never evicts it.
            PriorityClass(
                name,
                metadata=meta(pods.PRIORITY),
                value=1000,
                preemption_policy="Never",
                opts=self.child(),
            ),
        ]
        daemons = {
            # The servers of RKE2 have a Traefik too.
            GATE: pods.gate(image, args.keyring.revision, everywhere=bool(event.cluster.rke2)),
            WARDEN: pods.warden(image),
        }
        self.programs = [
            apps.DaemonSet(
                f"{name}-{app}", metadata=_unawaited(app), spec=spec, opts=self.child(*needs)
            )
            for app, spec in daemons.items()
        ]
        steward = apps.Deployment(
            f"{name}-{STEWARD}",
            metadata=_unawaited(STEWARD),
            spec=pods.steward(image, {folder: claim.name for folder, claim in claims.items()}),
            opts=self.child(*needs, *(claim.resource for claim in claims.values())),
        )
        self.programs.append(steward)
        core.Service(  # The wardens find each other through this Service.
            f"{name}-{WARDEN}",
            metadata=_unawaited(WARDEN),
            spec=core.ServiceSpecArgs(cluster_ip="None", selector={APP_LABEL: WARDEN}),
            opts=self.child(),
        )

        self.routes = gate_routes(self, name, event, args.nearest)
        self.register_outputs({})

    def _settings(self, name: str, args: MarshalArgs) -> list[pulumi.Resource]:
        return [
            # Each revision has its own ConfigMap. Pulumi deletes the old one last, after the
            # barrier has waited for the new pods.
            core.ConfigMap(
                f"{name}-code-{code.revision()}",
                metadata=meta(code.config_map_name(), SYSTEM_NAMESPACE),
                binary_data={code.ARCHIVE: base64.b64encode(code.archive()).decode()},
                immutable=True,
                opts=self.child(*args.after),
            ),
            core.ConfigMap(
                f"{name}-roll",
                metadata=meta(HALL_SPEC, SYSTEM_NAMESPACE, {LABEL: "state"}),
                data=hall_spec_data(args.plan, args.keyring),
                opts=self.child(),
            ),
            *language_config_maps(self, name, args.plan),
            core.Secret(
                name,
                metadata=meta(pods.KEY_SECRET, SYSTEM_NAMESPACE),
                string_data=pulumi.Output.secret({"key": args.keyring.logins.secret}),
                opts=self.child(),
            ),
        ]


def _unawaited(app: str) -> ObjectMetaArgs:
    return meta(app, SYSTEM_NAMESPACE, annotations=UNAWAITED)
