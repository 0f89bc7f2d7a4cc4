"""The organiser's languages, which the gates read from the cluster. No pod mounts them."""

from pulumi_kubernetes.core import v1 as core

from olympiad.components.base import Component, meta
from olympiad.config.plan.seat_plan import Plan
from olympiad.marshal.hall.model.state import LABEL
from olympiad.marshal.web.model.phrasebook import LABEL_VALUE, to_data
from olympiad.names import SYSTEM_NAMESPACE


def language_config_maps(owner: Component, name: str, plan: Plan) -> list[core.ConfigMap]:
    return [
        core.ConfigMap(
            f"{name}-language-{code}",
            metadata=meta(f"language-{code.lower()}", SYSTEM_NAMESPACE, {LABEL: LABEL_VALUE}),
            data=to_data(code, texts),
            opts=owner.child(),
        )
        for code, texts in plan.languages.items()
    ]
