"""When the gates have the cluster refuse `pulumi destroy`."""

import time
from dataclasses import replace

import pytest

from olympiad.marshal.gate.destroy_guard import keep_the_guard
from olympiad.marshal.gate.view import View
from olympiad.marshal.model.clock import start_order
from olympiad.marshal.model.destroy_guard import DESTROY_GUARD, IN_USE, in_use
from olympiad.marshal.model.hall_spec import HallSpec
from olympiad.marshal.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.model.state import LABEL, State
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
        keep_the_guard(view)
        return fake_api.get(CONFIG_MAPS, DESTROY_GUARD)["metadata"].get("annotations", {})

    fake_api.deploy(PRACTICE, orders := [started()])
    keep_the_guard(view := View("worker-1"))
    fake_api.put(CONFIG_MAPS, {"metadata": {"name": DESTROY_GUARD, "labels": {LABEL: "state"}}})
    eventually(lambda: note() == {IN_USE: RUNNING})
    ending = [{"kind": kind, "at": time.time()} for kind in ("pause", "end")]
    fake_api.deploy(PRACTICE, [*orders, *ending])
    eventually(lambda: note() == {})
