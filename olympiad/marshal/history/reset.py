"""Emptying the homes between rounds.

A reset is noted in the record before it begins. That keeps every seat shut, and lets the steward
repeat a reset that was interrupted. Its order is given last, so that the passwords change once.
"""

import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from math import inf

from olympiad.marshal import kube
from olympiad.marshal.clock.model.orders import THE_SCHEDULE, ResetHomes
from olympiad.marshal.clock.model.schedule import RESET_SECONDS, Reset
from olympiad.marshal.errors import Declined
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS, Object
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history import freeze
from olympiad.marshal.history.entrants import Recorded, with_leavers
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.storage import share

_STOP_SECONDS = 120


def reset(discard: bool, recorded: Recorded, seen: int | None = None, **why: str) -> None:
    """Reset the homes for the staff. If a reset is under way already, wait for that one instead.

    `seen` is the number of resets that they knew of. A later one is taken to be what they wanted.
    """
    resets = record.fetch()[0].planned.resets if seen is None else seen

    def begin(state: State, now: float) -> State:
        if state.planned.resets > resets:
            return state
        begun = _begun(state, now, Reset(discard, why))
        if (state.recorded.next_start or inf) < now + RESET_SECONDS:
            advice = "a round might start before this ends; hold it with `round pause` first"
            raise Declined("start too near", advice)
        return begun

    with share.lock("reset"):
        _carry_out(record.change(begin), recorded)


def reset_if_due(seen: State, recorded: Recorded) -> None:
    """The steward's duty: do the reset that a scheduled round needs, or finish an abandoned one."""

    def is_due(state: State, now: float) -> bool:
        return not state.schedule.reset_failure and state.schedule.wants_reset(state.planned, now)

    def begin(state: State, now: float) -> State:
        if state.schedule.reset or not is_due(state, now):
            return state
        return _begun(state, now, Reset(False, {"by": THE_SCHEDULE, "reason": ""}))

    if seen.schedule.reset or is_due(seen, time.time()):
        with share.lock("reset"):
            _carry_out(record.change(begin), recorded)


def _begun(state: State, now: float, reset: Reset) -> State:
    # Called only to raise `Refused` if a reset is not allowed now.
    state.planned.obey(ResetHomes().stored() | {"at": now})
    return state.with_schedule(replace(state.schedule, reset=reset, reset_failure=""))


def _ended(state: State, now: float, failure: str = "") -> State:
    """The state once a reset has ended. The reason for a failure is kept only if the schedule wants
    a reset, so that the steward does not try again at once.
    """
    kept = failure if state.schedule.wants_reset(state.planned, now) else ""
    ended = replace(state.schedule, reset=None, reset_failure=kept, busy_at=now)
    return state.with_schedule(ended)


def _carry_out(state: State, recorded: Recorded) -> None:
    if not (reset := state.schedule.reset):
        return
    try:
        state = with_leavers(state, recorded)
        with ThreadPoolExecutor(8) as threads:
            _archive(state, reset, threads)
            # A gate of the release before takes no notice of a reset, and may have opened seats.
            record.change(lambda state, now: _begun(state, now, reset))
            list(threads.map(partial(freeze.clear, state), state.spec.timed))
    except Exception as error:
        failure = str(error)
        record.change(lambda state, now: _ended(state, now, failure))
        raise
    record.change(lambda state, now: _ended(state.obey(ResetHomes(**reset.why).stored(), now), now))


def _archive(state: State, reset: Reset, threads: ThreadPoolExecutor) -> None:
    if (
        started := state.planned.current
    ):  # Pages may still be saving what was typed by the deadline.
        time.sleep(max(0, started.last + GRACE_SECONDS - time.time()))
    now = time.time()
    stop_all(state.spec.timed)
    archived = threads.map(lambda seat: freeze.archive(state, seat, now), state.spec.timed)
    if (lost := [line for lines in archived for line in lines]) and not reset.discard:
        told = ["not all could be archived, so nothing was cleared; --discard goes on anyway"]
        raise Declined("not archived", "\n  ".join([*told, *lost[:20]]), files="; ".join(lost[:3]))


def stop_all(places: Mapping[str, Place]) -> None:
    def pods() -> list[Object]:
        every = (pod["metadata"] for pod in kube.call("GET", SEAT_PODS, timeout=30)["items"])
        return [pod for pod in every if pod["name"].removesuffix("-0") in places]

    old, deadline = {pod["uid"]: pod for pod in pods()}, time.time() + _STOP_SECONDS
    for pod in old.values():
        kube.delete_pod(SEAT_PODS, pod, grace=1)
    while left := [pod["name"] for pod in pods() if pod["uid"] in old]:
        if time.time() > deadline:
            seats = ", ".join(left)
            raise Declined("not stopped", f"{seats} did not stop. Nothing was cleared", seats=seats)
        time.sleep(0.5)
