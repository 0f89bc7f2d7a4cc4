"""A step's Job, from the PodTemplate that Pulumi made. Pure.

components/grading/ has the templates: a run's for each kind of place, and a scorer's. A judge, and
a scorer with a GPU, are copies of the run's container, so they have whatever a run has.
"""

import copy
import json
import re
from collections.abc import Sequence
from typing import Any

from olympiad.marshal.assistant.model.settings import PROXY
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.grading.model.job_plan import (
    JUDGE,
    KEEP,
    KEPT,
    RUN,
    SCORE,
    SOCKETS,
    Program,
    programs_of,
)
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.hall.model.protocol import ENDPOINT_LABEL, HOST_ALIASES

_VOLUME, _RECORD, _SOCKETS = "grading", "record", "sockets"
_AVOIDED = "olympiad/avoided-workers"


def job_for(step: Step, template: Object, priority: str, avoided: Sequence[str]) -> Object:
    """The Job that carries out a step. It is kept off the `avoided` workers."""
    pod, rules, programs = copy.deepcopy(template["template"]), step.rules, programs_of(step)
    spec = pod["spec"]
    if step.scores:
        spec["containers"] = spec.pop("initContainers") if rules.scorer_gpu else spec["containers"]
        containers = {SCORE: spec["containers"][0]}
        for endpoint in rules.scorer_allow:
            _allow(pod, template, endpoint)
    else:
        containers = {RUN: spec["initContainers"][0], KEEP: spec["containers"][0]}
        if JUDGE in programs:
            containers[JUDGE] = _add_a_judge(spec, has_the_gpu=rules.scorer_gpu)
        for name in () if rules.gpu else (RUN, KEEP):
            _take_the_gpu(containers[name])
    for name, program in programs.items():
        _instruct(containers[name], name, program)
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


def _allow(pod: dict[str, Any], template: Object, endpoint: str) -> None:
    """Give a scorer's pod the label that a network policy lets through, and the hostnames."""
    pod.setdefault("metadata", {}).setdefault("labels", {})[ENDPOINT_LABEL] = endpoint
    aliases = json.loads(template["metadata"].get("annotations", {}).get(HOST_ALIASES, "{}"))
    pod["spec"]["hostAliases"] = [aliases[endpoint]] if endpoint in aliases else []
    if endpoint == PROXY:  # There is no such Secret if that is only a destination's name.
        pod["spec"]["containers"][0]["envFrom"] = [{"secretRef": {"name": PROXY, "optional": True}}]


def _add_a_judge(spec: dict[str, Any], *, has_the_gpu: bool) -> dict[str, Any]:
    """Start a judge together with the run, and return its container.

    It gets its own copy of each folder that the run can write. The two share only the folder of the
    socket, which the run cannot write.
    """
    (run,), (keep,) = spec.pop("initContainers"), spec["containers"]
    judge: dict[str, Any] = copy.deepcopy(run)
    volumes = spec.setdefault("volumes", [])
    spec["containers"] = [judge, run, keep]
    writable = {it["name"]: it for it in volumes if "emptyDir" in it and it["name"] != _RECORD}
    volumes += [volume | {"name": f"{JUDGE}-{name}"} for name, volume in writable.items()]
    judge["volumeMounts"] = [
        mount | {"name": f"{JUDGE}-{mount['name']}"} if mount["name"] in writable else mount
        for mount in judge["volumeMounts"]
        if mount["name"] != _RECORD
    ]
    volumes.append({"name": _SOCKETS, "emptyDir": {"medium": "Memory", "sizeLimit": "1Mi"}})
    for each in (judge, run):
        mount = {"name": _SOCKETS, "mountPath": SOCKETS, "readOnly": each is run}
        each["volumeMounts"].append(mount)
    for each in (keep,) if has_the_gpu else (judge, keep):
        _take_the_gpu(each)
    _share_one_place(run, judge, keep)
    return judge


def _share_one_place(run: Object, judge: Object, keep: Object) -> None:
    """Have the containers reserve together what one seat does. Each keeps a seat's limits.

    The judge reserves half of the CPU, so that a busy run cannot starve it on a full worker.
    """
    if "resources" in run:
        cpu = run["resources"]["requests"]["cpu"]  # Kubernetes gives it like `2` or `1500m`.
        half = f"{(int(cpu[:-1]) if cpu.endswith('m') else int(cpu) * 1000) // 2}m"
        run["resources"]["requests"] |= {"cpu": half}
        judge["resources"]["requests"] |= {"cpu": half, "memory": "0"}
        keep["resources"]["requests"] |= {"cpu": "0", "memory": "0"}


def _take_the_gpu(container: Object) -> None:
    for amounts in container.get("resources", {}).values():
        for name in amounts.keys() - {"cpu", "memory"}:
            del amounts[name]


def _instruct(container: dict[str, Any], name: str, program: Program) -> None:
    order = json.dumps(program.order).replace("$", r"\u0024")  # Kubernetes expands $(X).
    command = (re.sub(r"\w+\.py$", program.file, word) for word in container["args"])
    container |= {"name": name, "args": [*command, order]}
    container["volumeMounts"] += [
        {"name": _VOLUME, "mountPath": path, "subPath": folder, "readOnly": path != KEPT}
        for path, folder in program.mounts.items()
    ]
