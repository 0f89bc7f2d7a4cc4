"""The historian: the process that takes snapshots of the homes, and cuts them at deadlines.

The steward starts it in its own pod, and starts it again if it dies. It follows the clock by
itself, so that no grading or polling in the steward can delay a cut. It keeps nothing that matters
in memory: a new one finds on the share what is still to be cut or sealed.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from olympiad.marshal import kube
from olympiad.marshal.clock.witness import Witness
from olympiad.marshal.hall.model.hall_spec import Keeping, Place
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, Object
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import workers
from olympiad.marshal.history.cutter import Cutter
from olympiad.marshal.journal.journal_queue import SCRATCH, submit
from olympiad.marshal.journal.model.entries import NoSnapshot
from olympiad.marshal.storage import disk, share

_AT_ONCE = 8
_LOOKED_AT = "looked-at"


def supervise() -> None:
    """The steward's duty: run the historian for as long as it lives."""
    command = [sys.executable, *sys.orig_argv[1:-1], "historian"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as historian:
        raise ChildProcessError(f"the historian ended with status {historian.wait()}")


def looked_at() -> dict[str, float]:
    """By seat, when the last snapshot that succeeded was begun. The steward's metrics show it."""
    with suppress(FileNotFoundError, ValueError):
        return dict(json.loads((SCRATCH / _LOOKED_AT).read_bytes()))
    return {}


def main() -> None:
    """Work until standard input ends, which it does when the steward dies or retires."""
    threading.Thread(target=_start, daemon=True).start()
    sys.stdin.read()
    os._exit(0)  # A normal exit would wait for the work that is under way.


def _start() -> None:
    def hear(config_maps: dict[str, Object]) -> None:
        if state := State.of(config_maps):
            view.state = state

    workers.enable()
    view, witness = View(), Witness()
    witness.start()
    kube.follow(CONFIG_MAPS, hear, f"{LABEL}=state")
    while not hasattr(view, "state"):
        time.sleep(0.1)
    for duty, pause in Historian(view).duties:
        witness.keep_doing(duty, pause)


class Historian:
    def __init__(self, view: View) -> None:
        self._view, self.cutter = view, Cutter(view)
        self._threads = ThreadPoolExecutor(_AT_ONCE)
        self._snapshots: dict[str, tuple[float, Future[None]]] = {}
        """By home, the latest snapshot and when it was asked for."""
        self.looked_at: dict[str, float] = {}
        self._failing: set[str] = set()
        self.duties: list[tuple[Callable[[], None], float]] = [
            (self.cutter.cut_what_is_due, 0.1),
            (self.cutter.open_what_is_cut, 0.25),
            (self.cutter.seal_what_is_cut, 0.5),
            (self.take_snapshots, 0.5),
            (self._report, 2),
        ]

    def take_snapshots(self) -> None:
        """Begin those that are due. Each home keeps its own time, so none waits for a slow one."""
        spec, now = self._view.state.spec, time.time()
        for seat, place in spec.places.items():
            asked, last = self._snapshots.get(place.home, (0, None))
            if not last or (last.done() and now >= asked + spec.keeping.every):
                self._snapshots[place.home] = now, self._threads.submit(self.snapshot, seat, place)

    def snapshot(self, seat: str, place: Place) -> None:
        """Take one home's periodic snapshot, within that home's share of the time.

        What is not copied in that time is left for its next snapshot.
        """
        self.cutter.give_way()
        state, began = self._view.state, time.time()
        keeping, required = state.spec.keeping, share.required_in(state.clock(began).current, state)
        seconds = keeping.every * min(1, _AT_ONCE / len(state.spec.places)) / 2
        try:
            left_out = take_snapshot(seat, place, required, keeping, seconds)
        # A cut is being sealed, or the home does not exist yet.
        except (BlockingIOError, FileNotFoundError):
            return
        except Exception as error:
            self._tell(seat, place, str(error))
            return
        self.looked_at[seat] = began
        if left_out:
            self._tell(seat, place, "the share is nearly full, so only sources are kept")
        else:
            self._failing.discard(seat)

    def _tell(self, seat: str, place: Place, why: str) -> None:
        if seat not in self._failing:
            self._failing.add(seat)
            submit(NoSnapshot(seat=seat, home=place.home, why=why))

    def _report(self) -> None:
        times = json.dumps(self.looked_at.copy()).encode()
        disk.write_whole({SCRATCH / _LOOKED_AT: times}, flush=False)


@workers.in_a_worker
def take_snapshot(
    seat: str, place: Place, required: Sequence[str], keeping: Keeping, seconds: float
) -> list[str]:
    """Take one snapshot, and return the paths that the share had no room for."""
    with share.snapshotter(seat, place, required, wait=False) as snapshotter:
        return snapshotter.take(keeping.size, keeping.file_size, seconds)
