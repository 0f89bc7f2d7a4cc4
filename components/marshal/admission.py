"""Limits on the marshal's accounts that roles cannot express, as admission policies.

A role can grant `create` only for every name or for none, and `patch` only for a whole object.
"""

from typing import NamedTuple

import pulumi
from pulumi_kubernetes.admissionregistration.v1 import ValidationArgs

from olympiad.components.admission import Rule, enforce
from olympiad.components.base import Component
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD
from olympiad.marshal.hall.model.protocol import ENTRY_PREFIX
from olympiad.marshal.hall.model.state import RECORD
from olympiad.marshal.recovery.model.marks import MOVING, SINCE
from olympiad.names import GATE, STEWARD, SYSTEM_NAMESPACE, WARDEN

_ACCOUNTS = [f"system:serviceaccount:{SYSTEM_NAMESPACE}:{app}" for app in (GATE, STEWARD, WARDEN)]
_IS_THE_MARSHAL = f"request.userInfo.username in {_ACCOUNTS}"
_MOVES_NOTHING = (
    f"{[MOVING, SINCE]}.all(mark, "
    "object.metadata.?annotations[?mark].orValue('') == "
    "oldObject.metadata.?annotations[?mark].orValue(''))"
)


def _same_but(path: str, *free: str) -> str:
    """A CEL condition that this part of the object is unchanged, except for the fields `free`."""
    new, old = (f"dyn({each}.{path})" for each in ("object", "oldObject"))
    same = f"key in {list(free)} || (key in {old} && {new}[key] == {old}[key])"
    return f"size({new}) == size({old}) && {new}.all(key, {same})"


_ONLY_RESIZES = " && ".join(
    (
        _same_but("spec", "template", "updateStrategy"),
        _same_but("spec.template.metadata", "annotations"),
        _same_but("spec.template.spec", "containers", "volumes"),
        "size(object.spec.template.spec.containers) == 1",
        _same_but("spec.template.spec.containers[0]", "env", "resources"),
        "object.spec.template.spec.volumes.all(volume, "
        "has(volume.emptyDir) || volume in oldObject.spec.template.spec.volumes)",
    )
)


class _Limit(NamedTuple):
    operations: list[str]
    allowed: str
    message: str


_LIMITS = {
    # The marshal may write only these ConfigMaps. The others hold the code that the wardens run as
    # root, the spec, and the cluster's certificate authority.
    "configmaps": _Limit(
        ["CREATE", "UPDATE", "DELETE"],
        f"request.name in {[RECORD, DESTROY_GUARD]} || request.name.startsWith('{ENTRY_PREFIX}')",
        "the marshal may write only the record, the destroy guard and entries for the journal",
    ),
    # A seat's image decides what runs in its home, and its labels what it may reach.
    "pods": _Limit(
        ["UPDATE"],
        "object.spec == oldObject.spec && object.metadata.labels == oldObject.metadata.labels"
        f" && (request.userInfo.username != '{_ACCOUNTS[0]}' || {_MOVES_NOTHING})",
        "the marshal may not change a pod's spec or labels, nor may a gate mark a seat to move",
    ),
    "statefulsets.apps": _Limit(
        ["UPDATE"], _ONLY_RESIZES, "the marshal may change only the size of a seat"
    ),
}


def admission_policies(owner: Component, name: str) -> list[pulumi.Resource]:
    return [_enforce(owner, name, resource, limit) for resource, limit in _LIMITS.items()]


def _enforce(owner: Component, name: str, resource: str, limit: _Limit) -> pulumi.Resource:
    validation = ValidationArgs(expression=limit.allowed, message=limit.message, reason="Forbidden")
    rule = Rule(resource, limit.operations, {"marshal": _IS_THE_MARSHAL}, validation)
    kind = resource.partition(".")[0]
    return enforce(owner, f"{name}-{kind}", f"olympiad-marshal-{kind}", rule)
