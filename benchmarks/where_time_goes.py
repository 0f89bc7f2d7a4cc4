"""The processes of an `olympiad up` that changes nothing: when each runs, and its CPU time.

usage: sudo .venv/bin/python -m benchmarks.where_time_goes [SEATS]
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.applying import clear_the_stage, resize
from benchmarks.rig import cost, new_event
from benchmarks.tools import olympiad_up
from olympiad.lab.event import LabEvent


def profile(event: LabEvent) -> None:
    seen: dict[psutil.Process, tuple[str, float, float, float]] = {}
    env, start = event.pulumi.environment, time.perf_counter()
    env.pop("PYTHONDONTWRITEBYTECODE", None)
    top = psutil.Popen(olympiad_up(event), cwd=event.folder, env=env, stderr=subprocess.DEVNULL)
    while top.poll() is None:
        now = time.perf_counter() - start
        with suppress(psutil.NoSuchProcess):
            for each in (top, *top.children(recursive=True)):
                if words := each.cmdline():
                    name = " ".join(Path(word).name for word in words[:3])
                    first = seen[each][1] if each in seen else now
                    seen[each] = name, first, now, sum(each.cpu_times()[:2])
        time.sleep(0.1)
    print(f"{'':60}{'from':>8}{'until':>8}{'CPU':>8}")
    for name, *times in seen.values():
        print(f"{name[:60]:60}" + "".join(f"{each:8.1f}" for each in times))


if __name__ == "__main__":
    seats = int(sys.argv[1]) if sys.argv[1:] else 66
    with new_event(3) as prepared:
        clear_the_stage(prepared, seats)
        resize(prepared, seats)
        cost(prepared, olympiad_up(prepared))
        profile(prepared)
