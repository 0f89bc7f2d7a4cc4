"""Playing a contestant at every seat."""

import ssl
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from importlib.resources import files
from math import inf

from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.errors import OlympiadError
from olympiad.marshal.assistant.model.settings import Limits
from olympiad.marshal.clock.model.clock import Clock
from olympiad.staff.client.assistant import ask_the_assistant
from olympiad.staff.client.logins import Slip, make_room_for, slip_of, trust_of
from olympiad.staff.client.visit import FAILURES, Visit, in_words
from olympiad.staff.rehearsal.results import ACTIONS, ASKING, TASK_ACTIONS, Results, Sample
from olympiad.staff.rehearsal.task import starter_cells

PAUSE_SECONDS = 1
PATIENCE_SECONDS = 120
_CODE = (files(__package__) / "inside.py").read_text()
_USED_A_GPU = "import sys; print((t := sys.modules.get('torch')) and t.cuda.is_initialized())"
_QUESTION = "Explain at length how to train a small neural network, with code. "
_CELLS = 100
"""The number of cells in the notebook that is saved. Each has 2 kB."""


def rehearse_at(
    seats: Sequence[Seat],
    event: Event,
    keyring: Keyring,
    clock: Clock,
    seconds: float,
    tick: Callable[[], None],
    task: str | None = None,
) -> Results:
    """Rehearse at these seats, with the passwords that work now."""
    make_room_for(len(seats))
    slips = [slip_of(event, seat, keyring, clock) for seat in seats]
    shares = {seat.id: event.assistant_limits(seat.role) for seat in seats}
    asking = {seat: limits for seat, limits in shares.items() if limits}
    return rehearse(slips, trust_of(event, keyring), seconds, tick, task, asking)


def rehearse(
    slips: Sequence[Slip],
    trust: ssl.SSLContext,
    seconds: float,
    tick: Callable[[], None],
    task: str | None = None,
    asking: Mapping[str, Limits] | None = None,
) -> Results:
    """Play a contestant at every seat. `tick` is called every second, and Ctrl-C ends the rehearsal
    early.

    With a `task`, each seat runs that task's starter notebook once, and `seconds` is the limit for
    one cell. Otherwise the seats in `asking` also use the assistant as much as their limits allow.
    """
    results = Results(seconds, actions=TASK_ACTIONS if task else ACTIONS + ASKING * bool(asking))
    over, began = threading.Event(), time.monotonic()
    with ThreadPoolExecutor(len(slips)) as threads:
        cast = [_Player(slip, results, began, (asking or {}).get(slip.seat)) for slip in slips]
        players = [
            threads.submit(each.run_task, trust, over, task)
            if task
            else threads.submit(each.play, trust, over)
            for each in cast
        ]
        with suppress(KeyboardInterrupt):
            while (left := inf if task else began + seconds - time.monotonic()) > 0:
                if not wait(players, timeout=min(1, left)).not_done:
                    break
                tick()
        over.set()
        lasted = min(inf if task else seconds, round(time.monotonic() - began) or 1)
    for player in players:
        player.result()
    return replace(results, seconds=lasted)


class _Player:
    def __init__(self, slip: Slip, results: Results, began: float, limits: Limits | None) -> None:
        self._slip, self._results, self._began = slip, results, began
        self._limits, self._asks_at = limits, 0.0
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

    def run_task(self, trust: ssl.SSLContext, over: threading.Event, task: str) -> None:
        slip = self._slip
        with suppress(*FAILURES), ExitStack() as kept_open:
            visit = Visit(slip.url, trust, self._results.seconds, slip.staff_pass)
            self._log_in(kept_open.enter_context(closing(visit)))
            with self._timed("kernel"):
                (kernel := kept_open.enter_context(visit.kernel())).run("pass")
            with self._timed("notebook"), starter_cells(kernel, task) as cells:
                for number, cell in enumerate(cells, 1):
                    try:
                        if over.is_set():
                            raise OlympiadError("the rehearsal was stopped")
                        kernel.run(cell)
                    except FAILURES as failure:
                        raise OlympiadError(f"code cell {number}: {in_words(failure)}") from None
            if kernel.run(_USED_A_GPU).endswith("True"):
                self._results.on_a_gpu.add(slip.seat)

    def _log_in(self, visit: Visit) -> None:
        with self._timed("login"):
            visit.require_login(self._slip.password)
            visit.request("GET", "/lab").raise_for_status()

    def _work(self, visit: Visit, over: threading.Event) -> None:
        self._log_in(visit)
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
                self._ask_if_due(visit)
                if over.wait(PAUSE_SECONDS):
                    return

    def _ask_if_due(self, visit: Visit) -> None:
        if (limits := self._limits) and time.monotonic() >= self._asks_at:
            self._asks_at = time.monotonic() + limits.seconds / limits.messages
            # The random start keeps a server's cache from making this look easy.
            text = f"{uuid.uuid4().hex} {_QUESTION * (limits.prompt // len(_QUESTION) + 1)}"
            with suppress(*FAILURES), self._timed("assistant"):
                ask_the_assistant(visit, text[: limits.prompt])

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
