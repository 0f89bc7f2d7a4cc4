"""Allowances, suspension, disqualification, taking time back and appeals, on the clock alone."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.browsers import Browsers
from olympiad.marshal.hall.model.hall_spec import Allowance, Round
from olympiad.marshal.journal.model.timeline import Timeline, length

DAY = Round("day", 1000)
START = start_order(DAY, 0, lead=0, allowances={"q": Allowance(share=0.25)})


def order(kind, at, home=None, **more):
    return {"kind": kind, "at": at, **({"home": home, "seat": home} if home else {}), **more}


def after(*orders):
    clock = Clock(())
    for each in (START, *orders):
        clock = clock.obey(each)
    return clock


def timeline(*entries, home="a"):
    return Timeline([START, *entries], "day", 9999, home)


def test_an_allowance_is_in_a_scheduled_start_too_and_makes_up_for_no_outage():
    scheduled = Clock.of((Round("day", 1000, start=5),), (), {"q": Allowance(seconds=60)}).at(6)
    assert [scheduled.current.deadline(home) for home in "aq"] == [1005, 1065]
    own = timeline(order("down", 10, "q"), order("up", 70, "q"), home="q")
    assert (own.deadline, own.allowance, own.extra, own.owed) == (1250, 250, 0, 60)


@pytest.mark.parametrize(
    ("stop_clock", "between", "back_at", "deadline", "had"),
    [
        (False, [], 300, 1000, 800),
        (True, [], 300, 1200, 1000),
        (True, [], 5000, 5900, 1000),
        (True, [order("pause", 150), order("resume", 250)], 300, 1200, 1000),
        (True, [order("extend", 150, seconds=60)], 300, 1260, 1060),
        (True, [order("end", 197, discard_time=True)], 300, 200, 100),
        (True, [order("collected", 1100, round="day", discard_time=True)], 1200, 1000, 100),
    ],
)
def test_a_suspension_costs_time_unless_it_stops_the_clock(
    stop_clock, between, back_at, deadline, had
):
    shut = order("suspend", 100, "a", stop_clock=stop_clock), *between
    assert [after(*shut).phase(back_at, home) is Phase.SUSPENDED for home in "ab"] == [True, False]
    orders = *shut, order("seat resume", back_at, "a")
    assert (after(*orders).current.deadline("a"), timeline(*orders).had) == (deadline, had)


def test_a_suspension_keeps_no_round_from_ending_and_earns_no_extra_time():
    assert not after(order("suspend", 100, "a", stop_clock=True)).is_running(1250)
    outage = order("down", 110, "a"), order("up", 290, "a")
    own = timeline(order("suspend", 100, "a"), *outage, order("seat resume", 300, "a"))
    assert (own.owed, own.shut) == (0, [(100, 300)])


def test_a_disqualification_outlasts_resets_and_rounds_until_it_is_undone():
    orders = [order("disqualify", 9, "a", reason="a phone"), order("reset", 2000)]
    orders.append(start_order(Round("two", 1000), 3000, lead=0))
    clock = after(*orders)
    assert (clock.phase(3001, "a"), clock.disqualified) == (Phase.DISQUALIFIED, {"a": "a phone"})
    assert clock.obey(order("reinstate", 3002, "a")).phase(3002, "a") is Phase.RUNNING


@pytest.mark.parametrize(
    ("orders", "words"),
    [
        ([order("seat resume", 1, "a")], "a is not suspended"),
        ([order("disqualify", 1, "a"), order("seat resume", 2, "a")], "but disqualified"),
        ([order("disqualify", 1, "a"), order("suspend", 2, "a")], "already disqualified"),
        ([order("suspend", 1, "a"), order("reinstate", 2, "a")], "but suspended"),
        ([order("suspend", 1001, "a", stop_clock=True)], "is not running"),
        ([order("shorten", 1, seconds=60)], "everyone has 0m"),
        ([order("shorten", 1, "q", seconds=60)], "only an extension"),
        ([order("extend", 1, seconds=90), order("shorten", 2, "a", seconds=60)], "a has 0m"),
        ([order("extend", 1, seconds=3000), order("shorten", 1400, seconds=2700)], "43m20s left"),
        ([order("review", 1, seconds=60, round="day")], "still running"),
        ([order("review", 2000, seconds=60, round="night")], "these have: day"),
    ],
)
def test_refused(orders, words):
    after(*orders[:-1])
    with pytest.raises(Refused, match=words):
        after(*orders)


@pytest.mark.parametrize(
    ("home", "deadlines"), [(None, [1300, 1300, 1550]), ("a", [1300, 1000, 1250])]
)
def test_a_mistyped_extension_is_taken_back(home, deadlines):
    orders = order("extend", 1, home, seconds=3000), order("shorten", 900, home, seconds=2700)
    assert [after(*orders).current.deadline(each) for each in "abq"] == deadlines
    assert timeline(*orders).extra == 300


KINDS = "extend", "shorten", "suspend", "seat resume", "pause", "resume", "disqualify", "reinstate"
STEP = st.tuples(
    st.integers(0, 400), st.sampled_from(KINDS), st.sampled_from([None, "a"]), st.integers(1, 500)
)


@settings(max_examples=400)
@given(st.lists(STEP, max_size=12))
def test_no_order_ends_someones_time_at_once_and_the_report_agrees_with_the_clock(steps):
    clock, now, orders, could_work = after(), 0, [], 0
    for wait, kind, home, seconds in steps:
        could_work += sum(clock.phase(now + n, "a") is Phase.RUNNING for n in range(wait))
        now += wait
        home = home if kind in KINDS[:2] else None if kind in ("pause", "resume") else "a"
        given = order(kind, now, home, seconds=seconds, stop_clock=seconds % 2 == 0)
        with suppress(Refused):
            before, clock = clock, clock.obey(given)
            orders.append(given)
            for each in "ab":
                assert before.current.deadline(each) <= now or now < clock.current.deadline(each)
                assert clock.current.own.get(each, clock.current.nominal) >= clock.current.nominal
    own = timeline(*orders)

    def so_far(spans):
        return length((start, min(end, now)) for start, end in spans if start < now)

    assert so_far(own.working) - so_far(own.shut) == could_work


def test_a_reissue_and_a_move_lapse_at_a_reset_but_the_first_releases_reissue_does_not():
    orders = order("reissue", 1, "a", until_reset=True), order("reissue", 2, "b")
    orders += (order("move", 3, "a", desk="spare"),)
    assert (after(*orders).issue("a", True), after(*orders).moves("a")) == ((0, 1), 1)
    reset = after(*orders, order("reset", 2000))
    assert (reset.issue("a", True), reset.issue("b", True), reset.moves("a")) == ((1, 0), (1, 1), 0)


def test_an_appeal_shows_an_earlier_round_until_its_time_or_the_next_start():
    orders = order("reset", 2000), order("review", 2100, seconds=100, round="day")
    clock = after(*orders)
    assert [clock.phase(at, "a") for at in (2150, 2200)] == [Phase.REVIEW, Phase.WAITING]
    assert clock.obey(start_order(Round("two", 9), 2110)).under_appeal(2190) is None


def test_browsers_count_only_side_by_side_whichever_gates_they_ask():
    here, there, steward = Browsers(), Browsers(), Browsers()
    for at in range(20):
        here.note("shared", "one", "192.0.2.1", at)
        there.note("shared", "two", "192.0.2.2", at)
        here.note("moved", "old" if at < 10 else "new", "192.0.2.3", at)
    for gate in (here, there, here):
        steward.merge(gate.stays)
    assert steward.at_once("shared", 20) == ["192.0.2.1", "192.0.2.2"]
    assert steward.at_once("moved", 20) == steward.at_once("shared", 200) == []
