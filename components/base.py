"""What every component and every Kubernetes object of the hall has in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

import pulumi
from pulumi_kubernetes.meta.v1 import ObjectMetaArgs

from olympiad.errors import OlympiadError
from olympiad.names import MANAGER, OURS, PART_LABEL

UNAWAITED = {"pulumi.com/skipAwait": "true"}
"""The annotation that keeps Pulumi from waiting for an object. It would wait for a few at a time,
whereas the barrier waits for all at once.
"""
EXISTS = {
    "pulumi.com/waitFor": "jsonpath={.metadata.uid}",
    "pulumi.com/deletionPropagationPolicy": "background",  # Its pod may be on a dead worker.
}
"""The annotations for a Job. Pulumi does not wait for it to finish but, unlike with `UNAWAITED`, it
waits for the old Job to be gone before it makes a new one.
"""
ANEW_IF_STAMPED = pulumi.ResourceOptions(
    replace_on_changes=["metadata.annotations"], delete_before_replace=True
)
"""The options for a Job. A Job cannot be changed, so a new `STAMP` must replace it."""
STAMP: ContextVar[str] = ContextVar("STAMP", default="")
"""A value that every object has as an annotation. Changing it makes Pulumi apply every object
again.
"""


class Component(pulumi.ComponentResource):
    def __init__(self, name: str, opts: pulumi.ResourceOptions | None) -> None:
        super().__init__(f"olympiad:index:{type(self).__name__}", name, None, opts)
        self._prerequisites = opts.depends_on if opts else None

    def child(self, *after: pulumi.Input[pulumi.Resource]) -> pulumi.ResourceOptions:
        """The options for a child resource. They pass on the component's prerequisites, which
        Pulumi does not do by itself.
        """
        inherited = pulumi.ResourceOptions(parent=self, depends_on=self._prerequisites)
        return inherited.merge(pulumi.ResourceOptions(depends_on=after))


def owned_by(manager: str) -> dict[str, str]:
    """The annotations that give an object a fixed field manager. Pulumi would make up a new one
    after a killed run, and then conflict with the old.
    """
    stamp = {"olympiad/stamp": STAMP.get()} if STAMP.get() else {}
    return {MANAGER: manager, "pulumi.com/patchForce": "true", **stamp}


def meta(
    name: str,
    namespace: str | None = None,
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
) -> ObjectMetaArgs:
    """An object's metadata. Its name is fixed, never generated, so that a run that was killed can
    be repeated.
    """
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
