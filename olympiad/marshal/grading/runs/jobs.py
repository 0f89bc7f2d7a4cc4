"""A step's Job, from the PodTemplate that Pulumi made. Pure.

components/grading/ has the templates, and the programs that read what is said here.
"""

import copy
import json
from collections.abc import Sequence
from typing import Any

from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.grading.runs.views import Views, mounts_of
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.hall.model.protocol import HAND_INS, RUNS

_VOLUME, _AVOIDED = "grading", "olympiad/avoided-workers"


def job_for(step: Step, template: Object, priority: str, avoided: Sequence[str]) -> Object:
    """The Job that carries out a step. It is kept off the `avoided` workers."""
    pod, rules, views = copy.deepcopy(template["template"]), step.rules, Views.of(step.rules)
    spec, handed_in = pod["spec"], f"{HAND_INS}/{step.hand_in.id}"
    task = {path: f"views/{view}" for path, view in mounts_of(rules).items()}
    order = {
        "round": rules.round,
        "task": rules.name,
        "output": rules.output,
        "largest": rules.output_size,
    }
    order["run"] = step.hand_in.receipt.run or rules.run
    if step.scores:
        of_a_run = step.scores != step.hand_in.id
        output = f"{RUNS}/{step.scores}/output" if of_a_run else handed_in
        mounts = task | {"/jury": f"views/{views.jury}", "/output": output}
        _add(spec["containers"][0], {**order, "of_a_run": of_a_run}, mounts)
    else:
        timed = {**order, "seconds": rules.seconds, "hidden": step.hand_in.receipt.hidden or []}
        _add(spec["initContainers"][0], timed, task | {"/run/hand-in": handed_in})
        _add(spec["containers"][0], order, {"/run/kept": f"{RUNS}/{step.name}"}, writable=True)
    spec["priorityClassName"] = priority
    about = step.hand_in.receipt
    notes = {"olympiad/hand-in": f"{about.seat} {rules.round}/{rules.name} {about.number}"}
    if avoided:
        notes[_AVOIDED] = " ".join(avoided)
        _avoid(spec, avoided)
    return {
        "metadata": {"name": step.name, "annotations": notes},
        "spec": {"backoffLimit": 0, "template": pod},  # The steward decides what is tried again.
    }


def avoided_by(job: Object) -> list[str]:
    return str(job["metadata"].get("annotations", {}).get(_AVOIDED, "")).split()


def _avoid(spec: dict[str, Any], workers: Sequence[str]) -> None:
    """Keep a pod off these workers. Kubernetes allows only one name in each requirement."""
    rule = spec.setdefault("affinity", {}).setdefault("nodeAffinity", {})
    required = rule.setdefault("requiredDuringSchedulingIgnoredDuringExecution", {})
    for term in required.setdefault("nodeSelectorTerms", [{}]):
        term["matchFields"] = [
            {"key": "metadata.name", "operator": "NotIn", "values": [each]} for each in workers
        ]


def _add(
    container: dict[str, Any], order: Object, mounts: dict[str, str], *, writable: bool = False
) -> None:
    container["args"].append(json.dumps(order).replace("$", r"\u0024"))  # Kubernetes expands $(X).
    container["volumeMounts"] += [
        {"name": _VOLUME, "mountPath": path, "subPath": folder, "readOnly": not writable}
        for path, folder in mounts.items()
    ]
