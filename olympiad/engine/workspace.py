"""One stack, through Pulumi's Automation API, with its failures put in plain words."""

import getpass
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from pulumi import automation

from olympiad.config.credentials import Keyring
from olympiad.config.load import SECRET_KEY
from olympiad.config.stackfile import stack_name
from olympiad.downloads.pulumi_cli import pulumi_root
from olympiad.errors import BadInput, OlympiadError

PASSPHRASE = "passphrase"
_VARIABLE = "PULUMI_CONFIG_PASSPHRASE"
_KNOWN_FAILURES = {
    "currently locked": "another run holds this stack. If it is dead: olympiad pulumi cancel",
    "incorrect passphrase": "the passphrase is not the one that the stack file was encrypted with",
    "PULUMI_ACCESS_TOKEN": "Pulumi has nowhere to keep its state: olympiad pulumi login --local",
    "no Pulumi.yaml": "this folder has no Pulumi.yaml; make an event folder with `olympiad init`",
    "no stack named": "this stack has never been deployed; run `olympiad up`",
}


class Workspace:
    def __init__(self, stack_file: Path, environment: Mapping[str, str] | None = None) -> None:
        self.folder, self.name = stack_file.parent.absolute(), stack_name(stack_file)
        self._root = pulumi_root()
        path = [*([str(self._root / "bin")] if self._root else []), os.environ.get("PATH", "")]
        self._environment = {
            "PATH": os.pathsep.join(path),
            "PULUMI_PYTHON_CMD": sys.executable,
            "PULUMI_SKIP_UPDATE_CHECK": "1",
            "PULUMI_STACK": self.name,
            **_passphrase(stack_file),
            **(environment or {}),
        }
        link_python(self.folder)

    @contextmanager
    def stack(self, *, create: bool = False) -> Iterator[automation.Stack]:
        try:
            choose = automation.Stack.create_or_select if create else automation.Stack.select
            yield choose(self.name, self._workspace)
        except automation.CommandError as error:
            raise _explained(str(error).rpartition(" stderr: ")[2]) from None

    def keyring(self) -> Keyring:
        with self.stack() as stack:
            if not (secret := stack.get_all_config().get(SECRET_KEY)):
                raise BadInput(f"{SECRET_KEY} is not set, and every password derives from it")
        return Keyring(secret.value)

    def kubeconfig(self) -> str:
        """From the state. The outputs would lack it after a first run that failed."""
        with self.stack() as stack:
            resources = (stack.export_stack().deployment or {}).get("resources") or ()
        for resource in resources:
            if resource["type"] == "pulumi:providers:kubernetes":
                return str(json.loads(resource["inputs"]["kubeconfig"]["plaintext"]))
        raise OlympiadError("there is no cluster yet; run `olympiad up`")

    def set_secret(self, key: str, value: str) -> None:
        """The Automation API would put it on a command line."""
        done = self.run("config", "set", "--secret", key, stdin=value)
        if done.returncode:
            raise _explained(done.stderr)

    def run(self, *arguments: str, stdin: str | None = None) -> subprocess.CompletedProcess[str]:
        """With no `stdin`, Pulumi has the terminal."""
        return subprocess.run(
            [self._workspace.pulumi_command.command, *arguments],
            cwd=self.folder,
            env=os.environ | self._environment,
            input=stdin,
            capture_output=stdin is not None,
            text=True,
        )

    @cached_property
    def _workspace(self) -> automation.LocalWorkspace:
        return automation.LocalWorkspace(
            work_dir=str(self.folder),
            env_vars=self._environment,
            pulumi_command=automation.PulumiCommand(str(self._root) if self._root else None),
        )


def link_python(folder: Path, *, new: bool = False) -> None:
    """Plain `pulumi` finds this package through .venv, which a reinstall or a move would break."""
    link = folder / ".venv"
    if new or (link.is_symlink() and link.resolve() != Path(sys.prefix).resolve()):
        link.unlink(missing_ok=True)
        link.symlink_to(Path(sys.prefix).resolve(), target_is_directory=True)


def _passphrase(stack_file: Path) -> dict[str, str]:
    if (file := stack_file.with_name(PASSPHRASE)).exists():
        try:
            return {_VARIABLE: file.read_text("utf-8-sig").strip()}
        except (OSError, UnicodeError) as error:
            raise BadInput(f"cannot read {file}: {error}") from None
    given = _VARIABLE in os.environ or f"{_VARIABLE}_FILE" in os.environ
    if given or re.search(rb"(?m)^secretsprovider: (?!passphrase)", stack_file.read_bytes()):
        return {}
    if not sys.stdin.isatty():
        raise BadInput(f"the stack needs its passphrase: put it in {file}, or set {_VARIABLE}")
    return {_VARIABLE: getpass.getpass("The stack's passphrase: ")}


def _explained(said: str) -> OlympiadError:
    plainer = (words for sign, words in _KNOWN_FAILURES.items() if sign in said)
    return OlympiadError(next(plainer, f"Pulumi failed: {said.strip()}"))
