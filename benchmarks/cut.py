"""How soon after a deadline a full hall's homes are cut. Needs root.

usage: .venv/bin/python -m benchmarks.cut [alone | busy | crowded | weights]...

The share is XFS in a file, mounted locally, and the real historian works on it with its real worker
processes. A cut begins 2 s after the deadline, and the times include those.

alone    462 homes, each with a notebook and five files that are new since its last snapshot.
busy     The same, while a thread of the steward computes without pause, as grading and polls would.
crowded  The same as `alone`, but the first home also has 300,000 new empty files.
weights  66 homes, each with 1 GiB of weights and 2,000 files of 4 kB, of which 20 are new. The
         weights are clones of one file, so that they fit; cutting them is the same work.
"""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.programs import require
from olympiad.deploy.downloads.cache import cache_folder
from olympiad.lab.commands import run
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.history import freeze, historian, workers
from olympiad.marshal.storage import share
from tests.marshal.fake_api import FakeApi
from tests.marshal.history import historian_process

GIB, MIB = 2**30, 2**20


class Case(NamedTuple):
    homes: int = 462
    new_files: int = 5
    has_weights: bool = False
    busy_threads: int = 0
    empty_files: int = 0


CASES = {
    "alone": Case(),
    "busy": Case(busy_threads=1),
    "weights": Case(homes=66, new_files=20, has_weights=True),
    "crowded": Case(empty_files=300_000),
}


@contextmanager
def xfs() -> Iterator[Path]:
    cache_folder().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=cache_folder()) as folder:
        image, root = Path(folder, "image"), Path(folder, "share")
        root.mkdir()
        run("truncate", "-s", "16G", image)
        run("mkfs.xfs", "-q", image)
        run("mount", "-o", "loop,noatime", image, root)
        try:
            yield root
        finally:
            run("umount", "--lazy", root)


def work(home: Path, files: int) -> None:
    for number in range(files):
        (folder := home / "data" / str(number % 20)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.npy").write_bytes(os.urandom(4000))
    (home / "solution.ipynb").write_text(f'{{"cells": [{{"source": "{time.time()}"}}]}}')


def crowd(home: Path, files: int) -> None:
    for number in range(files):
        if number % 1000 == 0:
            (folder := home / "many" / str(number)).mkdir(parents=True)
        os.mknod(f"{folder}/{number}")


def when_all(names: list[str], is_done: Callable[[str], bool]) -> float:
    for name in names:
        while not is_done(name):
            time.sleep(0.05)
    return time.time()


def memory(steward: int) -> float:
    """The MiB of all processes under the steward, with each shared page counted once."""
    tasks = Path(f"/proc/{steward}/task").glob("*/children")
    children = [int(child) for task in tasks for child in task.read_text().split()]
    totals = (Path(f"/proc/{child}/smaps_rollup").read_text() for child in children)
    own = sum(int(each.partition("Pss:")[2].split()[0]) for each in totals) / 1024
    return own + sum(map(memory, children))


def measure(root: Path, api: FakeApi, name: str, case: Case) -> None:
    places = {f"seat-{n}": Place(f"seat-{n}", True, 20 * GIB) for n in range(case.homes)}
    spec = HallSpec("benchmark", "example.org", 443, places, (), Keeping(3600, GIB, 64 * MIB))
    homes = [share.HOMES / home for home in places]
    (root / "weights").write_bytes(os.urandom(MIB) * 1024 * case.has_weights)
    for home in homes:
        home.mkdir(parents=True)
        if case.has_weights:
            work(home, 2000)
            run("cp", "--reflink", root / "weights", home / "model.pt")
    time.sleep(1)
    api.deploy(spec)
    with historian_process.running(root, api.url, case.busy_threads) as steward:
        when_all([*places], lambda seat: seat in historian.looked_at())
        idle = memory(steward.pid)
        for home in homes:
            work(home, case.new_files)
        crowd(homes[0], case.empty_files)
        os.sync()

        free, deadline = shutil.disk_usage(root).free, time.time() + 1
        api.deploy(spec, [{"id": "a", **start_order(Round("day", 1), deadline - 1, lead=0)}])
        pin, others = f"day-{deadline:.3f}", [*places][bool(case.empty_files) :]

        def is_sealed(home: str) -> bool:
            return (share.OWN / f"history/{home}/pinned/{pin}.json").exists()

        def is_cut(home: str) -> bool:
            return (share.OWN / f"history/{home}/cuts/{pin}/cut.json").exists() or is_sealed(home)

        def order() -> float:
            time.sleep(deadline + 1 - time.time())
            freeze.await_cuts()
            return time.time()

        with ThreadPoolExecutor(1) as aside:
            ordered = aside.submit(order) if case.empty_files else None
            times = {"cut": when_all(others, is_cut), "sealed": when_all(others, is_sealed)}
        if ordered:
            times["an order to the hall goes on"] = ordered.result()
            times["the crowded home is cut"] = when_all([*places], is_cut)
        told = ", ".join(f"{what} {at - deadline:.1f} s" for what, at in times.items())
        files = 1 + (2001 if case.has_weights else case.new_files)
        pins = (share.store_of(home).pinned(pin) for home in others)
        assert all(len(each.files) == files and not each.notes for each in pins)
        os.sync()
        room = (free - shutil.disk_usage(root).free) / MIB
        print(f"{name}: {told}; {room:.0f} MiB of the share, {idle:.0f} MiB of memory", flush=True)


if __name__ == "__main__":
    require("mkfs.xfs", root=True)
    with patch("tempfile.tempdir"):
        workers.enable()  # An order is answered here, as in the steward.
    for chosen in sys.argv[1:] or CASES:
        server = FakeApi()
        with xfs() as mounted:
            historian_process.point_at(mounted, server.url)
            measure(mounted, server, chosen, CASES[chosen])
        server.close()
