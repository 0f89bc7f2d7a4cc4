"""The clock at the very moments when something changes, and the orders' rarer branches."""

from functools import reduce
from math import inf

import pytest

from olympiad.marshal.clock.model.clock import Clock, phase_of, start_order
from olympiad.marshal.clock.model.orders import ORDER_KINDS, THE_SCHEDULE, read_order
from olympiad.marshal.clock.model.seat_orders import Move
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS, Phase, Sanction
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import Allowance, Place, Round
from tests.marshal.clock.test_seat_orders import order

START = start_order(Round("day", 1000, review=500), 0, lead=10, allowances={"q": Allowance(0.1)})
"""It runs from 10 to 1010, and for q to 1110."""
TWO = start_order(Round("two", 100, review=50), 2000, lead=0)


def after(*orders):
    return reduce(Clock.obey, (START, *orders), Clock(()))


@pytest.mark.parametrize(
    ("orders", "deadlines"),
    [
        ([order("pause", 5), order("resume", 8)], [1010, 1110]),
        ([order("pause", 5), order("resume", 20)], [1020, 1120]),
        (
            [order("blackout", 500, since=5, seconds=495, paused=5), order("resume", 510)],
            [1510, 1610],
        ),
        ([order("pause", 1010)], [1010, inf]),
        ([order("pause", 1050), order("resume", 1500)], [1010, 1560]),
        ([order("end", 1)], [10, 10]),
        ([order("pause", 100), order("end", 5000)], [5000, 5000]),
        ([order("pause", 1050), order("end", 5000)], [1010, 5000]),
        ([order("extend", 20, seconds=500), order("shorten", 1007, seconds=500)], [1010, 1110]),
        (
            [
                order("extend", 20, "q", seconds=50),
                order("extend", 1100, seconds=500),
                order("shorten", 1101, "q", seconds=50),
            ],
            [1600, 1610],
        ),
        (
            [
                order("extend", 20, "q", seconds=50),
                order("extend", 1200, seconds=500),
                order("shorten", 1201, "q", seconds=50),
            ],
            [1700, 1700],
        ),
    ],
)
def test_where_the_deadlines_end_up(orders, deadlines):
    assert [after(*orders).current.deadline(home) for home in "aq"] == deadlines


def test_before_its_start_a_round_has_all_its_time_left():
    assert after().current.left(5) == 1000
    assert after(order("pause", 5)).current.paused == 10


def test_extensions_are_counted_for_each_and_go_to_the_stopped_clocks_that_they_are_for():
    given = order("extend", 20, seconds=60), order("extend", 21, "a", seconds=30)
    ill = order("suspend", 11, "a", stop_clock=True), order("suspend", 11, "b", stop_clock=True)
    run = after(*ill, *given, order("shorten", 22, seconds=10)).current
    assert (run.given, run.stopped) == ({"": 50, "a": 30}, {"a": 1079, "b": 1049})


ILL = order("suspend", 100, "a", stop_clock=True)


@pytest.mark.parametrize(
    ("orders", "words"),
    [
        ([order("pause", 20), order("pause", 30)], "already paused"),
        ([order("resume", 2000)], "no round is running"),
        ([order("reset", 2000), order("extend", 2001, seconds=1)], "no round is running"),
        ([order("reset", 2000), order("reset", 2001)], "no round has run in these homes"),
        ([order("reset", 5)], "still running"),
        ([ILL, order("reset", 200)], "still running"),
        ([ILL, TWO | {"at": 200}], "still running"),
        ([{**TWO, "start": None}], "has no times"),
        ([{**TWO, "seconds": None}], "has no times"),
        ([order("disqualify", 1, "a"), order("disqualify", 2, "a")], "already disqualified"),
        ([order("shorten", 20, seconds=1)], "everyone has 0m$"),
        ([order("extend", 20, seconds=500), order("shorten", 1008, seconds=500)], "8m22s left"),
        ([order("extend", 20, seconds=5), order("shorten", 1050, seconds=5)], "has 0m left"),
    ],
)
def test_refused(orders, words):
    after(*orders[:-1])
    with pytest.raises(Refused, match=words):
        after(*orders)


@pytest.mark.parametrize("recorded", [TWO | {"at": 20}, order("reset", 20)])
def test_not_even_a_recorded_start_or_reset_takes_effect_in_mid_round(recorded):
    with pytest.raises(Refused, match="still running"):
        after().after(recorded)


def test_a_hold_outlasts_the_pause_of_another_round():
    clock = Clock((Round("two", 100, start=5000),)).obey(order("pause", 0)).obey(START)
    clock = clock.obey(order("pause", 20)).obey(order("resume", 30))
    assert (clock.held, clock.current.deadline()) == (True, 1020)


def test_a_scheduled_start_has_no_time_while_the_round_before_is_paused():
    clock = Clock.of((Round("two", 100, start=50),), [START])
    assert (clock.next_start, clock.obey(order("pause", 20)).next_start) == (1110, None)


def test_ending_or_starting_a_round_takes_down_the_word_of_a_blackout():
    paused = order("blackout", 500, since=100, seconds=400, paused=100)
    held = order("blackout", 1900, since=1500, seconds=400, holds=True)
    assert after(paused, order("end", 600)).blackout is after(held, TWO).blackout is None


@pytest.mark.parametrize(
    ("orders", "practice", "uncollected"),
    [
        ([], (), ["day"]),
        ([], ("day",), []),
        ([order("collected", 1110, round="day")], (), []),
        ([order("collected", 1200, round="day"), order("extend", 1300, seconds=1)], (), ["day"]),
        ([TWO, order("collected", 3000, round="two")], (), ["day"]),
        ([order("reset", 1200), order("collected", 1300, round="day")], (), []),
    ],
)
def test_a_round_counts_as_collected_only_after_its_last_deadline(orders, practice, uncollected):
    clock = after(*orders)
    assert clock.uncollected(practice) == uncollected
    assert clock.collected == max([0, *(o["at"] for o in orders if o["kind"] == "collected")])


def test_a_recorded_collection_clears_the_stopped_clocks_of_an_earlier_round():
    clock = Clock.of((), [START, ILL, TWO, order("collected", 2010, round="day")])
    assert clock.started_rounds[0].stopped == {}


@pytest.mark.parametrize("round", [None, "two"])
def test_a_review_of_the_homes_lasts_as_long_as_it_says_and_ends_an_appeal(round):
    appeal = order("review", 2200, seconds=900, round="day")
    clock = after(TWO, appeal, order("review", 2300, seconds=100, round=round))
    assert [clock.phase(at) for at in (2399, 2400)] == [Phase.REVIEW, Phase.OVER]
    assert clock.under_appeal(2301) is None


@pytest.mark.parametrize(("at", "review"), [(2110, 10), (2300, 50)])
def test_an_appeal_ends_the_review_of_the_latest_round(at, review):
    assert after(TWO, order("review", at, seconds=5, round="day")).current.review == review


def test_an_appeal_gives_way_to_a_seat_that_is_given_more_time():
    appeal = order("review", 2200, seconds=900, round="day")
    clock = after(TWO, appeal, order("extend", 2300, "a", seconds=60))
    assert [clock.under_appeal(at) for at in (2359, 2360)] == [None, "day"]


def test_rounds_do_not_apply_to_a_seat_that_is_not_timed():
    phases = [phase_of(Place("a", timed, 1), after(), 5) for timed in (True, False)]
    assert phases == [Phase.WAITING, Phase.OPEN]


@pytest.mark.parametrize(
    ("given", "cut"),
    [
        (START, "ab"),
        (START | {"by": THE_SCHEDULE}, ""),
        (order("reset", 0), "ab"),
        (order("reset", 0, by=THE_SCHEDULE), ""),
        (order("suspend", 0, "a"), "a"),
        (order("reissue", 0, "j"), "j"),
        (order("seat resume", 0, "a"), ""),
    ],
)
def test_whose_connections_an_order_cuts(given, cut):
    cuts = read_order(given).cuts_connections
    assert "".join(home for home in "abj" if cuts(home, home != "j")) == cut


@pytest.mark.parametrize(
    ("trait", "kinds"),
    [
        ("opens_seats", {"start", "extend", "seat resume", "reinstate"}),
        ("reads_homes", {"start", "extend", "seat resume", "reinstate", "review"}),
        ("looks_back", {"extend", "shorten", "end", "review", "seat resume", "reinstate"}),
        ("spans_rounds", {"disqualify", "reinstate"}),
    ],
)
def test_which_orders_wait_for_seats_or_a_reset_and_which_round_they_belong_to(trait, kinds):
    assert {name for name, kind in ORDER_KINDS.items() if getattr(kind, trait)} == kinds


def test_only_passwords_sessions_and_slices_can_be_ordered_for_the_staffs_seats():
    assert {n for n, kind in ORDER_KINDS.items() if not kind.for_contestants} == {
        "reissue",
        "shelter",
        "unshelter",
        "log out",
    }


def test_the_first_releases_start_has_no_review_and_ends_a_hold():
    start = order("start", 1, round="day", start=1, seconds=10)
    clock = Clock.of((), [order("pause", 0), start])
    assert (clock.held, clock.phase(11)) == (False, Phase.OVER)


def test_sanctions_keep_their_seat_and_reason_and_log_outs_outlast_a_reset():
    shut = order("suspend", 20, "a", reason="ill"), order("disqualify", 30, "b", reason="a phone")
    outs = order("log out", 40, "a"), order("log out", 41, "a", session="s")
    clock = after(*shut, *outs, order("reset", 2000))
    assert clock.sanctions == {
        "a": Sanction(Phase.SUSPENDED, 20, "ill", "a"),
        "b": Sanction(Phase.DISQUALIFIED, 30, "a phone", "b"),
    }
    assert clock.logouts == {"a": ("", "s")}


def test_a_disqualification_puts_off_no_scheduled_start():
    clock = Clock.of((Round("two", 100, start=2000),), [START])
    assert clock.obey(order("disqualify", 2001 - LEAD_SECONDS, "a")).next_start == 2000


@pytest.mark.parametrize(("typed", "ip"), [(None, None), (" ANY ", ""), ("192.0.2.7", "192.0.2.7")])
def test_a_move_takes_an_address_or_any_or_none(typed, ip):
    move = Move.to("seat-01", "d" * 60, typed)
    clock = after(move.stored() | {"at": 20, "home": "a"})
    assert (move.ip, clock.ip_of(Place("a", True, 1, "192.0.2.1"))) == (ip, ip or "")


@pytest.mark.parametrize(("desk", "ip"), [(" ", ""), ("d" * 61, ""), ("\x1b", ""), ("d", "1.2.3")])
def test_a_move_is_refused_without_a_plain_desk_and_address(desk, ip):
    with pytest.raises(Refused, match="not an IPv4 address" if ip else "say which location"):
        Move.to("seat-01", desk, ip)


@pytest.mark.parametrize("start", [None, 50])
def test_a_start_stores_no_empty_allowances_and_keeps_a_hold_only_if_it_is_unscheduled(start):
    stored = start_order(Round("day", 10, start), 0, allowances={"a": Allowance()})
    assert ("allowances" in stored, stored["keeps_hold"]) == (False, start is None)
