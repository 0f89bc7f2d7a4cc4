"""What every component and every Kubernetes object of the hall has in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pulumi
from pulumi_kubernetes.meta.v1 import ObjectMetaArgs

from olympiad.errors import OlympiadError
from olympiad.names import MANAGER, OURS, PART_LABEL

UNAWAITED = {"pulumi.com/skipAwait": "true"}
"""The engine would wait for a few objects at a time. The barrier waits for all at once."""


class Component(pulumi.ComponentResource):
    def __init__(self, name: str, opts: pulumi.ResourceOptions | None) -> None:
        super().__init__(f"olympiad:index:{type(self).__name__}", name, None, opts)
        self._prerequisites = opts.depends_on if opts else None

    def child(self, *after: pulumi.Resource) -> pulumi.ResourceOptions:
        """Options for a child, which Pulumi would not make wait for what its parent waits for."""
        inherited = pulumi.ResourceOptions(parent=self, depends_on=self._prerequisites)
        return inherited.merge(pulumi.ResourceOptions(depends_on=after))


def owned_by(manager: str) -> dict[str, str]:
    """Pulumi would make up a name, and after a killed run quarrel with its former self."""
    return {MANAGER: manager, "pulumi.com/patchForce": "true"}


def meta(
    name: str,
    namespace: str | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
) -> ObjectMetaArgs:
    """Names are fixed, never generated, so that a run that was killed can be repeated."""
    return ObjectMetaArgs(
        name=name,
        namespace=namespace,
        labels={PART_LABEL: OURS, **(labels or {})},
        annotations={**owned_by(OURS), **(annotations or {})},
    )


@contextmanager
def plain_errors() -> Iterator[None]:
    """Have the engine print our errors without a traceback."""
    try:
        yield
    except OlympiadError as error:
        raise pulumi.RunError(str(error)) from None
