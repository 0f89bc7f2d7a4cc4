"""A seat's JupyterLab, with the product's settings, as a process of this machine."""

import subprocess

import httpx2

from olympiad.components.workstation import settings
from tests.waiting import eventually

_OWN_PROCESSES = ("unshare", "--pid", "--fork", "--kill-child", "--mount-proc")
"""Never without: at a deadline, the server kills every process that it can see."""


class Server:
    def __init__(self, prefix, folder, port, token):
        self.home, self.url = folder / "home", f"http://127.0.0.1:{port}"
        self._prefix, self._log, self._process = prefix, folder / "server.log", None
        self.tasks = folder / "tasks"
        etc, runtime = folder / "etc", folder / "runtime"
        for each in (self.home, self.tasks, etc / "labconfig", etc / "site", etc / "bin", runtime):
            each.mkdir(parents=True)
        for item in settings.VOLUME.items:
            (etc / item.path).write_text(settings.FILES[item.key])
            (etc / item.path).chmod(item.mode or 0o644)
        (folder / "token").write_text(token)
        (folder / "environment").write_text("{}")
        self._environment = {
            "PATH": f"{prefix}/bin:/usr/bin:/bin",
            "HOME": etc,
            "JUPYTER_CONFIG_DIR": etc,
            "JUPYTER_DATA_DIR": runtime,
            "JUPYTER_RUNTIME_DIR": runtime / "server",
            "JUPYTER_PORT": str(port),
            "SEAT_HOME": self.home,
            "SEAT_LOGIN": folder,
            "SEAT_MOUNTS": folder,
        }

    def start(self, *options):
        on_loopback = ("--ip=127.0.0.1", "--ServerApp.allow_remote_access=True", "--allow-root")
        read_only = ("sh", "-c", 'mount -r --bind "$0" "$0" && exec "$@"', self.tasks)
        command = (*_OWN_PROCESSES, *read_only, "tini", "-g", "--", "jupyter", "lab", *on_loopback)
        with self._log.open("a") as log:
            self._process = subprocess.Popen(
                (*command, *options), env=self._environment, stderr=log
            )
        eventually(self._answers, pause=0.1)

    @property
    def has_ended(self):
        return self._process.poll() is not None

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def _answers(self):
        assert not self.has_ended, self._log.read_text()
        try:
            return httpx2.get(f"{self.url}/api", trust_env=False).is_success
        except httpx2.TransportError:
            return False
