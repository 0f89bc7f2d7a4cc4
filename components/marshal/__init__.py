"""The gates, the steward and the wardens. Pulumi tells them what exists; the rest is theirs."""

from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.apiextensions import CustomResource
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.meta.v1 import ObjectMetaArgs

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.marshal import code, pods
from olympiad.components.marshal.rights import accounts
from olympiad.components.marshal.roll import roll_of
from olympiad.components.routes import Service, route
from olympiad.components.volumes import claim_folder
from olympiad.config.credentials import Keyring
from olympiad.config.plan import Plan
from olympiad.marshal.gate.door import PREFIX, STAFF_HEADER
from olympiad.marshal.record import LABEL, ROLL
from olympiad.names import APP_LABEL, GATE, GATE_PORT, NAMESPACE, STEWARD, SYSTEM_NAMESPACE, WARDEN

_BY_ITS_ADDRESS = {"traefik.ingress.kubernetes.io/service.nativelb": "true"}
"""Or Traefik would take turns among all the gates, a dead one too."""


@dataclass(frozen=True)
class MarshalArgs:
    plan: Plan
    keyring: Keyring
    nearest: pulumi.Input[bool]
    """Whether the cluster can send each Traefik to the gate on its own node."""


class Marshal(Component):
    programs: list[apps.DaemonSet | apps.Deployment]
    routes: list[pulumi.CustomResource]

    def __init__(
        self, name: str, args: MarshalArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        event, image = args.plan.event, args.plan.event.seats.image
        claims = {
            folder: claim_folder(
                self, f"{name}-{folder}", event.storage, folder, namespace=SYSTEM_NAMESPACE
            )
            for folder in ("homes", "marshal")
        }
        needs = [*self._settings(name, args), *accounts(self, name)]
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
        core.Service(  # By which the wardens find each other.
            f"{name}-{WARDEN}",
            metadata=_unawaited(WARDEN),
            spec=core.ServiceSpecArgs(cluster_ip="None", selector={APP_LABEL: WARDEN}),
            opts=self.child(),
        )

        gate = Service(GATE, SYSTEM_NAMESPACE)
        self.routes = [
            self._middleware(name, args),
            route(
                self, f"{name}-login", event, event.login, gate._replace(route="login"), exact=True
            ),
            route(self, f"{name}-pages", event, f"*.{event.about.domain}", gate, path=f"{PREFIX}/"),
        ]
        self.register_outputs({})

    def _settings(self, name: str, args: MarshalArgs) -> list[pulumi.Resource]:
        return [
            core.ConfigMap(
                f"{name}-code",
                metadata=meta(code.CONFIG_MAP, SYSTEM_NAMESPACE),
                data=code.FILES,
                opts=self.child(),
            ),
            core.ConfigMap(
                f"{name}-roll",
                metadata=meta(ROLL, SYSTEM_NAMESPACE, {LABEL: "state"}),
                data={ROLL: roll_of(args.plan, args.keyring).dumps()},
                opts=self.child(),
            ),
            core.Secret(
                name,
                metadata=meta(pods.KEY_SECRET, SYSTEM_NAMESPACE),
                string_data=pulumi.Output.secret({"key": args.keyring.logins.secret}),
                opts=self.child(),
            ),
        ]

    def _middleware(self, name: str, args: MarshalArgs) -> CustomResource:
        """Every seat's route names it, and without it Traefik serves none of them."""
        service = core.Service(
            name,
            metadata=meta(GATE, SYSTEM_NAMESPACE, annotations=UNAWAITED | _BY_ITS_ADDRESS),
            spec=core.ServiceSpecArgs(
                traffic_distribution=pulumi.Output.from_input(args.nearest).apply(
                    lambda can: "PreferSameNode" if can else "PreferClose"
                ),
                selector={APP_LABEL: GATE},
                ports=[core.ServicePortArgs(name="http", port=GATE_PORT, target_port="http")],
            ),
            opts=self.child(),
        )
        # By address: the hall must not depend on the cluster's DNS.
        address = service.spec.apply(
            lambda spec: f"http://{spec.cluster_ip or GATE}:{GATE_PORT}/ask"
        )
        return CustomResource(
            name,
            api_version="traefik.io/v1alpha1",
            kind="Middleware",
            metadata=meta(GATE, NAMESPACE),
            # Listing the staff's header takes it out of the request before a seat sees it.
            spec={
                "forwardAuth": {
                    "address": address,
                    "authResponseHeaders": ["Authorization", STAFF_HEADER],
                }
            },
            opts=self.child(),
        )


def _unawaited(app: str) -> ObjectMetaArgs:
    return meta(app, SYSTEM_NAMESPACE, annotations=UNAWAITED)
