"""The lab's one process on the host. While it lives the lab runs; when it ends, all is undone.

usage: python -m olympiad.lab.machine.keeper FOLDER LOCK_FD API_FD HTTPS_FD [OWNER_PID]
"""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

from olympiad.lab.layout import WORKERS
from olympiad.lab.machine import cgroups

# Every process, mount and link of the lab lives in these, and goes when their first process does.
_NAMESPACES = (
    *("setpriv", "--pdeathsig", "KILL"),
    *("unshare", "--net", "--mount", "--uts", "--ipc", "--pid", "--fork", "--kill-child"),
    "--mount-proc",
)


def keep(folder: Path, sockets: list[int], owners: list[int]) -> None:
    for ending in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(ending, lambda *_: sys.exit())
    init = [sys.executable, "-m", "olympiad.lab.machine.init", *map(str, sockets)]
    try:
        cgroups.create(folder, list(WORKERS))
        with subprocess.Popen([*_NAMESPACES, *init], pass_fds=sockets) as machine:
            try:
                (folder / "run/machine.pid").write_text(str(machine.pid))
                select.select([os.pidfd_open(pid) for pid in (machine.pid, *owners)], [], [])
            finally:
                machine.kill()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        cgroups.sweep(folder)


if __name__ == "__main__":
    _lock, api, https, *owner = map(int, sys.argv[2:])  # The lock is held by staying open.
    keep(Path(sys.argv[1]), [api, https], owner)
