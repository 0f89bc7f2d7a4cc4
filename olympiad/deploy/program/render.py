"""Writing out what would be deployed, for review."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from olympiad.components.backup.scripts import derive_key
from olympiad.components.rke2.files import manifests, node_files
from olympiad.components.rke2.scripts import firewall
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.secrets import SECRETS
from olympiad.deploy.program.deploy import build
from olympiad.deploy.program.recording import Secret, record
from olympiad.errors import BadInput, file_errors

HEADER = "# Written by `olympiad render`, for review. Secrets are redacted, so do not apply it.\n"
REDACTED = "(redacted)"
_FOLDERS = ("charts", "hosts", "manifests")
_NOT_TEXT = re.compile(r"(?i)[yn]|[-+]?(\d[\d_]*\.?|\.\d)[\d_]*(e[-+]?\d+)?|0o\d+")
"""The strings that Kubernetes would read as booleans or numbers, although PyYAML would leave them
unquoted.
"""


class _Redacting(Keyring):
    def key(self, purpose: str, owner: str = "") -> str:
        # These must be numbers. What is made of them is redacted later.
        numbers = ("authority", "serial", "backup")
        return super().key(purpose, owner) if purpose in numbers else REDACTED


def render(plan: Plan, folder: Path) -> list[Path]:
    """Write what would be deployed. Only files of an earlier rendering are replaced or removed."""
    files = {folder / name: HEADER + text for name, text in _files(plan)}
    with file_errors(f"cannot write to {folder}"):
        earlier = {path for top in _FOLDERS for path in (folder / top).rglob("*") if _is_ours(path)}
        if foreign := [path for path in files if path.exists() and path not in earlier]:
            raise BadInput(f"{foreign[0]} was not written by `render`; move it or render elsewhere")
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        for path in earlier - files.keys():
            path.unlink()
            # Remove the emptied folders, stopping at the first that is not empty.
            with suppress(OSError):
                for parent in path.parents:
                    parent.rmdir()
    return sorted(files)


def _files(plan: Plan) -> Iterator[tuple[str, str]]:
    event, keyring = plan.event, _Redacting(REDACTED)
    if (bundle := event.sources.bundle) and not bundle.exists():  # It is yet to be gathered.
        online = event.sources.model_copy(update={"bundle": None})
        plan = replace(plan, event=event.model_copy(update={"sources": online}))

    components, key = defaultdict(list), derive_key(keyring)
    secrets = dict.fromkeys(SECRETS, REDACTED)
    for resource in record(lambda: build(plan, keyring, secrets), preview=True).resources:
        inputs = resource.inputs
        if resource.type == "kubernetes:helm.sh/v3:Release":
            yield f"charts/{inputs['name']}.yaml", _yaml(inputs["values"])
        elif resource.type.startswith("kubernetes:"):
            components[resource.parent.rpartition("::")[2]].append(inputs)
        elif resource.type == "command:remote:Command":
            host, script = inputs["connection"].value["host"], resource.name.rpartition("-")[2]
            text = inputs["stdin"].value.replace(key.private, REDACTED)
            yield f"hosts/{host}/{script}.sh", text.replace(key.public, REDACTED)
    for name, objects in components.items():
        yield f"manifests/{name}.yaml", _yaml(*objects)
    if not (rke2 := event.cluster.rke2):
        return
    for host in event.nodes:
        yield f"hosts/{host}/firewall.sh", firewall(event, rke2, host, reported=()).text
        for path, text in (node_files(event, keyring, host) | manifests(event, host)).items():
            yield f"hosts/{host}{path}", text


class _Dumper(yaml.CSafeDumper):
    """A dumper on libyaml, which is ten times as quick as PyYAML's own."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        if tag.endswith(":str"):
            style = "|" if "\n" in value else "'" if _NOT_TEXT.fullmatch(value) else None
        return super().represent_scalar(tag, value, style)


def _yaml(*documents: Any) -> str:
    how: Any = {"explicit_start": True, "sort_keys": False, "allow_unicode": True, "width": 4096}
    return str(yaml.dump_all(map(_readable, documents), Dumper=_Dumper, **how))


def _readable(value: Any, secret: bool = False) -> Any:
    match value:
        case Secret():
            return _readable(value.value, secret=True)
        case dict():
            return {key: _readable(item, secret) for key, item in value.items()}
        case _ if secret:
            return REDACTED
        case list():
            return [_readable(item) for item in value]
    return value


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.readline(len(HEADER) + 1).rstrip() == HEADER.rstrip().encode()
