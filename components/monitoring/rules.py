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
    recorded = [*_read("rules.yaml"), *_slices(event), *_backup(event)]
    return [{"name": "olympiad", "rules": [*recorded, *alerts()]}]


def _backup(event: Event) -> Iterator[Rule]:
    """The rule for the second copy's age, if the event has one. The steward reports an age either
    way, since it does not know.
    """
    if event.second_copy:
        yield {"record": "backup:age:seconds", "expr": "min(olympiad_backup_age_seconds)"}


def _slices(event: Event) -> Iterator[Rule]:
    """Rules that record the expected number of slices.

    Only the stack file knows how many there should be.
    """
    for name, pool in sorted(event.pools.items()):
        if gpu := pool.gpu:
            resource = re.sub(r"\W", "_", gpu.resource)
            nodes = f'max by (node) (kube_node_labels{{label_olympiad_pool="{name}"}})'
            offered = f'max by (node) (kube_node_status_allocatable{{resource="{resource}"}})'
            yield {
                "record": "node:slices:missing",
                "labels": {"pool": name},
                "expr": f"{nodes} * {gpu.slices} - ({offered} or {nodes} * 0)",
            }


def _read(name: str) -> list[Rule]:
    return list(yaml_text.load((files(__package__) / name).read_text()))
