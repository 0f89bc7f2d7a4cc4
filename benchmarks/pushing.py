"""How long `push` takes, beside rsync over SSH and rsync from folder to folder.

usage: sudo .venv/bin/python benchmarks/pushing.py [MIB [FILES]]

It sends MIB in four large files, and then FILES of 2 kB. Each tool is timed until its copy is on
disk. It needs Debian's openssh-server.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rig import OLYMPIAD, Command, cost, new_event

from olympiad.lab.event import LabEvent

RUNS = 2


def large(mebibytes: int, folder: Path) -> None:
    for number in range(4):
        with (folder / f"{number}.bin").open("wb") as file:
            file.writelines(os.urandom(2**20) for _ in range(mebibytes // 4))


def small(files: int, folder: Path) -> None:
    for number in range(files):
        (inner := folder / str(number // 1000)).mkdir(exist_ok=True)
        (inner / f"{number}.png").write_bytes(os.urandom(2000))


@contextmanager
def sshd(folder: Path) -> Iterator[str]:
    """A server on the loopback, and the command that logs in to it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    subprocess.run(
        ["ssh-keygen", "-q", "-N", "", "-t", "ed25519", "-f", folder / "key"], check=True
    )
    Path("/run/sshd").mkdir(exist_ok=True)
    options = (f"AuthorizedKeysFile={folder}/key.pub", "StrictModes=no", "ListenAddress=127.0.0.1")
    command = ["/usr/sbin/sshd", "-D", "-f", "/dev/null", "-p", str(port), "-h", f"{folder}/key"]
    with subprocess.Popen([*command, *(f"-o{each}" for each in options)]) as server:
        time.sleep(1)
        try:
            trust = f"-o StrictHostKeyChecking=no -o UserKnownHostsFile={folder}/known"
            yield f"ssh -q -F /dev/null -p {port} -i {folder}/key {trust}"
        finally:
            server.terminate()


def compare(event: LabEvent, ssh: str, fill: Callable[[Path], None]) -> None:
    source, copy = event.folder / "datasets", event.folder / "copy"
    rsync = ["sh", "-c", 'rsync -a --delete "$@" && sync -f copy', "sh"]
    commands: dict[str, Command] = {
        "rsync over SSH": [*rsync, "-e", ssh, "datasets/", f"127.0.0.1:{copy}"],
        "rsync, folder to folder": [*rsync, "datasets/", copy],
        "olympiad push": [*OLYMPIAD, "push"],
    }
    for _ in range(RUNS):
        source.mkdir(exist_ok=True)
        fill(source)
        for name, command in commands.items():
            shutil.rmtree(copy, ignore_errors=True)
            os.sync()  # Or one would pay for what the last has written.
            first, again = cost(event, command), cost(event, command)
            times = f"{first.seconds:5.1f} s, unchanged {again.seconds:4.1f} s"
            print(f"  {name:24} {times}, in {first.memory / 2**20:.0f} MiB", flush=True)
        shutil.rmtree(source)
        source.mkdir()
        cost(event, commands["olympiad push"])


if __name__ == "__main__":
    given = [int(each) for each in sys.argv[1:]]
    mebibytes, files = [*given, *(2048, 100_000)[len(given) :]]
    with new_event(1) as event, sshd(event.folder) as ssh:
        cost(event, [*OLYMPIAD, "up", "--yes"])
        print(f"{mebibytes} MiB in four files")
        compare(event, ssh, partial(large, mebibytes))
        print(f"{files} files of 2 kB")
        compare(event, ssh, partial(small, files))
