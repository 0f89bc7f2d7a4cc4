"""One stack, through Pulumi's own command, with its failures put in plain words.

The Automation API would start that command six times for one `up`, and decrypt the state in each.
"""

import getpass
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.last_deployment import LastDeployment
from olympiad.config.stack.load import SECRET_KEY
from olympiad.config.stack.stackfile import stack_name
from olympiad.deploy.downloads.pulumi_cli import pulumi_root
from olympiad.errors import BadInput, OlympiadError

PASSPHRASE = "passphrase"
_VARIABLE = "PULUMI_CONFIG_PASSPHRASE"
_KNOWN_FAILURES = {
    "currently locked": "another run holds this stack. If it has ended: olympiad pulumi cancel",
    "incorrect passphrase": "the passphrase is not the one that the stack file was encrypted with",
    "PULUMI_ACCESS_TOKEN": "Pulumi has nowhere to keep its state: olympiad pulumi login --local",
    "no Pulumi.yaml": "this folder has no Pulumi.yaml; make an event folder with `olympiad init`",
    "no stack named": "this stack has never been deployed; run `olympiad up`",
}

EngineEvent = Mapping[str, Any]


class PulumiFailed(OlympiadError):
    def __init__(self, said: str, status: int) -> None:
        self.said, self.killed = said.strip(), status < 0
        plainer = (words for sign, words in _KNOWN_FAILURES.items() if sign in said)
        super().__init__(next(plainer, f"Pulumi failed: {self.said or 'it was killed'}"))


class Workspace:
    def __init__(self, stack_file: Path, environment: Mapping[str, str] | None = None) -> None:
        self.folder, self.name = stack_file.parent.absolute(), stack_name(stack_file)
        self._last, root = LastDeployment(stack_file.absolute()), pulumi_root()
        path = [*([str(root / "bin")] if root else []), os.environ.get("PATH", "")]
        self._environment = {
            **os.environ,
            "PATH": os.pathsep.join(path),
            "PULUMI_PYTHON_CMD": sys.executable,
            "PULUMI_SKIP_UPDATE_CHECK": "1",
            "PULUMI_STACK": self.name,
            **_passphrase(stack_file),
            **(environment or {}),
        }
        link_python(self.folder)

    def ask(self, *arguments: str, stdin: str = "") -> str:
        """Run a Pulumi command, and return what it printed. Pass a secret as `stdin`, which no list
        of processes shows.
        """
        done = subprocess.run(
            ["pulumi", *arguments, "--stack", self.name, "--non-interactive"],
            cwd=self.folder,
            env=self._environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            raise PulumiFailed(done.stderr, done.returncode)
        return done.stdout

    def follow(
        self, *arguments: str, hear: Callable[[EngineEvent], None], settings: Mapping[str, str]
    ) -> None:
        """Run the engine, and pass each of its events to `hear`. `settings` are added to its
        environment.
        """
        streaming = {"PULUMI_ENABLE_STREAMING_JSON_PREVIEW": "true"}
        command = ["pulumi", *arguments, "--stack", self.name, "--non-interactive", "--json"]
        with TemporaryFile("w+", encoding="utf-8") as said:
            with subprocess.Popen(
                [*command, "--color=never"],
                cwd=self.folder,
                env={**self._environment, **streaming, **settings},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=said,
            ) as pulumi:
                for line in pulumi.stdout or ():
                    # Skip what is not a whole event, such as Pulumi's message on Ctrl-C.
                    if line.startswith(b"{") and line.endswith(b"\n"):
                        hear(json.loads(line))
            if pulumi.returncode:
                said.seek(0)
                raise PulumiFailed(said.read(), pulumi.returncode)

    def run(self, *arguments: str, stdin: str | None = None) -> subprocess.CompletedProcess[str]:
        """Run Pulumi. With no `stdin`, Pulumi has the terminal."""
        return subprocess.run(
            ["pulumi", *arguments],
            cwd=self.folder,
            env=self._environment,
            input=stdin,
            capture_output=stdin is not None,
            text=True,
        )

    def create(self) -> None:
        self.ask("stack", "select", "--create")

    def keyring(self) -> Keyring:
        """The stack's keyring, or the last deployment's if the stack file yields none."""
        try:
            return self._keyring()
        except (PulumiFailed, BadInput):
            if not self._last.exists():
                raise
            return self._keyring("--config-file", str(self._last.stack_file))

    def _keyring(self, *options: str) -> Keyring:
        return Keyring(self.secret(SECRET_KEY, "every password derives from it", *options))

    def secret(self, key: str, why: str, *options: str) -> str:
        """One of the stack file's encrypted settings. `why` it is needed is for the error."""
        config = json.loads(self.ask("config", "--show-secrets", "--json", *options))
        if key not in config:
            raise BadInput(f"{key} is not set, and {why}")
        return str(config[key]["value"])

    def kubeconfig(self) -> str | None:
        """The kubeconfig in the state. The outputs would lack it after a first run that failed."""
        for resource in self._resources("--show-secrets"):
            if resource["type"] == "pulumi:providers:kubernetes":
                return str(json.loads(resource["inputs"]["kubeconfig"]["plaintext"]))
        return None

    def has_a_hall(self) -> bool:
        with suppress(PulumiFailed):  # There is no such stack yet.
            return any(each["type"].endswith(":StatefulSet") for each in self._resources())
        return False

    def _resources(self, *options: str) -> list[Any]:
        state = json.loads(self.ask("stack", "export", *options))["deployment"] or {}
        return state.get("resources") or []


def link_python(folder: Path, *, new: bool = False) -> None:
    """Point the event folder's .venv at this Python. Plain `pulumi` finds this package through that
    link, which a reinstall or a move would break.
    """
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
    return {_VARIABLE: _asked_for()}


@cache
def _asked_for() -> str:
    return getpass.getpass("The stack's passphrase: ")
