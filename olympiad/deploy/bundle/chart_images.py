"""The images that a chart runs with our values, from what `helm template` makes of it."""

import json
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from olympiad.config.stack import yaml_text
from olympiad.config.stack.sections.cluster import ChartName
from olympiad.deploy.downloads.tools import tool
from olympiad.errors import OlympiadError

_RUN_NOTHING = ("ConfigMap", "CustomResourceDefinition", "Secret")
_RELOADER = "--prometheus-config-reloader="
"""An argument of the Prometheus Operator, which adds that image to the pods that it makes."""
_NEVER_STARTED = ("ccManager", "driver", "kata", "sandbox", "vfio", "vgpu")
"""The GPU Operator's parts for virtual machines, and its driver, which needs the internet."""


def images_in(name: ChartName, archive: Path, values: Mapping[str, Any] | None = None) -> set[str]:
    command = [tool("helm"), "template", name, archive, "--skip-tests", "--values=-"]
    done = subprocess.run(
        list(map(str, command)),
        input=json.dumps(values or {}),
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise OlympiadError(f"Helm cannot render {archive}: {done.stderr.strip()}")
    return images_of(done.stdout)


def images_of(manifests: str) -> set[str]:
    """The images that these objects run, or have an operator run."""
    images: set[str] = set()
    for item in yaml_text.load_all(manifests):
        if item.get("kind") == "ClusterPolicy":
            images.update(_of_the_gpu_operator(item["spec"]))
        elif item.get("kind") not in _RUN_NOTHING:
            images.update(_named_in(item))
    return images


def _named_in(value: Any, key: str = "") -> Iterator[str]:
    match value:
        case dict():
            yield from (image for name, each in value.items() for image in _named_in(each, name))
        case list():
            yield from (image for each in value for image in _named_in(each, key))
        case str() if key == "image" or (key == "args" and value.startswith(_RELOADER)):
            yield value.removeprefix(_RELOADER)


def _of_the_gpu_operator(policy: Mapping[str, Any]) -> Iterator[str]:
    for name, part in policy.items():
        is_image = isinstance(part, dict) and {"repository", "image", "version"} <= part.keys()
        if is_image and part.get("enabled") != "false" and not name.startswith(_NEVER_STARTED):
            joint = "@" if part["version"].startswith("sha256:") else ":"
            yield f"{part['repository']}/{part['image']}{joint}{part['version']}"
