"""No command discards the time on a suspended seat's stopped clock, unless it is told to."""

import json
import time
from dataclasses import replace

import pytest

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.clock.model.schedule import Schedule
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.history.reset import reset_if_due
from tests.staff.rounds.conftest import DAY, PRACTICE

REFUSAL = "still has time on the stopped clock of seat-02"


def falls_ill(contest, ago):
    """A round of an hour began then, and after ten minutes the clock of seat-02 was stopped."""
    began, who = (
        time.time() - ago,
        {"seat": "seat-02", "home": contest.state.spec.timed["seat-02"].home},
    )
    start = start_order(Round("practice", 3600), began, lead=0)
    stop = {"kind": "suspend", "at": began + 600, "stop_clock": True, **who}
    for order in (start, stop):
        record.give(lambda *_, order=order: order)
    contest.replace_pods()


@pytest.mark.parametrize(
    ("ago", "command"),
    [(1000, "end"), (4000, "end"), (4000, "reset"), (4000, "start")],
)
def test_it_is_refused_and_then_the_seat_still_gets_its_time(contest, ago, command):
    contest.deploy(rounds=[PRACTICE, DAY | {"reset": True}])
    falls_ill(contest, ago)
    done = contest("round", command, "--yes")
    assert (done.status, REFUSAL in done.err) == (1, True)
    assert (contest.kinds(), contest.share) == (["start", "suspend"], [])
    clock = json.loads(contest("seat", "resume", "2", "--json").out)
    assert clock["extended"]["seat-02"]["left"] == pytest.approx(3000, abs=1)


@pytest.mark.parametrize("ago", [1000, 4000])
def test_it_is_discarded_when_the_staff_say_so(contest, ago):
    falls_ill(contest, ago)
    nominal = contest.state.planned.current.nominal
    assert contest("round", "end", "--yes", "--discard-time").status == 0
    clock, order = contest.state.planned, contest.api.orders[-1]
    assert (clock.stopped_seats, order["discard_time"]) == ([], True)
    assert clock.current.last == min(nominal, order["at"] + LEAD_SECONDS)


@pytest.mark.parametrize("reset", [False, True])
def test_a_scheduled_start_and_its_reset_wait_and_status_says_why(contest, reset):
    falls_ill(contest, 4000)
    due = time.time() - 60
    rounds = Round("practice", 3600), Round("day", 600, start=due, reset=reset)
    contest.api.deploy(replace(contest.state.spec, rounds=rounds), None)
    record.change(lambda state, _: state.with_schedule(Schedule(known={"day": due})))
    reset_if_due(contest.state, dict)
    assert (contest.state.clock(time.time()).current.name, contest.share) == ("practice", [])
    said = contest("round", "status").out
    assert REFUSAL in said
    assert "or after the stopped clocks have run" in said

    contest("round", "end", "--yes", "--discard-time")
    reset_if_due(contest.state, dict)
    assert bool(contest.share) == reset
    assert contest.state.recorded.next_start >= contest.api.orders[2]["at"] + LEAD_SECONDS
