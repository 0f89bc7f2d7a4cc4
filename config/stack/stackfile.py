"""Finding and reading `Pulumi.<stack>.yaml` without Pulumi."""

import os
import warnings
from pathlib import Path

from ruamel.yaml.error import MarkedYAMLError, ReusedAnchorWarning, YAMLError

from olympiad.config.people.roster_plan import load_plan
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.event import Event
from olympiad.config.stack.load import load_event
from olympiad.config.stack.yaml_limits import checked_yaml
from olympiad.errors import BadInput
from olympiad.prose import listed

MAX_BYTES = 2**20
_PULUMIS_OWN = {"config", "encryptedkey", "encryptionsalt", "environment", "secretsprovider"}


def find_stack_file(folder: Path, stack: str | None) -> Path:
    """Find the file of the named stack.

    With no name, use the stack in $PULUMI_STACK, or else the folder's only stack file.
    """
    files = {stack_name(path): path for path in sorted(folder.glob("Pulumi.*.yaml"))}
    if not files:
        raise BadInput(f"{folder.absolute()} has no Pulumi.<stack>.yaml; point --cwd at the event")
    if named := stack or os.environ.get("PULUMI_STACK"):
        name = named.rpartition("/")[2]  # Pulumi also accepts organisation/project/stack.
        if name not in files:
            raise BadInput(f"there is no Pulumi.{name}.yaml; the stacks here are {listed(files)}")
        return files[name]
    if len(files) > 1:
        raise BadInput(f"choose one of {listed(files)} with --stack")
    return next(iter(files.values()))


def stack_name(path: Path) -> str:
    return path.stem.removeprefix("Pulumi.")


def read_plan(path: Path) -> Plan:
    return load_plan(read_event(path), path.parent, stack_name(path))


def read_event(path: Path, folder: Path | None = None, *, checked: bool = True) -> Event:
    """Read and validate a stack file.

    Its relative paths start at `folder`, which by default is the folder that the file is in.
    """
    return load_event(read_config(path), folder or path.parent, checked=checked)


def read_config(path: Path) -> dict[str, object]:
    """What the stack file has under `config:`."""
    document = parse(path)
    if not isinstance(document, dict) or not isinstance(document.get("config"), dict):
        raise BadInput(f"{path} has no settings; they go indented under a line `config:`")
    if strays := [key for key in document if key not in _PULUMIS_OWN]:
        raise BadInput(f"{path}: Pulumi would ignore {listed(strays)}; indent it under `config:`")
    return {str(key): value for key, value in document["config"].items()}


def parse(path: Path) -> object:
    """Read the file as YAML, or raise `BadInput` to say what is wrong with it."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path} is larger than 1 MiB, which is the limit")
        with warnings.catch_warnings(action="ignore", category=ReusedAnchorWarning):
            return checked_yaml().load(path.read_bytes())
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except MarkedYAMLError as error:
        # Its own text would quote the line, which may hold the secret.
        problem = str(error.problem).partition(" with value")[0]
        hint = "; a range of hosts needs quotes" if "flow sequence" in str(error.context) else ""
        hint = "; indent with spaces, not tabs" if "'\\t'" in problem else hint
        raise BadInput(f"{path}, line {error.problem_mark.line + 1}: {problem}{hint}") from None
    except (YAMLError, ValueError, RecursionError) as error:
        reason = str(error).splitlines()[0]
        raise BadInput(f"{path} is not YAML saved as UTF-8: {reason}") from None
