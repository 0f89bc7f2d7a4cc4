"""A steward that does nothing but run the real historian, with the real worker processes.

Each of those processes imports this module, and so finds the share and the API server that
`running` names. Listing a home that holds a file called `blocks` waits until that file has gone,
and writes the id of the waiting process to `blocked`, beside the folder of homes.
"""

import os
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from olympiad.marshal import kube
from olympiad.marshal.history import cutter, historian
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.storage import homes, share


@contextmanager
def running(root, api_url, busy_threads=0):
    """The share's homes/ and marshal/ are in `root`. Busy threads stand for grading and polls."""
    (root / "token").write_text("token")
    where = {"HISTORIAN_ROOT": str(root), "HISTORIAN_API": api_url}
    command = [sys.executable, "-m", __spec__.name, str(busy_threads), "steward"]
    with subprocess.Popen(
        command, env=os.environ | where, cwd=Path(__file__).parents[3]
    ) as steward:
        try:
            yield steward
        finally:
            steward.kill()


def point_at(root, api_url):
    def walk(home, real=homes.walk):
        while (home / "blocks").exists():
            (root / "blocked.part").write_text(str(os.getpid()))
            (root / "blocked.part").replace(root / "blocked")
            time.sleep(0.05)
        return real(home)

    os.environ.update(HISTORIAN_ROOT=str(root), HISTORIAN_API=api_url)
    direct, scratch = urllib.request.ProxyHandler({}), journal_queue.SCRATCH
    kube._ACCOUNT, kube._server = root, lambda: api_url
    kube._opener = lambda: urllib.request.build_opener(direct)
    share.HOMES, share.OWN, homes.walk = root / "homes", root / "marshal", walk
    cutter.RETRY_SECONDS = 0.1
    for module in list(sys.modules.values()):
        if module.__name__.startswith("olympiad") and vars(module).get("SCRATCH") == scratch:
            module.SCRATCH = root


def _compute():
    while True:
        sum(number * number for number in range(10_000))


if "HISTORIAN_ROOT" in os.environ:
    point_at(Path(os.environ["HISTORIAN_ROOT"]), os.environ["HISTORIAN_API"])

if __name__ == "__main__":
    if sys.argv[-1] == "historian":
        historian.main()
    for _ in range(int(sys.argv[1])):
        threading.Thread(target=_compute, daemon=True).start()
    kube.keep_doing(historian.supervise, 0)
    signal.pause()
