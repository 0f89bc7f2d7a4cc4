"""The steward's duties to the homes: a snapshot of each every so often, and a cut at deadlines."""

import time
from concurrent.futures import ThreadPoolExecutor

from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history.cutter import Cutter
from olympiad.marshal.journal.journal_queue import submit
from olympiad.marshal.journal.model.entries import NoSnapshot
from olympiad.marshal.storage import share

_AT_ONCE = 8


class Historian:
    def __init__(self, view: View) -> None:
        self._view, self.cutter = view, Cutter(view)
        self.looked_at: dict[str, float] = {}
        """By seat, when the last snapshot that succeeded was begun."""
        self._failing: set[str] = set()

    def take_snapshots(self) -> None:
        spec, began = self._view.state.spec, time.time()
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            list(threads.map(self.snapshot, spec.places, spec.places.values()))
        while time.time() < began + self._view.state.spec.keeping.every:
            time.sleep(0.5)

    def snapshot(self, seat: str, place: Place) -> None:
        """A home with much to copy gets its share of the time, and goes on in the next pass."""
        while self.cutter.is_hurrying:
            time.sleep(0.1)
        state, began = self._view.state, time.time()
        keeping, required = state.spec.keeping, share.required_in(state.clock(began).current, state)
        seconds = keeping.every * min(1, _AT_ONCE / len(state.spec.places)) / 2
        try:
            with share.snapshotter(seat, place, required, wait=False) as snapshotter:
                left_out = snapshotter.take(keeping.size, keeping.file_size, seconds)
        except (BlockingIOError, FileNotFoundError):  # It is being sealed, or is about to be made.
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
