import pytest

from olympiad.marshal.model.clock import start_order
from olympiad.marshal.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.model.state import State
from olympiad.marshal.steward.outages import Outages, proposals

START = start_order(Round("day", 3600), 0, lead=0)
STATE = State(HallSpec("", "", 443, {"s": Place("h", True, 1)}, (), Keeping(1, 1, 1)), (START,))
DOWN = {"id": "down", "kind": "down", "at": 100, "seat": "s", "home": "h"}
BACK = {
    "metadata": {},
    "status": {
        "conditions": [
            {"type": "Ready", "status": "True", "lastTransitionTime": "1970-01-01T00:03:00Z"}
        ]
    },
}


def test_a_new_steward_ends_an_outage_when_the_seat_came_back_and_proposes_that_time():
    (up,) = Outages([START, DOWN]).news(STATE, {"s-0": BACK}, [], now=900)
    assert (up["kind"], up["at"]) == ("up", 180)
    (proposal,) = proposals([{"kind": "journal", "at": 0}, START, DOWN, up], [up], {"s"})
    assert (proposal["lost"], proposal["seconds"]) == (80, 120)


@pytest.mark.parametrize(
    ("count", "last", "noted"),
    [
        (0, {}, []),
        (
            1,
            {"terminated": {"exitCode": 137, "finishedAt": "1970-01-01T00:02:00Z"}},
            [(120, "exit status 137")],
        ),
        (1, {}, [(121, "cause unknown")]),
    ],
)
def test_a_restart_is_noted_even_if_the_kubelet_has_forgotten_its_cause(count, last, noted):
    running = {"running": {"startedAt": "1970-01-01T00:02:01Z"}}
    container = {"restartCount": count, "state": running, "lastState": last}
    pod = {"metadata": {"uid": "u"}, "status": BACK["status"] | {"containerStatuses": [container]}}
    news = Outages([START]).news(STATE, {"s-0": pod}, [], now=900)
    assert [(each["at"], each["why"]) for each in news if each["kind"] == "restart"] == noted


def test_nothing_is_proposed_for_time_that_was_given_or_for_a_seat_outside_the_round():
    up = DOWN | {"id": "up", "kind": "up", "at": 150}
    journal = [{"kind": "journal", "at": 0}, START, DOWN, up]
    given = {"kind": "extend", "at": 120, "seconds": 60, "home": "h"}
    assert len(list(proposals(journal, [up], {"s"}))) == 1
    assert not [*proposals([*journal, given], [up], {"s"}), *proposals(journal, [up], ())]
