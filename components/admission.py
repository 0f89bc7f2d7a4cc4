"""A rule that the API server enforces: an admission policy and its binding."""

from collections.abc import Mapping
from typing import NamedTuple

import pulumi
from pulumi_kubernetes.admissionregistration import v1 as admission

from olympiad.components.base import Component, meta


class Rule(NamedTuple):
    resource: str
    """As `resource[.group]`."""
    operations: list[str]
    applies: Mapping[str, str]
    """The conditions under which the rule applies, as CEL expressions by name."""
    validation: admission.ValidationArgs


def enforce(owner: Component, name: str, known_as: str, rule: Rule) -> pulumi.Resource:
    resource, _, group = rule.resource.partition(".")
    requests = admission.NamedRuleWithOperationsArgs(
        api_groups=[group], api_versions=["v1"], resources=[resource], operations=rule.operations
    )
    policy = admission.ValidatingAdmissionPolicy(
        name,
        metadata=meta(known_as),
        spec=admission.ValidatingAdmissionPolicySpecArgs(
            match_constraints=admission.MatchResourcesArgs(resource_rules=[requests]),
            match_conditions=[
                admission.MatchConditionArgs(name=called, expression=condition)
                for called, condition in rule.applies.items()
            ],
            validations=[rule.validation],
        ),
        opts=owner.child(),
    )
    return admission.ValidatingAdmissionPolicyBinding(
        name,
        metadata=meta(known_as),
        spec=admission.ValidatingAdmissionPolicyBindingSpecArgs(
            policy_name=known_as, validation_actions=["Deny"]
        ),
        opts=owner.child(policy),
    )
