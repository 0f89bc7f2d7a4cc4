"""Resets, and starts that the schedule will not give."""

import asyncio
import json
import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from olympiad.components.marshal.hall_spec import fingerprints
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.stackfile import read_plan
from olympiad.deploy.program.guard import disturbance
from olympiad.marshal import kube
from olympiad.marshal.clock.model.orders import Extend, Start
from olympiad.marshal.clock.model.requests import GiveOrder
from olympiad.marshal.clock.model.schedule import Reset
from olympiad.marshal.clock.ordering import give_order
from olympiad.marshal.clock.scheduler import Scheduler
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import freeze
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.history.reset import reset, reset_if_due
from tests.events import SECRET
from tests.staff.rounds.conftest import DAY, PRACTICE
from tests.waiting import eventually

CLEARED = [("cleared", "seat-01"), ("cleared", "seat-02")]


def day_in(seconds, **more):
    start = datetime.fromtimestamp(time.time() + seconds, UTC)
    return [PRACTICE, DAY | {"start": f"{start:%Y-%m-%d %H:%M:%S}", **more}]


@pytest.fixture
def steward(contest):
    """Only its duty to the schedule."""
    (view := View()).follow(list)
    return lambda: kube.keep_doing(Scheduler(view).watch, 0.02)


def cleared(contest):
    return sorted(each for each in contest.share if each[0] == "cleared")


def test_plan_and_status_say_that_a_start_has_passed(contest, steward):
    contest.deploy(rounds=day_in(-60))
    steward()
    for command in (("plan",), ("round", "status"), ("status",)):
        assert "`olympiad round start day`" in contest(*command).out
    assert json.loads(contest("round", "status", "--json").out)["phase"] == "waiting"


def test_the_steward_takes_in_a_start_only_when_the_seats_are_up(contest, steward):
    contest.replace_pods("seat-02", ready=False)
    contest.deploy(rounds=day_in(3600))
    eventually(lambda: "It has not yet" in contest("round", "status").out)
    steward()
    time.sleep(0.3)
    assert contest.state.recorded.next_start is None
    contest.replace_pods("seat-02")
    eventually(lambda: contest.state.recorded.next_start == contest.state.spec.rounds[1].start)


def test_a_scheduled_start_waits_for_the_last_rounds_cut(contest, steward, monkeypatch):
    cut = []
    monkeypatch.setattr(freeze, "await_cuts", lambda: eventually(lambda: cut))
    contest.ran("practice", ended=30)
    contest.replace_pods()
    contest.deploy(rounds=day_in(60, reset=False))
    steward()
    eventually(lambda: contest.state.schedule.busy_at)
    assert "Scheduled: day, when the seats are back" in contest("round", "status").out
    cut.append(True)
    eventually(lambda: contest.state.recorded.next_start == contest.state.spec.rounds[1].start)


@pytest.mark.parametrize(
    ("asked", "options", "resets"),
    [
        ({}, (), True),
        ({"reset": None}, (), True),
        ({"reset": True}, (), True),
        ({"reset": False}, (), False),
        ({}, ("--carry-over",), False),
        ({}, ("tiebreak", "--for", "30m"), True),
        ({}, ("tiebreak", "--for", "30m", "--carry-over"), False),
    ],
)
def test_practice_carries_over_only_if_that_is_asked_for(contest, asked, options, resets):
    contest.deploy(rounds=[PRACTICE, DAY | asked])
    contest.ran("practice", ended=30)
    contest.replace_pods()
    assert contest("round", "start", *options).status == 0
    assert contest.kinds() == ["start", *["reset"] * resets, "start"]
    assert cleared(contest) == CLEARED * resets
    done = [step for step, _ in contest.share if step != "cut"]
    assert done == ["kept", "kept", "cleared", "cleared"] * resets


def test_the_first_round_clears_nothing_and_says_what_the_next_will(contest):
    assert "`olympiad slips --round day`" in contest("round", "start").err
    assert (contest.kinds(), cleared(contest)) == (["start"], [])


def test_at_a_terminal_the_staff_are_asked_before_the_homes_are_cleared(contest, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _="": "n")
    monkeypatch.setattr("sys.stdin.readline", lambda: "n\n")
    contest.ran("practice", ended=30)
    contest.replace_pods()
    assert (contest("round", "start").status, contest.share) == (1, [])
    assert contest("round", "start", "--yes").status == 0


@pytest.mark.parametrize(("asked", "warned"), [({}, ["day"]), ({"reset": False}, [])])
def test_an_upgrade_names_the_rounds_whose_printed_slips_it_would_end(contest, asked, warned):
    spec = contest.state.spec
    unset = tuple(replace(each, reset=None) for each in spec.rounds)  # As the last release had it.
    contest.api.deploy(replace(spec, rounds=unset))
    contest.edit(rounds=[PRACTICE, DAY | asked])
    event, said = read_plan(contest.stack_file).event, []
    asyncio.run(disturbance(event, spec.fingerprints, preview=True, warn=said.append))
    assert [each.split()[0] for each in said] == warned


def test_between_rounds_only_leaving_uncollected_work_on_another_share_is_refused(contest):
    def refusal(**changes):
        contest.edit(**changes)
        plan = read_plan(contest.stack_file)
        wanted = fingerprints(plan, Keyring(SECRET))
        return asyncio.run(disturbance(plan.event, wanted, preview=True))

    contest.ran("day", ended=30)
    assert refusal(**{"seats.memory": "32Gi"}) is None
    elsewhere = {"storage": {"hostPath": {"path": "/srv/other", "shared": True}}}
    assert "never collected, and this would disturb the share." in refusal(**elsewhere)
    record.give(lambda *_: {"kind": "collected", "round": "day"})
    assert refusal() is None


def test_a_start_that_would_be_refused_resets_nothing(contest):
    contest.deploy(rounds=[PRACTICE, DAY | {"reset": True}])
    contest.ran("day", ended=30)
    assert "day has been run" in contest("round", "start", "day").err
    assert contest.share == []


def test_the_steward_resets_for_a_scheduled_round_and_says_if_it_cannot(
    contest, steward, monkeypatch
):
    contest.ran("practice", ended=30)
    contest.replace_pods()
    contest.deploy(rounds=day_in(600))
    steward()
    eventually(lambda: contest.state.schedule.known)
    monkeypatch.setattr(freeze, "archive", lambda *_: ["'sparse' is too large"])
    with pytest.raises(Refused):
        reset_if_due(contest.state, dict)
    reset_if_due(contest.state, dict)  # Another try would stop the seats over and over.
    assert "'sparse' is too large" in contest("round", "status").out
    assert (contest.state.recorded.next_start, cleared(contest)) == (None, [])

    reset(True, dict, by="staff", reason="")
    assert cleared(contest) == CLEARED
    eventually(lambda: contest.state.recorded.next_start == contest.state.spec.rounds[1].start)


@pytest.mark.parametrize("given", [Start(), Extend(seconds=60)])
def test_no_seat_opens_while_a_reset_archives(contest, monkeypatch, given):
    def archive(*_):
        with pytest.raises(Refused, match="being reset"):
            give_order(GiveOrder(id="racing", order=given))
        return []

    monkeypatch.setattr(freeze, "archive", archive)
    contest.ran("practice", ended=30)
    reset(False, dict, by="staff", reason="")
    assert contest.kinds() == ["start", "reset"]


def test_a_round_that_an_older_gate_started_meanwhile_is_not_wiped(contest, monkeypatch):
    def archive(state, seat, now):
        if seat == "seat-01":
            start = {**state.orders[0], "id": "2", "round": "day", "at": now, "start": now}
            contest.api.deploy(state.spec, [*state.orders, start])
        return []

    monkeypatch.setattr(freeze, "archive", archive)
    contest.ran("practice", ended=30)
    with pytest.raises(Refused, match="day is still running"):
        reset(False, dict, by="staff", reason="")
    assert (cleared(contest), contest.state.schedule.reset) == ([], None)


def test_a_reset_at_the_deadline_stops_no_seat_before_its_last_save(contest, monkeypatch):
    stops = []
    monkeypatch.setattr(
        "olympiad.marshal.history.reset.stop_all", lambda _: stops.append(time.time())
    )
    contest.ran("practice", ended=0.1)
    deadline = contest.state.planned.current.last
    reset(False, dict, by="staff", reason="")
    assert stops[0] >= deadline + GRACE_SECONDS


def test_a_reset_whose_process_died_is_finished_by_the_steward(contest):
    contest.ran("practice", ended=30)
    begun = replace(contest.state.schedule, reset=Reset(False, {"by": "anna", "reason": "why"}))
    record.change(lambda state, _: state.with_schedule(begun))
    assert "being reset" in contest("round", "start").err
    reset_if_due(contest.state, dict)
    assert (cleared(contest), contest.api.orders[-1]["by"]) == (CLEARED, "anna")
    assert contest("round", "start").status == 0


def test_a_reset_does_not_delay_a_scheduled_start_unasked(contest, steward):
    contest.ran("practice", ended=3000)
    contest.replace_pods()
    contest.deploy(rounds=day_in(600, reset=False))
    steward()
    eventually(lambda: contest.state.schedule.known)
    with pytest.raises(Refused, match="hold it with `round pause`"):
        reset(False, dict, by="staff", reason="")
