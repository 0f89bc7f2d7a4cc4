"""Playing a contestant at every seat."""

import ssl
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from importlib.resources import files

from olympiad.client.logins import Slip, make_room_for, slip_of, trust_of
from olympiad.client.visit import FAILURES, Visit, in_words
from olympiad.config.credentials import Keyring
from olympiad.config.event import Event
from olympiad.config.plan import Seat
from olympiad.errors import OlympiadError
from olympiad.marshal.model.clock import Clock
from olympiad.rehearsal.results import Results, Sample

PAUSE_SECONDS = 1
PATIENCE_SECONDS = 120
_CODE = (files(__package__) / "inside.py").read_text()
_CELLS = 100
"""Of 2 kB each."""


def rehearse_at(
    seats: Sequence[Seat],
    event: Event,
    keyring: Keyring,
    clock: Clock,
    seconds: float,
    tick: Callable[[], None],
) -> Results:
    """Rehearse at these seats, with the passwords that work now."""
    make_room_for(len(seats))
    slips = [slip_of(event, seat, keyring, clock) for seat in seats]
    return rehearse(slips, trust_of(event, keyring), seconds, tick)


def rehearse(
    slips: Sequence[Slip], trust: ssl.SSLContext, seconds: float, tick: Callable[[], None]
) -> Results:
    """Play a contestant at every seat. `tick` is called every second. Ctrl-C ends it early."""
    results, over, began = Results(seconds), threading.Event(), time.monotonic()
    with ThreadPoolExecutor(len(slips)) as threads:
        players = [
            threads.submit(_Player(slip, results, began).play, trust, over) for slip in slips
        ]
        with suppress(KeyboardInterrupt):
            while (left := began + seconds - time.monotonic()) > 0:
                wait(players, timeout=min(1, left))
                tick()
        over.set()
        lasted = min(seconds, round(time.monotonic() - began) or 1)
    for player in players:
        player.result()
    return replace(results, seconds=lasted)


class _Player:
    def __init__(self, slip: Slip, results: Results, began: float) -> None:
        self._slip, self._results, self._began = slip, results, began
        self._folder = f"/api/contents/rehearsal-{uuid.uuid4().hex[:8]}"

    def play(self, trust: ssl.SSLContext, over: threading.Event) -> None:
        """Play one contestant. After an error it begins again, as a contestant would."""
        slip = self._slip
        with closing(Visit(slip.url, trust, PATIENCE_SECONDS, slip.staff_pass)) as visit:
            while True:
                with suppress(*FAILURES):
                    self._work(visit, over)
                if over.wait(PAUSE_SECONDS):
                    break
            if any(
                each.seat == slip.seat and each.action == "save" for each in self._results.samples
            ):
                with suppress(*FAILURES):
                    visit.request("DELETE", self._folder)

    def _work(self, visit: Visit, over: threading.Event) -> None:
        with self._timed("login"):
            if not visit.log_in(self._slip.password):
                raise OlympiadError("it refuses the password on its slip")
            visit.request("GET", "/lab").raise_for_status()
        with ExitStack() as kept_open:
            with self._timed("kernel"):
                kernel = kept_open.enter_context(visit.kernel())
                if kernel.run(f"{_CODE}\nprint(ON_A_GPU)").endswith("True"):
                    self._results.on_a_gpu.add(self._slip.seat)
            while True:
                for action in ("compute", "write"):
                    with self._timed(action):
                        kernel.run(f"{action}()")
                self._save(visit)
                if over.wait(PAUSE_SECONDS):
                    return

    def _save(self, visit: Visit) -> None:
        path, text = f"{self._folder}/work.ipynb", uuid.uuid4().hex * 64
        cells = [
            {"cell_type": "raw", "id": f"c{n}", "metadata": {}, "source": text}
            for n in range(_CELLS)
        ]
        notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        with self._timed("save"):
            visit.request("PUT", self._folder, json={"type": "directory"}).raise_for_status()
            saving = {"type": "notebook", "content": notebook}
            visit.request("PUT", path, json=saving).raise_for_status()
            if visit.request("GET", path).raise_for_status().json()["content"]["cells"] != cells:
                raise OlympiadError("the notebook read back is not the one that was saved")

    @contextmanager
    def _timed(self, action: str) -> Iterator[None]:
        start, error = time.monotonic(), None
        try:
            yield
        except FAILURES as failure:
            error = in_words(failure)
            raise
        finally:
            times = start - self._began, time.monotonic() - start
            self._results.samples.append(Sample(self._slip.seat, action, *times, error))
