"""The steward's duty to write down what a scheduled start depends on."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from olympiad.marshal import record
from olympiad.marshal.model import seat_pods
from olympiad.marshal.model.isolation import Isolation
from olympiad.marshal.model.snapshot import GRACE_SECONDS
from olympiad.marshal.model.state import State
from olympiad.marshal.steward import freeze
from olympiad.marshal.steward.view import View


class Scheduler:
    def __init__(self, view: View) -> None:
        self._view, self._thread = view, ThreadPoolExecutor(1)
        self._cuts: dict[float, Future[bool]] = {}
        """By the end of the round that they are of."""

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

        It waits in a thread, for the share may hang; a cut that fails is for `collect` to report.
        """
        if not (run := state.planned.run) or now < run.last:
            return False
        if now > run.last + GRACE_SECONDS and run.last not in self._cuts:
            self._cuts[run.last] = self._thread.submit(freeze.await_cuts)
        return not (run.last in self._cuts and self._cuts[run.last].done())
