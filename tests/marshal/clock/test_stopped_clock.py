"""A stopped clock against the orders that would discard it: new, recorded, and from the desk."""

import pytest

from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import Round
from tests.marshal.web.test_desk import hall  # noqa: F401
from tests.marshal.web.test_people_at_the_gate import venue  # noqa: F401
from tests.waiting import eventually

ILL = [
    start_order(Round("day", 1000), 0, lead=0),
    {"kind": "suspend", "at": 100, "seat": "seat-07", "home": "a", "stop_clock": True},
]
DISCARDING = [
    {"kind": "end", "at": 500},
    {"kind": "collected", "at": 2000, "round": "day"},
    {"kind": "reset", "at": 2000},
    start_order(Round("two", 1000), 2000),
]


@pytest.mark.parametrize("order", DISCARDING, ids=lambda order: order["kind"])
def test_a_new_order_is_refused_and_a_recorded_one_discards_it_as_it_did(order):
    with pytest.raises(Refused, match="day still has time on the stopped clock of seat-07"):
        Clock.of((), ILL).obey(order)
    resumed = Clock.of((), [*ILL, order, {"kind": "seat resume", "at": 2001, "home": "a"}])
    assert resumed.started_rounds[0].deadline("a") == min(1000, order["at"] + LEAD_SECONDS)


@pytest.mark.parametrize(
    "order",
    [
        {"kind": "end", "discard_time": True},
        {"kind": "collected", "round": "day", "discard_time": True},
        {"kind": "disqualify", "home": "a"},
    ],
    ids=lambda order: order["kind"],
)
def test_a_scheduled_round_that_waited_for_it_loses_none_of_its_time(order):
    clock = Clock.of((Round("two", 600, start=1500),), ILL)
    assert clock.at(2000).current.name == "day"
    assert clock.obey(order | {"at": 2000}).at(2010).current.start == 2000 + LEAD_SECONDS


def test_collecting_another_round_or_disqualifying_someone_else_leaves_it():
    others = {"kind": "collected", "round": "practice"}, {"kind": "disqualify", "home": "b"}
    for order in others:
        assert Clock.of((), ILL).obey(order | {"at": 2000}).current.stopped == {"a": 900}


def test_the_desk_ends_the_round_only_with_the_box_ticked(venue, fake_api):
    venue.gate.start()
    venue.order("suspend", stopClock="on")
    eventually(lambda: venue.desk("cho").json()["stopped"] == ["seat-01"], pause=0.02)
    assert "stopped clock: seat-01" in venue.order("end", discardTime="")["error"]
    assert venue.order("end", discardTime="on")["result"]["order"]["kind"] == "end"
    assert fake_api.orders[-1]["discard_time"]
