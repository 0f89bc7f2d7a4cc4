"""What Prometheus works out and alerts on. Pure."""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from olympiad.config.stack import yaml_text
from olympiad.config.stack.event import Event

Rule = dict[str, Any]


def alerts() -> list[Rule]:
    return _read("alerts.yaml")


def rule_groups(event: Event) -> list[dict[str, Any]]:
    """The rules, in one group, so that each sees what those before it have just recorded."""
    recorded = [*_read("rules.yaml"), *_slices(event), *_extra_slices(event), *_backup(event)]
    recorded += _assistant(event)
    return [{"name": "olympiad", "rules": [*recorded, *alerts()]}]


def _backup(event: Event) -> Iterator[Rule]:
    """The rule for the second copy's age, if the event has one. The steward reports an age either
    way, since it does not know.
    """
    if event.second_copy:
        yield {"record": "backup:age:seconds", "expr": "min(olympiad_backup_age_seconds)"}


def _assistant(event: Event) -> Iterator[Rule]:
    """The rule for how many of the assistant's servers are missing. With no proxy, all are."""
    if event.assistant:
        ready = "max(olympiad_assistant_servers) or vector(0)"
        expr = f"{event.assistant.replicas} - ({ready})"
        yield {"record": "assistant:servers:missing", "expr": expr}


def _slices(event: Event) -> Iterator[Rule]:
    """Rules that record the expected number of slices.

    Only the stack file knows how many there should be.
    """
    for name, pool in sorted(event.pools.items()):
        if gpu := pool.gpu:
            nodes, offered = _nodes_of(name), _offered(gpu.resource)
            yield {
                "record": "node:slices:missing",
                "labels": {"pool": name},
                "expr": f"{nodes} * {gpu.slices} - ({offered} or {nodes} * 0)",
            }


def _extra_slices(event: Event) -> Iterator[Rule]:
    """Rules that record each worker's extra slices, and the pods that are on them.

    Only the stack file knows which they are: one pool's extra profile may be another's seats'.
    """
    for name, pool in sorted(event.pools.items()):
        if pool.gpu and pool.gpu.extra:
            resource, own = f"nvidia.com/mig-{pool.gpu.extra}", f"and on (node) {_nodes_of(name)}"
            asked = f'kube_pod_container_resource_requests{{resource="{_label(resource)}"}}'
            alive = 'kube_pod_status_phase{phase=~"Pending|Running"} == 1'
            used = f"max by (node, namespace, pod) ({asked}) {own} and on (namespace, pod) {alive}"
            for record, expr in (
                ("node:extra_slices:offered", f"{_offered(resource)} {own}"),
                ("pod:extra_slices:used", used),
            ):
                yield {"record": record, "labels": {"pool": name}, "expr": expr}


def _nodes_of(pool: str) -> str:
    return f'max by (node) (kube_node_labels{{label_olympiad_pool="{pool}"}})'


def _offered(resource: str) -> str:
    return f'max by (node) (kube_node_status_allocatable{{resource="{_label(resource)}"}})'


def _label(resource: str) -> str:
    """A resource's name as kube-state-metrics writes it."""
    return re.sub(r"\W", "_", resource)


def _read(name: str) -> list[Rule]:
    return list(yaml_text.load((files(__package__) / name).read_text()))
