"""The locks that runs of Pulumi hold on a stack whose state is in a folder."""

import json
import socket
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import psutil

from olympiad.config.stack.load import PROJECT
from olympiad.deploy.engine.workspace import Workspace


@dataclass(frozen=True)
class Lock:
    file: Path
    host: str
    pid: int
    taken: float

    @property
    def is_dead(self) -> bool:
        """Whether its process has certainly ended.

        Nothing is known of another machine's processes.
        """
        if self.host != socket.gethostname():
            return False
        with suppress(psutil.NoSuchProcess):
            holder = psutil.Process(self.pid)
            return holder.status() == psutil.STATUS_ZOMBIE or "pulumi" not in holder.name()
        return True


def locks_on(workspace: Workspace) -> list[Lock]:
    url = json.loads(workspace.run("whoami", "--json", stdin="").stdout or "{}").get("url", "")
    if not url.startswith("file://"):
        return []
    state = workspace.folder / Path(url.removeprefix("file://").partition("?")[0]).expanduser()
    folder, found = state / ".pulumi/locks/organization" / PROJECT / workspace.name, []
    for file in folder.glob("*.json"):
        with suppress(FileNotFoundError):  # Its run has just ended.
            told = json.loads(file.read_text())
            taken = datetime.fromisoformat(told["timestamp"]).timestamp()
            found.append(Lock(file, told["hostname"], told["pid"], taken))
    return found
