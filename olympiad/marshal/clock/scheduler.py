"""The steward's duty to write down what a scheduled start depends on."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from olympiad.marshal.hall import record
from olympiad.marshal.hall.model import seat_pods
from olympiad.marshal.hall.model.isolation import Isolation
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import freeze
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS


class Scheduler:
    def __init__(self, view: View) -> None:
        self._view, self._thread = view, ThreadPoolExecutor(1)
        self._cuts: dict[float, Future[None]] = {}
        """The waits for each round's cut, by that round's last deadline."""

    def watch(self) -> None:
        state = self._view.state
        if self._seen(state, time.time()) != state:
            record.change(self._seen)

    def _seen(self, state: State, now: float) -> State:
        view, state = self._view, state.at(now)
        network = Isolation.of([*view.seat_pods.values(), *view.own_pods.values()], now)
        state = state.with_schedule(replace(state.schedule, not_closed=network.trouble))
        if not (state.planned.scheduled or state.schedule.known):
            return state
        new = state.spec.timed.keys() & network.new
        late = {*seat_pods.on_their_way(state, view.seat_pods, now), *new}
        busy = 2 * len(late) > len(state.spec.timed) or self._is_cutting(state, now)
        seen = state.schedule.after_seeing(state.planned, now, ready=not late, busy=busy)
        return state.with_schedule(seen)

    def _is_cutting(self, state: State, now: float) -> bool:
        """Whether the last round's cut is unfinished.

        The wait is in a thread, because the share may hang. A cut that fails counts as finished
        here, and `collect` reports it.
        """
        if not (started := state.planned.current) or now < started.last:
            return False
        if now > started.last + GRACE_SECONDS and started.last not in self._cuts:
            self._cuts[started.last] = self._thread.submit(freeze.await_cuts)
        return not (started.last in self._cuts and self._cuts[started.last].done())
