"""How long `collect` takes, beside `tar` by SSH with `sha256sum`, for the same four homes.

usage: sudo .venv/bin/python -m benchmarks.collecting [large | small]...

large  Each home has 256 MiB of weights and 2,000 files of 2 kB.
small  Each home has 25,000 files of 2 kB.

Both tools leave the files unpacked. `sha256sum` reads the tar as it arrives, so it gives one sum
for all, where `collect` checks and lists one for each file.
"""

import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.programs import sshd
from benchmarks.rig import OLYMPIAD, Command, Cost, cost, new_event
from olympiad.lab.event import LabEvent
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS

SEATS, RUNS = 4, 3
CASES = {"large": (256, 2000), "small": (0, 25_000)}
BY_SSH = 'mkdir kept && $0 127.0.0.1 tar -cf - -C "$1" . | tee >(tar -xf - -C kept) | sha256sum'


def fill(home: Path, mebibytes: int, files: int) -> None:
    with (home / "weights.pt").open("wb") as weights:
        for _ in range(mebibytes):
            weights.write(os.urandom(2**20))
    for number in range(files):
        (folder := home / f"data/{number // 1000}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.png").write_bytes(os.urandom(2000))


def put_away(event: LabEvent) -> None:
    """Nothing is deleted between runs, since ext4 makes files slowly just after many have gone."""
    (event.folder / "kept").rename(event.folder / f"done-{time.time()}")


def play_a_round(event: LabEvent, case: str) -> None:
    """It returns when the steward has frozen every home."""
    cost(event, [*OLYMPIAD, "round", "start", case])
    for home in (event.lab.share / "homes").iterdir():
        for old in [home / "data", home / "weights.pt"]:
            shutil.rmtree(old) if old.is_dir() else old.unlink(missing_ok=True)
        fill(home, *CASES[case])
    cost(event, [*OLYMPIAD, "round", "end", "--yes"])
    time.sleep(LEAD_SECONDS + 1)
    first = cost(event, [*OLYMPIAD, "collect", "kept"])
    put_away(event)
    print(f"{case}, while the homes were being frozen: {first.seconds:.1f} s", flush=True)


def compare(event: LabEvent, ssh: str) -> None:
    commands: dict[str, Command] = {
        "tar by SSH": ["bash", "-o", "pipefail", "-c", BY_SSH, ssh, event.lab.share / "homes"],
        "olympiad collect": [*OLYMPIAD, "collect", "kept"],
    }
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            os.sync()  # Or one would pay for what the last has written.
            costs[name].append(cost(event, command))
            put_away(event)
    plain = median(each.seconds for each in costs["tar by SSH"])
    for name, runs in costs.items():
        seconds = ", ".join(f"{each.seconds:.1f}" for each in runs)
        ratio, memory = median(each.seconds for each in runs) / plain, max(m for _, m in runs)
        print(f"  {name:17} {seconds} s: {ratio:.2f} times, in {memory >> 20} MiB", flush=True)


if __name__ == "__main__":
    cases = sys.argv[1:] or [*CASES]
    with sshd() as login, new_event(SEATS) as hall:
        rounds = [{"name": each, "duration": "1h", "reset": False} for each in cases]
        hall.set(rounds=rounds, history={"every": "2m"})
        cost(hall, [*OLYMPIAD, "up", "--yes"])
        for each in cases:
            play_a_round(hall, each)
            compare(hall, login)
