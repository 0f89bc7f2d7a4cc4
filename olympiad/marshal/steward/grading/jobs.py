"""A step's Job, from the PodTemplate that Pulumi made. Pure.

components/grading/ has the templates, and the programs that read what is said here.
"""

import copy
import json
from typing import Any

from olympiad.marshal.model.hand_in import Step
from olympiad.marshal.model.kube_objects import Object
from olympiad.marshal.model.protocol import HAND_INS, RUNS
from olympiad.marshal.steward.grading.views import Views

_VOLUME = "grading"


def job_for(step: Step, template: Object, priority: str) -> Object:
    pod, rules, views = copy.deepcopy(template["template"]), step.rules, Views.of(step.rules)
    spec, handed_in = pod["spec"], f"{HAND_INS}/{step.hand_in.id}"
    task = {
        f"/tasks/{rules.round}": f"views/{views.round}",
        f"/tasks/{rules.round}/{rules.name}/data": f"views/{views.data}",
    }
    order = {"round": rules.round, "task": rules.name, "output": rules.output}
    order["run"] = step.hand_in.receipt.run or rules.run
    if step.scores:
        output = f"{RUNS}/{step.scores}/output" if rules.run else handed_in
        _add(
            spec["containers"][0], order, task | {"/jury": f"views/{views.jury}", "/output": output}
        )
    else:
        timed = {**order, "seconds": rules.seconds}
        _add(spec["initContainers"][0], timed, task | {"/run/hand-in": handed_in})
        _add(spec["containers"][0], order, {"/run/kept": f"{RUNS}/{step.name}"}, writable=True)
    spec["priorityClassName"] = priority
    about = step.hand_in.receipt
    notes = {"olympiad/hand-in": f"{about.seat} {rules.round}/{rules.name} {about.number}"}
    return {
        "metadata": {"name": step.name, "annotations": notes},
        "spec": {"backoffLimit": 0, "template": pod},  # The steward decides what is tried again.
    }


def _add(
    container: dict[str, Any], order: Object, mounts: dict[str, str], *, writable: bool = False
) -> None:
    container["args"].append(json.dumps(order).replace("$", r"\u0024"))  # Kubernetes expands $(X).
    container["volumeMounts"] += [
        {"name": _VOLUME, "mountPath": path, "subPath": folder, "readOnly": not writable}
        for path, folder in mounts.items()
    ]
