"""How long `push` takes, beside rsync over SSH.

usage: sudo .venv/bin/python -m benchmarks.pushing [large] [small] [mixed]

`large` is 2 GiB in four files, `small` is 100,000 files of 2 kB, and `mixed` is 10,000 files of
widely differing sizes. All bytes are random, so nothing can be compressed. Each tool is timed until
its copy is on the disk, and then again with nothing changed.
"""

import os
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import mean

import psutil

from benchmarks.programs import require, sshd
from benchmarks.rig import OLYMPIAD, Command, cost, new_event
from olympiad.lab.event import LabEvent

RUNS = 2


def large(folder: Path) -> None:
    for number in range(4):
        with (folder / f"{number}.bin").open("wb") as file:
            file.writelines(os.urandom(2**20) for _ in range(512))


def small(folder: Path) -> None:
    for number in range(100_000):
        (inner := folder / str(number // 1000)).mkdir(exist_ok=True)
        (inner / f"{number}.png").write_bytes(os.urandom(2000))


def mixed(folder: Path) -> None:
    """About 1 GiB. Half of the files are under 8 kB, and the largest have tens of megabytes."""
    chance = random.Random(0)
    for number in range(10_000):
        (inner := folder / f"{number % 7}/{number % 90}").mkdir(parents=True, exist_ok=True)
        (inner / f"{number}.npy").write_bytes(os.urandom(int(chance.lognormvariate(9, 2.25))))


def cpu_seconds() -> dict[str, float]:
    """The CPU time so far of the processes between `olympiad push` and the steward, by name."""
    found = defaultdict[str, float](float)
    for each in psutil.process_iter(["name"]):
        with suppress(psutil.NoSuchProcess):
            if each.info["name"] in ("kube-apiserver", "kubelet", "containerd"):
                found[each.info["name"]] += sum(each.cpu_times()[:2])
            elif "olympiad.marshal" in each.cmdline():
                found["the marshal"] += sum(each.cpu_times()[:4])
    found["the command"] += sum(psutil.Process().cpu_times()[2:4])
    return found


def start_afresh(event: LabEvent, name: str) -> None:
    """Move the last run's files aside. After deleting many, ext4 would be slow to make new ones."""
    (aside := event.folder / "aside" / name).mkdir(parents=True)
    share = event.lab.share
    old = [event.folder / "datasets", event.folder / "copy", share / "marshal/pushed"]
    for number, path in enumerate([*share.glob("datasets/*"), *filter(Path.exists, old)]):
        path.rename(aside / str(number))
    for path in aside.glob("**/*"):
        if path.stat().st_size > 2**20:  # Large files would crowd the memory and the disk.
            path.unlink()
    (event.folder / "datasets").mkdir()


def compare(event: LabEvent, ssh: str, fill: Callable[[Path], None]) -> None:
    source, copy = event.folder / "datasets", event.folder / "copy"
    rsync = ["sh", "-c", 'rsync -a --delete "$@" && sync -f copy', "sh"]
    commands: dict[str, Command] = {
        "rsync over SSH": [*rsync, "-e", ssh, "datasets/", f"127.0.0.1:{copy}"],
        "olympiad push": [*OLYMPIAD, "push"],
    }
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for run in range(RUNS):
        start_afresh(event, f"{fill.__name__}-{run}")
        fill(source)
        for name in sorted(commands, reverse=bool(run % 2)):
            os.sync()  # Or one would pay for what the last has written.
            before, first = cpu_seconds(), cost(event, commands[name])
            again = cost(event, commands[name])
            seconds[name].append(first.seconds)
            times = f"{first.seconds:5.1f} s, unchanged {again.seconds:4.1f} s"
            print(f"  {name:16} {times}, in {first.memory / 2**20:.0f} MiB", flush=True)
            if name == "olympiad push":
                used = (f"{who} {it - before[who]:.1f}" for who, it in cpu_seconds().items())
                print(f"    CPU seconds of both: {', '.join(used)}")
    print(f"  {mean(seconds['olympiad push']) / mean(seconds['rsync over SSH']):.2f} times")


if __name__ == "__main__":
    kinds = {each.__name__: each for each in (large, small, mixed)}
    if not kinds.keys() >= {*sys.argv[1:]}:
        sys.exit(__doc__)
    require("rsync")
    with sshd() as ssh, new_event(1) as event:
        cost(event, [*OLYMPIAD, "up", "--yes"])
        for kind in sys.argv[1:] or kinds:
            print(kind)
            compare(event, ssh, kinds[kind])
