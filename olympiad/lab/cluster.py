"""Starting and stopping a lab."""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from olympiad.errors import OlympiadError
from olympiad.lab.commands import run, tail
from olympiad.lab.layout import WORKERS
from olympiad.lab.machine import cgroups
from olympiad.lab.supplies import Supplies, debian

START_SECONDS = 600


@dataclass(frozen=True)
class Lab:
    """One lab, which keeps everything in its folder: `run` lasts until it stops, and `share` until
    it is removed.

    The folder must be on the cache's filesystem, since the workers make hard links to the images
    there.
    """

    folder: Path

    @property
    def share(self) -> Path:
        return self.folder / "share"

    @property
    def kubeconfig(self) -> Path:
        return self.folder / "run/kubeconfig"

    @property
    def port(self) -> int:
        """Where the ingress answers on the host's loopback."""
        return int((self.folder / "run/port").read_text())

    @property
    def path(self) -> str:
        """A PATH with kubectl and Pulumi on it."""
        return (self.folder / "run/path").read_text()

    @property
    def ready(self) -> bool:
        return self.running and (self.folder / "run/ready").exists()

    @property
    def running(self) -> bool:
        with suppress(FileNotFoundError), (self.folder / "lock").open() as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def start(
        self, supplies: Supplies, port: int = 0, owner: int | None = None, cards: int = 1
    ) -> None:
        """Start a new, empty cluster, on `port` if that is free, with that many cards in each
        worker. It stops when the process `owner` ends.
        """
        self.stop()
        try:
            self._launch(supplies, port, owner, cards)
            self.wait_for("the control plane", (self.folder / "run/booted").exists)
            shutil.copy(self.folder / "run/admin.conf", self.kubeconfig)
            server = (self.folder / "run/server").read_text()
            self.kubectl("config", "set-cluster", "lab", f"--server={server}")
            self.wait_for("the workers", self._addons_are_up)
            (self.folder / "run/ready").touch()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        """Stop the lab, or tidy up after its crash. The share and the logs stay."""
        if self.running:
            os.kill(int((self.folder / "run/keeper.pid").read_text()), signal.SIGTERM)
            with (self.folder / "lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH)
        cgroups.sweep(self.folder)

    def remove(self) -> None:
        self.stop()
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder)

    def kubectl(self, *arguments: str, stdin: str = "") -> str:
        cache = f"--cache-dir={self.folder}/run/kubectl"
        env = {"PATH": self.path, "KUBECONFIG": str(self.kubeconfig)}
        return run("kubectl", cache, *arguments, env=env, stdin=stdin)

    def _launch(self, supplies: Supplies, port: int, owner: int | None, cards: int) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.folder / "lock").open("w") as lock, _listen(0) as api, _listen(port) as https:
            fcntl.flock(lock, fcntl.LOCK_EX)
            here = self.folder / "run"
            shutil.rmtree(here, ignore_errors=True)
            for folder in (here / "logs", self.share):
                folder.mkdir(parents=True, exist_ok=True)
            (here / "provider").symlink_to(supplies.provider)
            (here / "server").write_text(f"https://127.0.0.1:{api.getsockname()[1]}")
            (here / "port").write_text(str(https.getsockname()[1]))
            (here / "path").write_text(os.pathsep.join(map(str, supplies.programs)))

            descriptors = [lock.fileno(), api.fileno(), https.fileno()]
            arguments = [self.folder, *descriptors, *([owner] if owner else [])]
            with (here / "logs/boot.log").open("w") as log:
                keeper = subprocess.Popen(
                    [sys.executable, "-m", "olympiad.lab.machine.keeper", *map(str, arguments)],
                    cwd=here,
                    env=self._environment(supplies) | {"LAB_CARDS": str(cards)},
                    pass_fds=descriptors,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            (here / "keeper.pid").write_text(str(keeper.pid))

    def _environment(self, supplies: Supplies) -> dict[str, str]:
        return debian.environment(supplies.debian, first=self.path) | {
            "HOME": str(self.folder / "run"),
            "PYTHONDONTWRITEBYTECODE": "1",
            # This package may be importable only through PYTHONPATH.
            "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "LAB_CGROUP": cgroups.name_for(self.folder),
            "LAB_DEBIAN": str(supplies.debian),
            "LAB_IMAGES": str(supplies.images),
            "LAB_SHARE": str(self.share),
            "LAB_SLICES": str(supplies.slices),
            "LAB_WORKERS": str(len(WORKERS)),
        }

    def _addons_are_up(self) -> bool:
        pods = ("pods", "--namespace=kube-system", "--output=jsonpath={..containerStatuses..ready}")
        return self.kubectl("get", *pods).split() == ["true"] * (len(WORKERS) + 1)

    def wait_for(self, what: str, done: Callable[[], bool]) -> None:
        logs, failed = self.folder / "run/logs", self.folder / "run/failed"
        deadline = time.monotonic() + START_SECONDS
        while not done():
            if failed.exists() or not self.running:
                name = failed.read_text().split()[0] if failed.exists() else "boot"
                log = logs / f"{name}.log"
                said = tail(log.read_text(errors="replace"))
                raise OlympiadError(f"the lab's {name} failed. The end of {log}:\n{said}")
            if time.monotonic() > deadline:
                raise OlympiadError(f"gave up on {what} after {START_SECONDS} s; see {logs}")
            time.sleep(0.5)


def _listen(preferred: int) -> socket.socket:
    with suppress(OSError):
        return socket.create_server(("127.0.0.1", preferred))
    return socket.create_server(("127.0.0.1", 0))
