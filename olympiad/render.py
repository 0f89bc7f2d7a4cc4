"""Writing out what would be deployed, for review."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import LiteralScalarString

from olympiad.config.credentials import Keyring
from olympiad.config.plan import Plan
from olympiad.deploy import build
from olympiad.errors import BadInput
from olympiad.recording import Secret, record

HEADER = "# Written by `olympiad render`, for review. Secrets are redacted, so do not apply it.\n"
REDACTED = "(redacted)"


def render(plan: Plan, folder: Path) -> list[Path]:
    """One file for each component. Only files of an earlier rendering are replaced or removed."""
    target = folder / "manifests"
    try:
        target.mkdir(parents=True, exist_ok=True)
        earlier = {path for path in target.glob("*.yaml") if _is_ours(path)}
        files = {target / f"{name}.yaml": objects for name, objects in _manifests(plan).items()}
        if foreign := [path for path in files if path.exists() and path not in earlier]:
            raise BadInput(f"{foreign[0]} was not written by `render`; move it or render elsewhere")
        for path in earlier:
            path.unlink()
        yaml = YAML()
        yaml.version, yaml.width = (1, 1), 4096  # Kubernetes reads 1.1, where `no` needs quotes.
        for path, objects in files.items():
            with path.open("w", encoding="utf-8") as stream:
                stream.write(HEADER)
                yaml.dump_all(objects, stream)
    except OSError as error:
        raise BadInput(f"cannot write to {target}: {error.strerror}") from None
    return sorted(files)


def _manifests(plan: Plan) -> dict[str, list[Any]]:
    recording = record(lambda: build(plan, Keyring(REDACTED)), preview=True)
    manifests = defaultdict(list)
    for resource in recording.resources:
        if resource.type.startswith("kubernetes:"):
            manifests[resource.parent.rpartition("::")[2]].append(_readable(resource.inputs))
    return manifests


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
        case str() if "\n" in value:
            return LiteralScalarString(value)
    return value


def _is_ours(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.readline(len(HEADER)) == HEADER.encode()
