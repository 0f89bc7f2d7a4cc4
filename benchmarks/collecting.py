"""How long `collect` takes, beside `tar | sha256sum` of the same homes.

usage: sudo .venv/bin/python benchmarks/collecting.py [SEATS [MIB [FILES]]]

Each home has MIB of weights and FILES files of 2 kB. The disk needs room for three times all that.
"""

import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median

from rig import OLYMPIAD, Cost, cost, new_event

from olympiad.lab.event import LabEvent
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS

RUNS = 3
HASH = 'tar -cf - -C "$1" . | sha256sum'
KEEP = 'mkdir kept && tar -cf - -C "$1" . | tee >(tar -xf - -C kept) | sha256sum'


def fill(home: Path, mebibytes: int, files: int) -> None:
    with (home / "weights.pt").open("wb") as weights:
        for _ in range(mebibytes):
            weights.write(os.urandom(2**20))
    for number in range(files):
        (folder := home / f"data/{number // 1000}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.png").write_bytes(os.urandom(2000))


def play_a_round(event: LabEvent, mebibytes: int, files: int) -> None:
    """It returns when the steward has frozen every home."""
    event.set(rounds=[{"name": "day", "duration": "1h"}], history={"every": "2m"})
    cost(event, [*OLYMPIAD, "up", "--yes"])
    cost(event, [*OLYMPIAD, "round", "start"])
    for home in (event.lab.share / "homes").iterdir():
        fill(home, mebibytes, files)
    cost(event, [*OLYMPIAD, "round", "end", "--yes"])
    time.sleep(LEAD_SECONDS + 1)
    first = cost(event, [*OLYMPIAD, "collect", "kept"])
    shutil.rmtree(event.folder / "kept")
    print(f"at once, while the homes were being frozen: {first.seconds:.1f} s", flush=True)


def compare(event: LabEvent) -> None:
    homes = event.lab.share / "homes"
    commands: dict[str, list[str | Path]] = {
        "tar | sha256sum": ["bash", "-c", HASH, "bash", homes],
        "the same, and unpacked": ["bash", "-c", KEEP, "bash", homes],
        "olympiad collect": [*OLYMPIAD, "collect", "kept"],
    }
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            os.sync()  # Or one would pay for what the last has written.
            costs[name].append(cost(event, command))
            shutil.rmtree(event.folder / "kept", ignore_errors=True)
    plain = median(each.seconds for each in costs["tar | sha256sum"])
    for name, runs in costs.items():
        seconds = ", ".join(f"{each.seconds:.1f}" for each in runs)
        ratio, memory = median(each.seconds for each in runs) / plain, max(m for _, m in runs)
        print(f"{name:24} {seconds} s: {ratio:.2f} times, in {memory / 2**20:.0f} MiB")


if __name__ == "__main__":
    given = [int(each) for each in sys.argv[1:]]
    seats, mebibytes, files = [*given, *(8, 1024, 2000)[len(given) :]]
    with new_event(seats) as event:
        play_a_round(event, mebibytes, files)
        compare(event)
