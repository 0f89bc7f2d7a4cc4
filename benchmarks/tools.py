"""Each tool's way to apply a hall, with nothing awaited. All are given the same objects."""

import json
import shutil
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.rig import OLYMPIAD, Command
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.stackfile import read_plan
from olympiad.deploy.downloads import conda
from olympiad.deploy.program.deploy import build
from olympiad.deploy.program.recording import record
from olympiad.lab.event import LabEvent
from olympiad.names import GATE, POOL_LABEL

PEERS = ("kubernetes-helm==4.2.0", "ansible==13.4.0", "python-kubernetes==35.0.0")
_GATE_ADDRESS = "10.43.0.80"
"""Pulumi learns it from the cluster. The others have to be told."""


def kubectl(event: LabEvent) -> Command:
    return ["kubectl", "apply", "--server-side", "--filename", write_objects(event) / "all.json"]


def helm(event: LabEvent) -> Command:
    """kubectl applies the marshal's archive, since a release has 1 MiB and would hold it twice."""
    folder = write_objects(event)
    objects = json.loads((folder / "all.json").read_text())["items"]
    (archive,) = (each for each in objects if "binaryData" in each)
    objects.remove(archive)
    (folder / "archive.json").write_text(json.dumps(archive))
    (templates := folder / "hall/templates").mkdir(parents=True)
    (templates / "all.yaml").write_text('{{ .Files.Get "objects" }}')
    (folder / "hall/objects").write_text(_documents(objects))
    (folder / "hall/Chart.yaml").write_text("{apiVersion: v2, name: hall, version: 1.0.0}")
    both = '"$0" upgrade --install hall "$1/hall"; kubectl apply --server-side -f "$1/archive.json"'
    return ["sh", "-ec", both, _peers() / "helm", folder]


def ansible_task(event: LabEvent) -> Command:
    folder = write_objects(event)
    (folder / "all.yaml").write_text("".join(map(Path.read_text, sorted(folder.glob("parts/*")))))
    return _playbook(folder, [folder / "all.yaml"])


def ansible_loop(event: LabEvent) -> Command:
    folder = write_objects(event)
    return _playbook(folder, sorted(folder.glob("parts/*")))


def pulumi_up(event: LabEvent) -> Command:
    return ["env", "OLYMPIAD_NO_WAIT=1", "pulumi", "up", "--yes", "--skip-preview"]


def olympiad_up(event: LabEvent) -> Command:
    return [*OLYMPIAD, "up", "--yes", "--no-wait"]


TOOLS: dict[str, Callable[[LabEvent], Command]] = {
    "kubectl": kubectl,
    "helm": helm,
    "ansible-task": ansible_task,
    "ansible-loop": ansible_loop,
    "pulumi": pulumi_up,
    "olympiad": olympiad_up,
}


def write_objects(event: LabEvent) -> Path:
    """all.json, and in parts/ a file for each seat and one for the rest."""
    plan, secret = read_plan(event.stack_file), event.pulumi.run("config", "get", "secret").strip()
    seats, parts = {seat.id for seat in plan.seats}, defaultdict(list)
    for resource in record(lambda: build(plan, Keyring(secret), {})).resources:
        if resource.type.startswith("kubernetes:") and not resource.type.endswith("Patch"):
            owner = resource.parent.rpartition("::")[2]
            parts[owner if owner in seats else "hall"].append(_complete(resource.inputs))
    parts["hall"].sort(key=lambda each: each["kind"] != "Namespace")
    event.lab.kubectl("label", "nodes", "--all", f"{POOL_LABEL}=simulated")  # Helm could not.

    shutil.rmtree(folder := event.folder / "objects", ignore_errors=True)
    (folder / "parts").mkdir(parents=True)
    for name, objects in parts.items():
        (folder / f"parts/{name}.yaml").write_text(_documents(objects))
    items = [each for name in sorted(parts) for each in parts[name]]
    (folder / "all.json").write_text(
        json.dumps({"apiVersion": "v1", "kind": "List", "items": items})
    )
    return folder


def _documents(objects: list[Any]) -> str:
    return "".join(f"---\n{json.dumps(each)}\n" for each in objects)


def _complete(inputs: dict[str, Any]) -> Any:
    item = json.loads(json.dumps(inputs, default=lambda secret: secret.value))
    if (item["kind"], item["metadata"]["name"]) == ("Service", GATE):
        item["spec"]["clusterIP"] = _GATE_ADDRESS
    if item["kind"] == "Job":  # It cannot be edited, and only Pulumi knows to replace it.
        item["metadata"]["name"] += (
            f"-{len(item['spec']['template']['spec']['containers'][0]['args'])}"
        )
    if item["kind"] == "Middleware" and (asks := item["spec"].get("forwardAuth")):
        asks["address"] = asks["address"].replace(GATE, _GATE_ADDRESS)
    return item


def _playbook(folder: Path, files: list[Path]) -> Command:
    applying = {"src": "{{ item }}", "apply": True, "server_side_apply": {"field_manager": "hall"}}
    play = {
        "hosts": "localhost",
        "gather_facts": False,
        "tasks": [{"kubernetes.core.k8s": applying, "loop": list(map(str, files))}],
    }
    (folder / "play.json").write_text(json.dumps([play]))
    return ["env", f"ANSIBLE_HOME={folder}", _peers() / "ansible-playbook", folder / "play.json"]


@cache
def _peers() -> Path:
    return conda.installed("peers", "Helm and Ansible", PEERS) / "bin"
