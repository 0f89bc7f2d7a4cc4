"""What every component and every Kubernetes object of the hall has in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import pulumi
from pulumi_kubernetes.meta.v1 import ObjectMetaArgs

from olympiad.errors import OlympiadError
from olympiad.names import MANAGER, OURS, PART_LABEL

UNAWAITED = {"pulumi.com/skipAwait": "true"}
"""The engine would wait for a few objects at a time. The barrier waits for all at once."""
EXISTS = {
    "pulumi.com/waitFor": "jsonpath={.metadata.uid}",
    "pulumi.com/deletionPropagationPolicy": "background",  # Its pod may be on a dead worker.
}
"""For a Job. Unlike UNAWAITED, this has the old one go before a new one is made."""
ANEW_IF_STAMPED = pulumi.ResourceOptions(
    replace_on_changes=["metadata.annotations"], delete_before_replace=True
)
"""For a Job, too. It cannot be changed, so it is deleted before everything is applied again."""
STAMP: ContextVar[str] = ContextVar("STAMP", default="")
"""Every object bears it, so a new one has Pulumi apply them all again."""


class Component(pulumi.ComponentResource):
    def __init__(self, name: str, opts: pulumi.ResourceOptions | None) -> None:
        super().__init__(f"olympiad:index:{type(self).__name__}", name, None, opts)
        self._prerequisites = opts.depends_on if opts else None

    def child(self, *after: pulumi.Input[pulumi.Resource]) -> pulumi.ResourceOptions:
        """Options for a child, which Pulumi would not make wait for what its parent waits for."""
        inherited = pulumi.ResourceOptions(parent=self, depends_on=self._prerequisites)
        return inherited.merge(pulumi.ResourceOptions(depends_on=after))


def owned_by(manager: str) -> dict[str, str]:
    """Pulumi would make up a name, and after a killed run quarrel with its former self."""
    stamp = {"olympiad/stamp": STAMP.get()} if STAMP.get() else {}
    return {MANAGER: manager, "pulumi.com/patchForce": "true", **stamp}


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
