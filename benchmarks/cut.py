"""How soon after a deadline a full hall's homes are cut, and the room that takes. Needs root.

usage: python benchmarks/cut.py [HOMES]

The share is XFS in a file, mounted locally, and the steward's own duties run on it. Each home holds
1 GiB of weights and 2,000 files of 4 kB. Since its last snapshot, a notebook and 20 files changed.
The weights are clones of one file, so that they fit; cutting them is the same work.
"""

import os
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from olympiad.deploy.downloads.cache import cache_folder
from olympiad.lab.commands import run
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import cut
from olympiad.marshal.history.historian import Historian
from olympiad.marshal.storage import share

GIB, MIB = 2**30, 2**20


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
            run("umount", root)


def work(home: Path, files: int) -> None:
    for number in range(files):
        (folder := home / "data" / str(number % 20)).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.npy").write_bytes(os.urandom(4000))
    (home / "solution.ipynb").write_text(f'{{"cells": [{{"source": "{time.time()}"}}]}}')


def measure(root: Path, count: int) -> None:
    vars(share).update(HOMES=root / "homes", OWN=root / "marshal", SCRATCH=root)
    places = {f"seat-{n}": Place(f"seat-{n}", True, 20 * GIB) for n in range(count)}
    spec = HallSpec("benchmark", "example.org", 443, places, (), Keeping(3600, GIB, 64 * MIB))
    (view := View()).state = State(spec, ())
    historian, homes = Historian(view), [share.HOMES / home for home in places]
    (root / "weights").write_bytes(os.urandom(MIB) * 1024)
    for home in homes:
        work(home, 2000)
        run("cp", "--reflink", root / "weights", home / "model.pt")
    time.sleep(1)
    for seat, place in places.items():
        historian.snapshot(seat, place)
    for home in homes:
        work(home, 20)
    os.sync()

    free, deadline = shutil.disk_usage(root).free, time.time() + 1
    view.state = State(spec, (start_order(Round("day", 1), deadline - 1, lead=0),))
    stores = [share.store_of(home) for home in places]
    while time.time() < deadline + 3 or historian.cutter.is_hurrying:
        historian.cutter.cut_what_is_due()
        time.sleep(0.1)
    while not all(map(cut.unsealed, stores)):
        time.sleep(0.1)
    print(f"cut {time.time() - deadline:.1f} s after the deadline")
    while any(map(cut.unsealed, stores)):
        historian.cutter.seal_what_is_cut()
    print(f"sealed {time.time() - deadline:.0f} s after it")
    pins = [store.latest_pinned() for store in stores]
    assert all(pin and len(pin.files) == 2002 and not pin.notes for pin in pins)
    os.sync()
    print(
        f"{count} GiB took {(free - shutil.disk_usage(root).free) / MIB:.0f} MiB more of the share"
    )


if __name__ == "__main__":
    with xfs() as mounted:
        measure(mounted, int(sys.argv[1]) if sys.argv[1:] else 66)
