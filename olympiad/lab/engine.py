"""The real Pulumi engine, with its state inside a lab and none of the user's own settings."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from olympiad.deploy.engine.runs import QUICK
from olympiad.errors import OlympiadError
from olympiad.lab.cluster import Lab
from olympiad.lab.commands import run, tail


@dataclass(frozen=True)
class Engine:
    lab: Lab
    folder: Path
    command: tuple[str, ...] = ("pulumi",)

    @property
    def passphrase(self) -> Path:
        return self.folder / "passphrase"

    @property
    def backend(self) -> str:
        return f"file://{self.lab.folder}/run"  # The state lives and dies with the cluster.

    @property
    def activation(self) -> str:
        """A script that gives a shell this Pulumi, kubectl and olympiad."""
        return "".join(f"export {key}={shlex.quote(text)}\n" for key, text in self._own.items())

    def install_plugin(self, provider: str, folder: Path) -> None:
        name = f"resource-{provider}-v{version(f'pulumi-{provider}')}"
        if not (plugin := Path(self._own["PULUMI_HOME"], "plugins", name)).exists():
            shutil.copytree(folder, plugin, copy_function=os.symlink)

    def run(self, *arguments: str, stdin: str = "") -> str:
        return run(*self.command, *arguments, env=self.environment, cwd=self.folder, stdin=stdin)

    def up(self, progress: Callable[[str], None]) -> None:
        """Run `pulumi up` so that it saves its state only once, and pass the barrier's messages to
        `progress`.
        """
        said = []
        with subprocess.Popen(
            [*self.command, "up", "--yes", "--skip-preview", "--non-interactive"],
            env=self.environment | QUICK,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as pulumi:
            for line in pulumi.stdout or ():
                said.append(line)
                if news := re.search(r":Barrier .*?((?:\d+ of \d+ seat|warning:).*)", line):
                    progress(news[1])
        if pulumi.returncode:
            diagnostics = "".join(said).rpartition("Diagnostics:")[2]
            raise OlympiadError(f"`pulumi up` failed:\n{tail(diagnostics, lines=200)}")

    @property
    def _own(self) -> dict[str, str]:
        here = self.lab.folder / "run"
        return {
            "PATH": os.pathsep.join(
                [self.lab.path, str(Path(sys.executable).parent), os.environ["PATH"]]
            ),
            "KUBECACHEDIR": str(here / "kubectl"),
            "KUBECONFIG": str(self.lab.kubeconfig),
            "PULUMI_BACKEND_URL": self.backend,
            "PULUMI_CONFIG_PASSPHRASE_FILE": str(self.passphrase),
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "1",
            "PULUMI_HOME": str(here / "pulumi"),
            "PULUMI_PYTHON_CMD": sys.executable,
            "PULUMI_SKIP_UPDATE_CHECK": "1",
        }

    @property
    def environment(self) -> dict[str, str]:
        kept = {key: text for key, text in os.environ.items() if not key.startswith("PULUMI_")}
        return kept | self._own
