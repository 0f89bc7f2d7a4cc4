"""What can be done to a lab's machines, for drills and benchmarks."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from olympiad.lab.cluster import Lab
from olympiad.lab.commands import run


def inside(lab: Lab, *command: object) -> list[str]:
    """A command for the lab's control machine, which ends when the lab does."""
    machine = (lab.folder / "run/machine.pid").read_text()
    processes = f"--pid=/proc/{machine}/ns/pid_for_children"
    return ["nsenter", f"--target={machine}", "--net", "--mount", processes, *map(str, command)]


@contextmanager
def unplugged(lab: Lab, worker: str) -> Iterator[None]:
    """Cut a worker off the network for a while.

    It keeps the share, which is the dangerous kind of cut.
    """
    run(*inside(lab, "ip", "link", "set", worker, "down"))
    try:
        yield
    finally:
        run(*inside(lab, "ip", "link", "set", worker, "up"))


def power_off(lab: Lab, worker: str) -> None:
    """Kill a worker for good. The cable goes first, so that no connection is told."""
    run(*inside(lab, "ip", "link", "set", worker, "down"))
    pid = run(*inside(lab, "pgrep", "--oldest", "--full", _script_of(worker))).strip()
    run(*inside(lab, "kill", "-KILL", pid))  # Its kubelet and its pods end with that.


def is_on(lab: Lab, worker: str) -> bool:
    search = inside(lab, "pgrep", "--full", _script_of(worker))
    return subprocess.run(search, capture_output=True).returncode == 0


@contextmanager
def stopped(lab: Lab, program: str) -> Iterator[None]:
    """The one process of the lab whose command line matches."""
    (pid,) = run(*inside(lab, "pgrep", "--full", program)).split()
    run(*inside(lab, "kill", "-STOP", pid))
    try:
        yield
    finally:
        run(*inside(lab, "kill", "-CONT", pid))


def _script_of(worker: str) -> str:
    return rf"worker\.sh {worker.removeprefix('worker-')}$"
