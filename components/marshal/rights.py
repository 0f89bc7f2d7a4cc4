"""What each part of the marshal may ask of the API server."""

from collections.abc import Mapping

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from olympiad.components.base import Component, meta
from olympiad.marshal.record import RECORD
from olympiad.names import GATE, NAMESPACE, STEWARD, SYSTEM_NAMESPACE, WARDEN

_READ = ["get", "list", "watch"]
_THE_RECORD = f"configmaps/{RECORD}"
"""Not all of them: one holds the code that the wardens run as root."""
_RIGHTS = {
    (GATE, SYSTEM_NAMESPACE): {"configmaps": [*_READ, "create"], _THE_RECORD: ["update"]},
    (GATE, NAMESPACE): {"pods": _READ},
    (STEWARD, SYSTEM_NAMESPACE): {
        "configmaps": [*_READ, "create", "delete"],
        _THE_RECORD: ["update"],
        "pods": _READ,
    },
    (STEWARD, NAMESPACE): {"pods": [*_READ, "delete"]},
    (WARDEN, SYSTEM_NAMESPACE): {
        "configmaps": [*_READ, "create"],
        "endpointslices.discovery.k8s.io": _READ,
        "pods": ["delete"],
    },
    (WARDEN, NAMESPACE): {"pods": ["delete", "patch"]},
}
_WARDENS_EVERYWHERE = {
    "leases.coordination.k8s.io": _READ,
    "nodes": [*_READ, "patch"],
    "pods": _READ,
}


def accounts(owner: Component, name: str) -> list[pulumi.Resource]:
    made: list[pulumi.Resource] = [
        core.ServiceAccount(
            f"{name}-{app}", metadata=meta(app, SYSTEM_NAMESPACE), opts=owner.child()
        )
        for app in (GATE, STEWARD, WARDEN)
    ]
    for (app, namespace), rights in _RIGHTS.items():
        called, metadata = f"{name}-{app}-in-{namespace}", meta(app, namespace)
        role = rbac.Role(called, metadata=metadata, rules=_rules(rights), opts=owner.child())
        binding = rbac.RoleBinding(
            called,
            metadata=metadata,
            role_ref=_reference("Role", app),
            subjects=_account(app),
            opts=owner.child(role),
        )
        made.append(binding)

    called, known_as = f"{name}-{WARDEN}", f"olympiad-{WARDEN}"
    everywhere = rbac.ClusterRole(
        called, metadata=meta(known_as), rules=_rules(_WARDENS_EVERYWHERE), opts=owner.child()
    )
    wardens = rbac.ClusterRoleBinding(
        called,
        metadata=meta(known_as),
        role_ref=_reference("ClusterRole", known_as),
        subjects=_account(WARDEN),
        opts=owner.child(everywhere),
    )
    return [*made, wardens]


def _rules(rights: Mapping[str, list[str]]) -> list[rbac.PolicyRuleArgs]:
    """`rights` are by `resource[.group][/name]`."""
    rules = []
    for what, verbs in rights.items():
        kind, *names = what.split("/")
        resource, _, group = kind.partition(".")
        rules.append(
            rbac.PolicyRuleArgs(
                api_groups=[group], resources=[resource], resource_names=names or None, verbs=verbs
            )
        )
    return rules


def _reference(kind: str, name: str) -> rbac.RoleRefArgs:
    return rbac.RoleRefArgs(api_group="rbac.authorization.k8s.io", kind=kind, name=name)


def _account(app: str) -> list[rbac.SubjectArgs]:
    return [rbac.SubjectArgs(kind="ServiceAccount", name=app, namespace=SYSTEM_NAMESPACE)]
