"""What keeps plain `pulumi destroy` from taking down a hall that is in use.

A destroy does not run the program, so the refusal has to come from the cluster. Pulumi deletes
first what depends on the rest, and stops there if it cannot.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.admissionregistration.v1 import ValidationArgs
from pulumi_kubernetes.core import v1 as core

from olympiad.components.admission import Rule, enforce
from olympiad.components.base import Component, meta
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD, IN_USE, RELEASED
from olympiad.marshal.hall.model.state import LABEL
from olympiad.names import SYSTEM_NAMESPACE

_NOTES = "oldObject.metadata.annotations"
_ANYWAY = "so nothing was removed. To remove the hall anyway: `olympiad down --force`"
_RULE = Rule(
    "configmaps",
    ["DELETE"],
    {
        "namespace": f"request.namespace == '{SYSTEM_NAMESPACE}'",
        # A request that empties a namespace has no name of its own.
        "guard": f"oldObject.metadata.name == '{DESTROY_GUARD}'",
    },
    ValidationArgs(
        expression=f"!('{IN_USE}' in {_NOTES}) || '{RELEASED}' in {_NOTES}",
        message_expression=f"{_NOTES}['{IN_USE}'] + ', {_ANYWAY}'",
        reason="Forbidden",
    ),
)


@dataclass(frozen=True)
class DestroyGuardArgs:
    guarded: Sequence[pulumi.Resource]


class DestroyGuard(Component):
    def __init__(
        self, name: str, args: DestroyGuardArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        refusal = enforce(self, name, f"olympiad-{DESTROY_GUARD}", _RULE)
        core.ConfigMap(
            name,
            metadata=meta(DESTROY_GUARD, SYSTEM_NAMESPACE, {LABEL: "state"}),
            opts=self.child(refusal, *args.guarded),
        )
        self.register_outputs({})
