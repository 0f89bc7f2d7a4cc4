"""What the marshal's parts, and the kubelets that it moves seats to, may ask of the API server."""

from collections.abc import Mapping

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.rbac import v1 as rbac

from olympiad.components.base import Component, meta
from olympiad.marshal.assistant.model.settings import PROXY
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD
from olympiad.marshal.hall.model.protocol import GRADING_NAMESPACE
from olympiad.marshal.hall.model.state import RECORD
from olympiad.names import GATE, NAMESPACE, STEWARD, SYSTEM_NAMESPACE, WARDEN

_RBAC = "rbac.authorization.k8s.io"
_READ = ["get", "list", "watch"]
_THE_RECORD = f"configmaps/{RECORD}"
"""The record's ConfigMap. A role cannot limit `create` to a name, so admission.py limits `create`
and `delete` to the record and the journal's entries.
"""
_HEARTBEAT = {
    "leases.coordination.k8s.io": ["create"],
    "leases.coordination.k8s.io/heartbeat": ["get", "update"],
}
_RIGHTS = {
    (GATE, SYSTEM_NAMESPACE): {
        "configmaps": [*_READ, "create"],
        f"configmaps/{DESTROY_GUARD}": ["patch"],
        _THE_RECORD: ["update"],
        "pods": [*_READ, "patch"],
        **_HEARTBEAT,
    },
    (GATE, NAMESPACE): {"pods": [*_READ, "patch"]},
    (STEWARD, SYSTEM_NAMESPACE): {
        "configmaps": [*_READ, "create", "delete"],
        _THE_RECORD: ["update"],
        "pods": _READ,
        **_HEARTBEAT,
    },
    (STEWARD, NAMESPACE): {"pods": [*_READ, "delete"], "statefulsets.apps": [*_READ, "patch"]},
    (STEWARD, GRADING_NAMESPACE): {
        "jobs.batch": [*_READ, "create", "delete"],
        "pods": _READ,
        "podtemplates": _READ,
    },
    (WARDEN, SYSTEM_NAMESPACE): {
        "configmaps": [*_READ, "create"],
        "endpointslices.discovery.k8s.io": _READ,
        "pods": ["delete"],
    },
    (WARDEN, NAMESPACE): {"pods": ["delete", "patch"]},
}
_EVERYWHERE = {
    GATE: {"nodes": ["get", "list"]},
    STEWARD: {"nodes": ["get", "list"]},
    WARDEN: {"leases.coordination.k8s.io": _READ, "nodes": [*_READ, "patch"], "pods": _READ},
}
_KUBELETS = rbac.SubjectArgs(api_group=_RBAC, kind="Group", name="system:nodes")
_CLAIMS = {"persistentvolumeclaims": ["get"]}
_HOMES = {NAMESPACE: _CLAIMS, GRADING_NAMESPACE: _CLAIMS, None: {"persistentvolumes": ["get"]}}
"""The kubelets' right to read claims and volumes at any time. Kubernetes grants it only a moment
after a pod is placed. A kubelet that asks in that moment is refused, and does not try the seat
again for 10 to 15 s.
"""


def accounts(owner: Component, name: str) -> list[pulumi.Resource]:
    made: list[pulumi.Resource] = [
        core.ServiceAccount(
            f"{name}-{app}", metadata=meta(app, SYSTEM_NAMESPACE), opts=owner.child()
        )
        for app in (GATE, STEWARD, WARDEN)
    ]
    for (app, namespace), rights in _RIGHTS.items():
        called = f"{name}-{app}-in-{namespace}"
        made.append(_grant(owner, called, app, namespace, _account(app), rights))
    for app, rights in _EVERYWHERE.items():
        made.append(_grant(owner, f"{name}-{app}", f"olympiad-{app}", None, _account(app), rights))
    for within, rights in _HOMES.items():
        called = f"{name}-kubelets-in-{within or 'cluster'}"
        made.append(_grant(owner, called, "olympiad-kubelets", within, _KUBELETS, rights))
    return made


def proxy_account(owner: Component, name: str) -> list[pulumi.Resource]:
    """The account of the assistant's proxy. It sees what a gate sees, and can change nothing."""
    metadata, subject = meta(PROXY, SYSTEM_NAMESPACE), _account(PROXY)
    rights = {SYSTEM_NAMESPACE: {"configmaps": _READ, "pods": _READ}, NAMESPACE: {"pods": _READ}}
    return [
        core.ServiceAccount(name, metadata=metadata, opts=owner.child()),
        *(_grant(owner, f"{name}-in-{it}", PROXY, it, subject, rights[it]) for it in rights),
    ]


def _grant(
    owner: Component,
    name: str,
    known_as: str,
    namespace: str | None,
    subject: rbac.SubjectArgs,
    rights: Mapping[str, list[str]],
) -> pulumi.Resource:
    """A role and its binding. With no namespace, they are for the whole cluster."""
    metadata = meta(known_as, namespace)
    role_kind, binding_kind = (
        (rbac.Role, rbac.RoleBinding) if namespace else (rbac.ClusterRole, rbac.ClusterRoleBinding)
    )
    role = role_kind(name, metadata=metadata, rules=_rules(rights), opts=owner.child())
    reference = rbac.RoleRefArgs(api_group=_RBAC, kind=role_kind.__name__, name=known_as)
    return binding_kind(
        name, metadata=metadata, role_ref=reference, subjects=[subject], opts=owner.child(role)
    )


def _rules(rights: Mapping[str, list[str]]) -> list[rbac.PolicyRuleArgs]:
    """A role's rules. `rights` are by `resource[.group][/name]`."""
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


def _account(app: str) -> rbac.SubjectArgs:
    return rbac.SubjectArgs(kind="ServiceAccount", name=app, namespace=SYSTEM_NAMESPACE)
