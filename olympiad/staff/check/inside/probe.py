"""What a seat can see of itself. It leaves nothing in the home."""

import hashlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import Any

CONNECT_SECONDS = 3
_LFS_STUB = b"version https://git-lfs"
_ROOT_SERVERS = b"\0\1\1\0\0\1" + bytes(6) + b"\0\0\2\0\1"

sys.dont_write_bytecode = True


def report(probe: Callable[..., object], *arguments: object) -> None:
    try:
        answer = {"value": probe(*arguments)}
    except Exception as error:
        answer = {"error": str(error) or repr(error)}
    print(f"\n{json.dumps(answer)}")


def clock() -> float:
    return time.time()


def home() -> None:
    folder, data = Path.home(), os.urandom(2**20)
    before = folder.stat()
    with tempfile.TemporaryFile(dir=folder) as file:
        try:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # NFS reports a full quota only now.
            file.seek(0)
            if file.read() != data:
                raise OSError("it gave back something other than what was written")
        finally:
            file.close()
            os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))


def quota() -> int:
    """The size of the home's filesystem. Under a project quota, that is the quota."""
    found = os.statvfs(Path.home())
    return found.f_blocks * found.f_frsize


def datasets() -> None:
    for top in map(Path, ("/datasets", "/models", "/tasks")):
        if not os.statvfs(top).f_flag & os.ST_RDONLY:
            raise OSError(f"{top} is not mounted read-only")
        for path in (top, *islice(top.rglob("*"), 200)):
            if not os.access(path, os.R_OK | os.X_OK if path.is_dir() else os.R_OK):
                raise OSError(f"{path} cannot be read")
            if path.is_file():
                with path.open("rb") as file:
                    if file.read(len(_LFS_STUB)) == _LFS_STUB:
                        raise OSError(f"{path} is a Git LFS pointer, not the data")


def limits() -> dict[str, int]:
    def words(*names: str) -> list[str]:
        paths = (Path("/sys/fs/cgroup", name) for name in names)
        return [word for path in paths if path.exists() for word in path.read_text().split()]

    (memory,) = words("memory.max", "memory/memory.limit_in_bytes")
    share, period = words("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    # A seat that is given whole cores of its own has no quota.
    cores = int(share) / int(period) if share.isdigit() else len(os.sched_getaffinity(0))
    return {"cpu": round(cores * 1000), "memory": int(memory) if memory.isdigit() else 0}


def signals() -> None:
    """Start a child and kill it, as restarting a kernel and ending a hand-in's run do."""
    # It ends by itself when its input is closed, so a failure leaves no process behind.
    waiting = [sys.executable, "-ISc", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, start_new_session=True) as child:
        try:
            os.killpg(child.pid, signal.SIGKILL)
        except OSError as error:
            raise OSError(f"a process cannot kill its own child: {error.strerror}") from None
    if child.returncode != -signal.SIGKILL:
        raise OSError("a process that was killed went on running")


def reach(targets: dict[str, tuple[str, str, int]]) -> list[str]:
    """The targets that answer."""

    def answers(name: str) -> bool:
        kind, host, port = targets[name]
        with socket.socket(type=socket.SOCK_DGRAM if kind == "dns" else socket.SOCK_STREAM) as link:
            link.settimeout(CONNECT_SECONDS)
            try:
                link.connect((host, port))
                if kind == "dns":
                    link.send(_ROOT_SERVERS)
                    link.recv(512)
            except OSError:
                return False
        return True

    with ThreadPoolExecutor(32) as threads:
        return [name for name, yes in zip(targets, threads.map(answers, targets)) if yes]  # noqa: B905


def speed() -> float:
    """The seconds that a fixed piece of work takes.

    It is the best of many short runs, since some are interrupted.
    """
    times = []
    for _ in range(21):
        start = time.perf_counter()
        state: Any = b""
        for _ in range(2000):
            state = hashlib.sha256(state).digest()
        times.append(time.perf_counter() - start)
    return min(times)
