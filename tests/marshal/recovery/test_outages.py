import time
from types import SimpleNamespace

import pytest

from olympiad.marshal.clock import timekeeper
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.timeline import Timeline
from olympiad.marshal.recovery.model.outages import Outages, proposals

START = start_order(Round("day", 3600), 0, lead=0)
STATE = State(HallSpec("", "", 443, {"s": Place("h", True, 1)}, (), Keeping(1, 1, 1)), (START,))
DOWN = {"id": "down", "kind": "down", "at": 100, "seat": "s", "home": "h"}
BACK = {
    "metadata": {"creationTimestamp": "1970-01-01T00:02:30Z"},
    "status": {
        "conditions": [
            {"type": "Ready", "status": "True", "lastTransitionTime": "1970-01-01T00:03:00Z"}
        ]
    },
}


def test_a_new_steward_ends_an_outage_when_the_seat_came_back_and_proposes_that_time():
    (up,) = Outages([START, DOWN]).news(STATE, {"s-0": BACK}, [], now=900)
    assert (up["kind"], up["at"]) == ("up", 180)
    (proposal,) = proposals([{"kind": "journal", "at": 0}, START, DOWN, up], [up], STATE.spec.timed)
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
    pod = {
        "metadata": BACK["metadata"] | {"uid": "u"},
        "status": BACK["status"] | {"containerStatuses": [container]},
    }
    news = Outages([START]).news(STATE, {"s-0": pod}, [], now=900)
    assert [(each["at"], each["why"]) for each in news if each["kind"] == "restart"] == noted


def test_nothing_is_proposed_for_time_that_was_given_or_for_a_seat_outside_the_round():
    up, timed = DOWN | {"id": "up", "kind": "up", "at": 150}, STATE.spec.timed
    journal = [{"kind": "journal", "at": 0}, START, DOWN, up]
    given = {"kind": "extend", "at": 120, "seconds": 60, "home": "h"}
    assert len(list(proposals(journal, [up], timed))) == 1
    assert not [*proposals([*journal, given], [up], timed), *proposals(journal, [up], {})]


@pytest.mark.parametrize(("watched_until", "lost"), [(140, [(150, 180)]), (200, [])])
def test_a_pod_that_was_replaced_while_no_steward_watched_is_noted_once(watched_until, lost):
    outages = Outages([START], watched_until)
    news = [each for now in (900, 901) for each in outages.news(STATE, {"s-0": BACK}, [], now)]
    assert (Timeline([START, *news], "day", 999, "h").lost, len(news)) == (lost, 2 * len(lost))


def test_a_crash_that_came_and_went_while_the_api_server_was_away_is_time_lost():
    ended = {"terminated": {"exitCode": 1, "finishedAt": "1970-01-01T00:05:00Z"}}
    again = {
        "metadata": BACK["metadata"] | {"uid": "u"},
        "status": {
            "conditions": [
                {"type": "Ready", "status": "True", "lastTransitionTime": "1970-01-01T00:05:20Z"}
            ],
            "containerStatuses": [{"restartCount": 1, "lastState": ended}],
        },
    }
    outages = Outages([START])
    assert not [*outages.news(STATE, {"s-0": BACK}, [], now=200)]
    seat = Timeline([START, *outages.news(STATE, {"s-0": again}, [], now=400)], "day", 999, "h")
    assert (seat.lost, seat.restarts) == ([(300, 320)], 1)


@pytest.mark.parametrize(
    ("looks", "answers", "lost"),
    [
        (range(200), [*range(50), *range(150, 200)], [(49, 150)]),
        (range(200), [*range(50), *range(70, 200)], []),
        ([*range(50), *range(150, 200)], [*range(50), *range(152, 200)], []),
    ],
    ids=["it hangs", "it is slow", "the steward stood still"],
)
def test_a_share_that_hangs_is_time_lost_to_all(looks, answers, lost, monkeypatch):
    now, news = 0, []
    monkeypatch.setattr(time, "time", lambda: now)
    monkeypatch.setattr(timekeeper, "submit_stored", lambda **entry: news.append(entry))
    view = SimpleNamespace(state=STATE, seat_pods={"s-0": BACK}, own_pods={})
    keeper = timekeeper.Timekeeper(view, [])
    for now in looks:
        if now in answers:
            keeper.share_answered = now
        keeper.watch_for_outages()
    assert Timeline([START, *news], "day", 999, "h").lost == lost
