"""`round prepare`, the checklist before a start, and what a command makes sure of first."""

import json
import sys
import time

import pytest
import typer

from olympiad.marshal.clock.model.checklist import Readiness, ReadReadiness
from olympiad.marshal.hall import record
from tests.staff.rounds.conftest import DAY, PRACTICE


@pytest.fixture
def terminal(monkeypatch):
    """Gives the commands a terminal, at which `meanwhile` happens before each answer."""

    def terminal(*, agrees, meanwhile=lambda: None):
        def confirm(question, **_):
            asked.append(question)
            meanwhile()
            if not agrees:
                raise typer.Abort

        monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
        monkeypatch.setattr(typer, "confirm", confirm)
        return (asked := [])

    return terminal


def from_the_desk(kind, **details):
    record.give(lambda *_: {"kind": kind, "by": "chi", **details})


def clock(contest):
    return json.loads(contest("round", "status", "--json").out)


def test_a_prepared_round_is_reset_once_and_starts_with_no_further_reset(contest):
    contest.ran("practice", ended=30)
    for _ in range(2):
        said = contest("round", "prepare").out
    assert "NO  Not collected: practice" in said
    assert "NO  1 of 2 seats logged in; not seat-02." in said
    assert (clock(contest)["phase"], clock(contest)["checklist"]["prepared"]) == ("waiting", True)
    assert contest("round", "start").status == 0
    assert contest.kinds() == ["start", "prepare", "reset", "start"]


def test_the_round_that_was_prepared_is_the_one_that_starts(contest):
    contest.deploy(rounds=[PRACTICE, DAY, {"name": "last", "duration": "1h", "reset": False}])
    contest.ran("practice", ended=30)
    contest.replace_pods()
    assert "still to come: day, last" in contest("round", "prepare", "lsat").err
    assert "has been run" in contest("round", "prepare", "practice").err
    contest("round", "prepare", "last")
    assert (clock(contest)["phase"], contest.share) == ("waiting", [])
    assert contest("round", "start").out.startswith("last: ")
    assert "still running" in contest("round", "prepare", "day").err


@pytest.mark.parametrize("command", ["prepare", "start"])
def test_no_home_is_cleared_if_the_answer_is_no(contest, terminal, command):
    contest.ran("practice", ended=30)
    terminal(agrees=False)
    assert (contest("round", command).status, contest.share, contest.kinds()) == (1, [], ["start"])


def test_reopening_the_last_round_undoes_a_preparation_that_cleared_nothing(contest):
    contest.ran("practice", ended=30)
    from_the_desk("prepare", round="day")
    from_the_desk("extend", seconds=1)
    assert contest.state.planned.phase(time.time() + 2) == "over"


def test_a_round_with_no_tasks_says_so(contest, terminal):
    contest.serve(ReadReadiness.handled_by(lambda _: Readiness([], [], [])))
    asked = terminal(agrees=False)
    assert contest("round", "start").status == 1
    assert asked == ["Start practice with no tasks?"]
    assert "practice has no tasks" in contest("round", "start", "--yes").err


def test_time_that_someone_else_has_just_given_is_not_given_again_unasked(contest):
    contest.ran("practice", ended=-1800)
    from_the_desk("extend", seconds=600, reason="power cut")
    done = contest("round", "extend", "10m")
    assert (done.status, "(0:10:00 in all), by chi: power cut" in done.err) == (2, True)
    assert "given: 0:12:30 to all" in contest("round", "extend", "2,5m", "--yes").out
    for _ in range(2):  # A program knows its own orders.
        assert contest("seat", "extend", "1", "1m", "--reason", "late").status == 0
    assert clock(contest)["given"] == {"all": 750, "seat-01": 120}
    assert "seat-01: Extended by 0:01:00 (0:02:00 in all)" in contest("round", "status").out


def test_a_round_is_not_ended_over_time_that_was_given_during_the_question(contest, terminal):
    contest.ran("practice", ended=-1800)
    terminal(agrees=True, meanwhile=lambda: from_the_desk("extend", seconds=600))
    done = contest("round", "end")
    assert ("by chi" in done.err, "did not take effect" in done.err) == (True, True)
    assert contest.kinds() == ["start", "extend"]


def test_an_extension_after_the_end_says_that_it_reopens_the_round(contest, terminal):
    contest.ran("practice", ended=30)
    terminal(agrees=False)
    assert "opens it again, for everyone" in contest("round", "extend", "5m").err
    assert contest.kinds() == ["start"]


def test_status_shows_each_seats_own_deadline_and_a_stopped_clock(contest):
    contest.ran("practice", ended=30)
    for seat, place in contest.state.spec.places.items():
        from_the_desk("extend", seat=seat, home=place.home, seconds=600)
    from_the_desk("suspend", seat=seat, home=place.home, stop_clock=True)
    first, second = (each["clock"] for each in json.loads(contest("status", "--json").out)["seats"])
    assert first["deadline"] == clock(contest)["extended"]["seat-01"]["deadline"]
    assert (second["deadline"], second["stopped"]) == (None, True)
    said = contest("status").out
    assert ("still working: seat-01\n" in said, "stopped" in said) == (True, True)
