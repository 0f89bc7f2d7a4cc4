from contextlib import suppress
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS, Phase
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.journal.model.timeline import Timeline, length

DAY = Round("day", seconds=60, review=5)
STARTED = Clock((DAY,)).obey(start_order(DAY, 0, lead=0))


def order(kind, at, **details):
    return {"kind": kind, "at": at, **details}


def orders(*kinds):
    """Each with the seconds since the one before."""
    extension = st.fixed_dictionaries(
        {"seconds": st.integers(1, 20)}, optional={"home": st.sampled_from("ab")}
    )
    return st.lists(st.tuples(st.integers(0, 25), st.sampled_from(kinds), extension), max_size=12)


def play(steps, clock=STARTED):
    """The clock and the order in force from each time on. Refused orders are left out."""
    now, story = 0, [(0, clock, start_order(DAY, 0, lead=0))]
    for wait, kind, details in steps:
        now += wait
        given = order(kind, now, **(details if kind == "extend" else {"seconds": 7}))
        with suppress(Refused):
            story.append((now, story[-1][1].obey(given), given))
    return story


def seconds_open(story, home):
    def at(now):
        return next(clock for since, clock, _ in reversed(story) if since <= now)

    return sum(at(now).phase(now + 0.5, home) is Phase.RUNNING for now in range(700))


@settings(max_examples=200)
@given(orders("pause", "resume", "extend"))
def test_whatever_the_pauses_a_seat_gets_exactly_its_time(steps):
    story = play([*steps, (1, "resume", {})])
    for home in "abc":
        granted = sum(
            o["seconds"] for *_, o in story if o.get("home", home) == home and o["kind"] == "extend"
        )
        assert seconds_open(story, home) == DAY.seconds + granted


@settings(max_examples=200)
@given(orders("pause", "resume", "extend", "end", "review", "reset"))
def test_in_any_story(steps):
    story = play([*steps, (1, "resume", {})])
    given = [each for *_, each in story]
    assert (
        Clock.of((), given).started_rounds == story[-1][1].started_rounds
    )  # Whatever the schedule has become.
    for home in "ac":
        journal = [{"kind": "journal", "at": 0}, *given]
        assert length(Timeline(journal, "day", 700, home).working) == seconds_open(story, home)
    for now, clock, each in story:
        phases = {clock.phase(now, home) for home in "abc"}
        assert not (Phase.REVIEW in phases and phases & {Phase.RUNNING, Phase.PAUSED})
        if run := clock.current:
            assert all(run.deadline(home) >= run.deadline() for home in "ab")
        if each["kind"] == "end":
            assert not clock.is_running(now + LEAD_SECONDS)
        if each["kind"] == "pause":
            assert Phase.RUNNING not in {clock.phase(now + 999, home) for home in "abc"}
            assert run.left(now + 999, "a") == run.left(now, "a")


def test_with_no_rounds_the_hall_is_open_and_with_them_it_waits():
    assert (Clock(()).phase(0), Clock((DAY,)).phase(0)) == (Phase.OPEN, Phase.WAITING)
    assert [STARTED.phase(now) for now in (59, 60, 65)] == [Phase.RUNNING, Phase.REVIEW, Phase.OVER]


def test_a_scheduled_round_starts_by_itself_unless_it_is_held():
    clock = Clock((Round("day", 60, start=100),))
    assert [clock.at(now).phase(now) for now in (99, 100, 160)] == ["waiting", "running", "over"]
    held = clock.obey(order("pause", 90))
    assert held.at(500).phase(500) is Phase.WAITING
    assert held.obey(order("resume", 500)).at(600).current.start == 500 + LEAD_SECONDS
    assert held.obey(order("resume", 95)).at(600).current.start == 100


def test_a_scheduled_round_waits_for_the_one_before():
    clock = Clock((DAY, Round("next", 60, start=30))).obey(start_order(DAY, 0, lead=0))
    assert clock.at(61).current.start == 60
    assert clock.obey(order("pause", 10)).at(999).current.deadline() == inf


def test_a_scheduled_round_starts_although_the_practice_was_left_out():
    clock = Clock((Round("practice", 5), Round("day", 60, start=100), Round("tiebreak", 5)))
    assert (clock.at(100).current.name, clock.at(100).next.name) == ("day", "tiebreak")


def test_a_reset_changes_contestants_passwords_and_revives_none():
    clock = STARTED.obey(order("reissue", 1, home="jury")).obey(order("reset", 61))
    assert (clock.issue("a", True), clock.issue("jury", False)) == ((1, 0), (0, 1))
    assert clock.phase(62) is Phase.WAITING


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (order("reset", 1), "day is still running"),
        (order("review", 1, seconds=1), "day is still running"),
        (order("resume", 1), "day is not paused"),
        (order("end", 61), "no round is running"),
        (order("pause", 61), "no round is running"),
        (start_order(DAY, 61), "day has been run"),
    ],
)
def test_refused(given, words):
    with pytest.raises(Refused, match=words):
        STARTED.obey(given)


@pytest.mark.parametrize("paused", [60, 70])
def test_resuming_moves_no_deadline_that_had_passed(paused):
    extended = STARTED.obey(order("extend", 1, seconds=40, home="a"))
    extended = extended.obey(order("extend", 2, seconds=paused - 60, home="b"))
    run = extended.obey(order("pause", paused)).obey(order("resume", 200)).current
    assert [run.deadline(home) for home in "abc"] == [300 - paused, paused, 60]
