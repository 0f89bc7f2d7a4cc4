"""When the gates have the cluster refuse `pulumi destroy`."""

import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall import destroy_guard
from olympiad.marshal.hall.destroy_guard import RELEASE_SECONDS, GuardKeeper
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD, IN_USE, RELEASED, in_use
from olympiad.marshal.hall.model.hall_spec import HallSpec
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.recovery.model.marks import marks_on
from tests.marshal.homes import spec, started
from tests.waiting import eventually

REAL, PRACTICE = spec(), replace(spec(), practice=("day-1",))
START = start_order(REAL.rounds[0], 0, lead=0)
RUNNING, UNCOLLECTED = "day-1 is running", "the work of day-1 was never collected"


def collected(at):
    return {"kind": "collected", "round": "day-1", "at": at}


@pytest.mark.parametrize(
    ("hall", "orders", "now", "why"),
    [
        (REAL, [], 10, None),
        (REAL, [START], 10, RUNNING),
        (REAL, [START, {"kind": "pause", "at": 5}], 2000, RUNNING),
        (REAL, [START], 2000, UNCOLLECTED),
        (REAL, [START, collected(500)], 2000, UNCOLLECTED),
        (REAL, [START, collected(1500)], 2000, None),
        (PRACTICE, [START], 10, RUNNING),
        (PRACTICE, [START], 2000, None),
    ],
)
def test_a_hall_is_in_use_from_a_start_until_the_work_is_collected(hall, orders, now, why):
    assert in_use(State(HallSpec.loads(hall.dumps()), tuple(orders)), now) == why


def test_with_no_steward_a_gate_marks_a_guard_that_comes_after_it_and_clears_it_later(fake_api):
    def note():
        keeper.keep()
        return fake_api.get(CONFIG_MAPS, DESTROY_GUARD)["metadata"].get("annotations", {})

    fake_api.deploy(PRACTICE, orders := [started()])
    (keeper := GuardKeeper(View("worker-1"))).keep()
    fake_api.put(CONFIG_MAPS, {"metadata": {"name": DESTROY_GUARD, "labels": {LABEL: "state"}}})
    eventually(lambda: note() == {IN_USE: RUNNING})
    ending = [{"kind": kind, "at": time.time()} for kind in ("pause", "end")]
    fake_api.deploy(PRACTICE, [*orders, *ending])
    eventually(lambda: note() == {})


def test_a_killed_downs_release_lapses_and_the_next_down_gets_its_own_time(fake_api, monkeypatch):
    def release(by):
        metadata = {"name": DESTROY_GUARD, "labels": {LABEL: "state"}}
        fake_api.put(CONFIG_MAPS, {"metadata": metadata | {"annotations": {RELEASED: by}}})
        eventually(lambda: marks_on(view.destroy_guard or {}).get(RELEASED) == by)

    def is_released(at):
        clock.monotonic = lambda: at * RELEASE_SECONDS
        keeper.keep()
        return RELEASED in marks_on(fake_api.get(CONFIG_MAPS, DESTROY_GUARD))

    monkeypatch.setattr(destroy_guard, "time", clock := SimpleNamespace(time=time.time))
    fake_api.deploy(REAL, [started()])
    keeper = GuardKeeper(view := View("worker-1"))
    release("one down")
    assert [is_released(at) for at in (5, 5.9)] == [True, True]
    release("the next")
    assert [is_released(at) for at in (6.1, 7, 7.2)] == [True, True, False]
