"""What can be done to a lab's machines, for drills and benchmarks."""

import os
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from olympiad.lab.cluster import Lab
from olympiad.lab.commands import run
from olympiad.lab.layout import WORKERS
from olympiad.lab.machine.cgroups import name_for


def inside(lab: Lab, *command: object) -> list[str]:
    """A command for the lab's control machine, which ends when the lab does."""
    machine = (lab.folder / "run/machine.pid").read_text()
    processes = f"--pid=/proc/{machine}/ns/pid_for_children"
    return ["nsenter", f"--target={machine}", "--net", "--mount", processes, *map(str, command)]


@contextmanager
def unplugged(lab: Lab, worker: str) -> Iterator[None]:
    """Cut a worker off the network for a while. It can still write to the share, which is what
    makes a cut dangerous.
    """
    run(*inside(lab, "ip", "link", "set", worker, "down"))
    try:
        yield
    finally:
        run(*inside(lab, "ip", "link", "set", worker, "up"))


def power_off(lab: Lab, worker: str) -> None:
    """Kill a worker for good. Its link is taken down first, so that no connection is closed in an
    orderly way.
    """
    run(*inside(lab, "ip", "link", "set", worker, "down"))
    pid = run(*inside(lab, "pgrep", "--oldest", "--full", _script_of(worker))).strip()
    run(*inside(lab, "kill", "-KILL", pid))  # The worker's kubelet and pods end with this process.


def is_on(lab: Lab, worker: str) -> bool:
    search = inside(lab, "pgrep", "--full", _script_of(worker))
    return subprocess.run(search, capture_output=True).returncode == 0


@contextmanager
def stopped(lab: Lab, program: str) -> Iterator[None]:
    """Stop the lab's process whose command line matches, and let it go on afterwards.

    The processes that it has forked match too, so the oldest is taken.
    """
    (pid,) = run(*inside(lab, "pgrep", "--oldest", "--full", program)).split()
    run(*inside(lab, "kill", "-STOP", pid))
    try:
        yield
    finally:
        run(*inside(lab, "kill", "-CONT", pid))


@contextmanager
def without_power(lab: Lab) -> Iterator[None]:
    """Kill every pod, and keep the API server and the kubelets from noticing for a while."""
    with ExitStack() as stack:
        for program in ("^kube-apiserver", *(f"^kubelet .*{worker}" for worker in WORKERS)):
            stack.enter_context(stopped(lab, program))
        groups = Path("/sys/fs/cgroup").glob(f"**/{name_for(lab.folder)}/*/**/pod*/**/cgroup.procs")
        for pid in {int(pid) for group in groups for pid in group.read_text().split()}:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        yield


@contextmanager
def unenforced(lab: Lab, worker: str) -> Iterator[None]:
    """A worker enforces no NetworkPolicy for a while: its enforcer is stopped, its rules gone."""
    env = psutil.Process(int((lab.folder / "run/keeper.pid").read_text())).environ()
    there = inside(lab, "nsenter", f"--net=/run/netns/{worker}")
    with stopped(lab, f"^kube-router .*--hostname-override {worker} "):
        rules = run(*there, "iptables-save", "--table=filter", env=env)
        others = re.sub(r"(?m)^.*KUBE-(ROUTER|POD-FW|NWPLCY).*\n", "", rules)
        run(*there, "iptables-restore", env=env, stdin=others)
        try:
            yield
        finally:
            run(*there, "iptables-restore", env=env, stdin=rules)


@contextmanager
def without_slices(lab: Lab, worker: str) -> Iterator[None]:
    """Kill a worker's device plugin, and start it again afterwards. At each end, this waits until
    the cluster has heard, which takes up to 10 s.
    """

    def offered() -> bool:
        allocatable = "--output=jsonpath={.status.allocatable}"
        said = lab.kubectl("get", "node", worker, "--ignore-not-found", allocatable)
        return bool(re.search(r'"nvidia.com/[^"]*":"[1-9]', said))

    (held := lab.folder / "run" / worker / "no-plugin").touch()
    try:
        pid = run(*inside(lab, "pgrep", "--full", f"/device-plugin {worker}$")).strip()
        run(*inside(lab, "kill", "-KILL", pid))
        lab.wait_for(f"the loss of {worker}'s slices", lambda: not offered())
        yield
    finally:
        held.unlink()
    lab.wait_for(f"{worker}'s device plugin", offered)


def _script_of(worker: str) -> str:
    return rf"worker\.sh {worker.removeprefix('worker-')}$"
