"""A seat's StatefulSet, with the size of an extra place or with its own again. Pure.

The template that Pulumi wrote is kept in an annotation meanwhile. The result is applied as Pulumi's
own field manager. So when Pulumi applies the seat again, it replaces all of this, annotation
included, and never leaves a pod that asks for both kinds of slice.
"""

import json
from copy import deepcopy

from olympiad.marshal.hall.model.hall_spec import Extra, Sizes
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.recovery.model.marks import EXTRA_SLICE, marks_on

TAKEN_OVER = "olympiad/resized"
"""The label of a StatefulSet whose pod the steward replaces, in place of Kubernetes."""
_OWN_TEMPLATE = "olympiad/own-template"


def taking_over(*, taken: bool) -> Object:
    """The merge patch that leaves it to the steward to replace a seat's pod, or undoes that.

    Kubernetes would replace a stranded pod before it is fenced, and a sheltered one whenever Pulumi
    applies its StatefulSet again.
    """
    strategy = {"type": "OnDelete", "rollingUpdate": None} if taken else {"type": "RollingUpdate"}
    labels = {TAKEN_OVER: "true" if taken else None}
    return {"metadata": {"labels": labels}, "spec": {"updateStrategy": strategy}}


def resized(server: Object, place: tuple[Extra, Sizes] | None) -> Object | None:
    """What to apply so that a StatefulSet fits that extra place or, with None, has its own size.

    The result is None if it is so already.
    """
    notes, metadata = dict(marks_on(server)), server["metadata"]
    own = (
        json.loads(kept) if (kept := notes.pop(_OWN_TEMPLATE, None)) else server["spec"]["template"]
    )
    if (template := _shrunk(own, *place) if place else own) == server["spec"]["template"]:
        return None
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": {
            "name": metadata["name"],
            "resourceVersion": metadata["resourceVersion"],
            "labels": _without(metadata["labels"], TAKEN_OVER),
            "annotations": notes | ({_OWN_TEMPLATE: json.dumps(own)} if place else {}),
        },
        "spec": {**_without(server["spec"], "updateStrategy"), "template": template},
    }


def is_outdated(pod: Object, server: Object) -> bool:
    """Whether a pod was made from another template. `server` must have been observed."""
    made_from = pod["metadata"]["labels"].get("controller-revision-hash")
    return bool(made_from != server["status"]["updateRevision"])


def _shrunk(own: Object, extra: Extra, sizes: Sizes) -> Object:
    template = deepcopy(own)
    template["metadata"].setdefault("annotations", {})[EXTRA_SLICE] = extra.profile
    (container,) = template["spec"]["containers"]
    container["resources"] = {"limits": sizes.extra, "requests": sizes.extra}
    container["env"] += [{"name": k, "value": v} for k, v in sorted(sizes.variables.items())]
    for volume in template["spec"]["volumes"]:
        if limit := sizes.volumes.get(volume["name"]):
            volume["emptyDir"]["sizeLimit"] = limit
    return template


def _without(parts: Object, name: str) -> Object:
    return {key: value for key, value in parts.items() if key != name}
