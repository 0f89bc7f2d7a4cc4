"""The gate and the steward. Pulumi tells them what exists; what time it is, is theirs to keep."""

from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.apiextensions import CustomResource
from pulumi_kubernetes.apps import v1 as apps
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from olympiad.components.base import UNAWAITED, Component, meta
from olympiad.components.marshal import code, pods
from olympiad.components.marshal.roll import roll_of
from olympiad.components.routes import Service, route
from olympiad.components.volumes import claim_folder
from olympiad.config.credentials import Keyring
from olympiad.config.plan import Plan
from olympiad.marshal.gate.door import PREFIX, STAFF_HEADER
from olympiad.marshal.record import LABEL, ROLL
from olympiad.names import APP_LABEL, GATE, GATE_PORT, NAMESPACE, STEWARD, SYSTEM_NAMESPACE

_READ = ["get", "list", "watch"]
_RIGHTS = {
    (GATE, SYSTEM_NAMESPACE): {"configmaps": [*_READ, "create", "update"]},
    (GATE, NAMESPACE): {"pods": _READ},
    (STEWARD, SYSTEM_NAMESPACE): {
        "configmaps": [*_READ, "create", "update", "delete"],
        "pods": _READ,
    },
    (STEWARD, NAMESPACE): {"pods": [*_READ, "delete"]},
}


@dataclass(frozen=True)
class MarshalArgs:
    plan: Plan
    keyring: Keyring


class Marshal(Component):
    deployments: list[apps.Deployment]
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
        needs = [*self._settings(name, args), *self._accounts(name)]
        specs = {
            GATE: pods.gate(image, args.keyring.revision),
            STEWARD: pods.steward(image, {folder: claim.name for folder, claim in claims.items()}),
        }
        self.deployments = [
            apps.Deployment(
                f"{name}-{app}",
                metadata=meta(app, SYSTEM_NAMESPACE, annotations=UNAWAITED),
                spec=spec,
                opts=self.child(*needs, *(claim.resource for claim in claims.values())),
            )
            for app, spec in specs.items()
        ]

        gate = Service(GATE, SYSTEM_NAMESPACE)
        self.routes = [
            self._middleware(name),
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

    def _accounts(self, name: str) -> list[pulumi.Resource]:
        made: list[pulumi.Resource] = [
            core.ServiceAccount(
                f"{name}-{app}", metadata=meta(app, SYSTEM_NAMESPACE), opts=self.child()
            )
            for app in (GATE, STEWARD)
        ]
        for (app, namespace), rights in _RIGHTS.items():
            called = f"{name}-{app}-in-{namespace}"
            rules = [
                rbac.PolicyRuleArgs(api_groups=[""], resources=[k], verbs=v)
                for k, v in rights.items()
            ]
            role = rbac.Role(called, metadata=meta(app, namespace), rules=rules, opts=self.child())
            binding = rbac.RoleBinding(
                called,
                metadata=meta(app, namespace),
                role_ref=rbac.RoleRefArgs(
                    api_group="rbac.authorization.k8s.io", kind="Role", name=app
                ),
                subjects=[
                    rbac.SubjectArgs(kind="ServiceAccount", name=app, namespace=SYSTEM_NAMESPACE)
                ],
                opts=self.child(role),
            )
            made.append(binding)
        return made

    def _middleware(self, name: str) -> CustomResource:
        """Every seat's route names it, and without it Traefik serves none of them."""
        service = core.Service(
            name,
            metadata=meta(GATE, SYSTEM_NAMESPACE, annotations=UNAWAITED),
            spec=core.ServiceSpecArgs(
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
