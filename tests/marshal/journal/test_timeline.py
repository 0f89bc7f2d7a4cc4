from math import inf

import pytest

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.timeline import POD_REMOVED, Timeline, timelines


def test_time_is_lost_only_while_the_clock_runs_and_is_counted_once():
    def about(who, *changes):
        return [{"kind": kind, "at": at, **who} for kind, at in changes]

    journal = [
        {"kind": "journal", "at": 0},
        start_order(Round("day", 100), 100, lead=0),
        *about({}, ("pause", 130), ("resume", 140)),
        *about({"home": "a"}, ("down", 90), ("up", 105), ("down", 125), ("up", 145), ("down", 200)),
        *about({"seat": "gate"}, ("down", 142), ("up", 150)),
    ]
    assert Timeline(journal, "day", 999, "a").lost == [
        (100, 105),
        (125, 130),
        (140, 150),
        (200, 210),
    ]
    assert Timeline(journal, "day", 999, "b").lost == [(142, 150)]


def entry(kind, at, home=None, **more):
    return {"kind": kind, "at": at, **({"home": home} if home else {}), **more}


def timeline(*entries, round="one", home="a"):
    journal = [entry("journal", 0), start_order(Round("one", 600), 1000, lead=0), *entries]
    return Timeline(journal, round, 9999).of(home)


@pytest.mark.parametrize(
    ("orders", "extra", "had", "deadline"),
    [
        ([], 0, 600, 1600),
        ([entry("extend", 1100, seconds=90)], 90, 690, 1690),
        ([entry("extend", 1100, "b", seconds=90)], 0, 600, 1600),
        (
            [entry("extend", 1100, seconds=90), entry("extend", 1200, "a", seconds=10)],
            100,
            700,
            1700,
        ),
        ([entry("extend", 1100, "a", seconds=300), entry("end", 1297)], 0, 300, 1300),
        ([entry("extend", 1100, "a", seconds=300), entry("end", 1637)], 40, 640, 1640),
        ([entry("end", 1297), entry("extend", 2000, "a", seconds=25)], 25, 325, 2025),
        ([entry("extend", 2000, "a", seconds=60), entry("end", 2007)], 10, 610, 2010),
        ([entry("pause", 1100), entry("resume", 1400)], 0, 600, 1900),
    ],
)
def test_extra_time_is_what_was_really_on_the_clock(orders, extra, had, deadline):
    found = timeline(*orders)
    assert (found.extra, found.had, found.deadline) == (extra, had, deadline)


@pytest.mark.parametrize(
    ("orders", "owed"),
    [
        ([], 120),
        ([entry("extend", 1300, seconds=60)], 120),
        ([entry("pause", 1300), entry("extend", 1310, "a", seconds=120)], 0),
        ([entry("end", 1300), entry("extend", 1400, "a", seconds=120), entry("pause", 1410)], 0),
        ([entry("extend", 1300, "a", seconds=120), entry("end", 1400)], 120),
    ],
)
def test_what_is_owed_counts_the_seats_own_extra_time_that_stands(orders, owed):
    assert timeline(entry("down", 1100, "a"), entry("up", 1200, "a"), *orders).owed == owed


@pytest.mark.parametrize("between", [[], [entry("reset", 1900)]])
def test_rounds_do_not_mix(between):
    story = [
        entry("extend", 1100, "a", seconds=60),
        entry("seat restart", 1200, "a"),
        entry("restore", 1800, "a"),
        *between,
        entry("login", 1950, "a"),
        start_order(Round("two", 600), 2000, lead=0),
        entry("collected", 2050, round="one"),
        entry("seat restart", 2100, "a"),
        entry("down", 2100, "a", why="its pod was removed"),
        entry("up", 2130, "a"),
        entry("extend", 2200, "c", seconds=20),
    ]
    one, two = (timeline(*story, round=name) for name in ("one", "two"))
    assert [(each.extra, each.restarts, each.owed) for each in (one, two)] == [
        (60, 1, 0),
        (0, 1, 60),
    ]
    assert [each.of("c").extra for each in (one, two)] == [0, 20]
    assert [[e["at"] for e in each.entries if e["kind"] != "reset"] for each in (one, two)] == [
        [1000, 1100, 1200, 1800, 2050],
        [1950, 2000, 2100, 2100, 2130],
    ]


MARKED = entry("down", 1100, "a", id="down-old-1100.000")


@pytest.mark.parametrize(
    ("story", "restarts"),
    [
        ([MARKED, entry("up", 1120, "a", pod="new")], 1),
        ([MARKED, entry("up", 1120, "a")], 1),
        ([MARKED, entry("up", 1120, "a", pod="old")], 0),
        ([MARKED, entry("restart", 1110, "a"), entry("up", 1120, "a", pod="old")], 1),
        ([entry("down", 1100, "a", why="its pod was removed")], 1),
        ([entry("down", 1100, "a", why="its worker w does not answer")], 0),
        ([entry("down", 1100, seat="gate", why="its pod was removed")], 0),
        ([entry("seat restart", 900, "a"), entry("seat reset", 1700, "a")], 0),
    ],
)
def test_a_seat_that_was_moved_has_restarted_and_one_that_was_only_cut_off_has_not(story, restarts):
    assert timeline(*story).restarts == restarts


def test_the_time_since_the_second_copy_is_lost_to_all():
    assert timeline(entry("backup restore", 1400, since=1250)).lost == [(1250, 1400)]


def test_orders_whose_round_damage_took_are_passed_over():
    journal = [entry("pause", 10), start_order(Round("two", 60), 100, lead=0)]
    assert [Timeline(journal, name, 999, "a").had for name in ("one", "two")] == [0, 60]


def test_time_had_is_less_the_time_lost_and_begins_at_the_start_and_not_at_its_order():
    journal = [
        start_order(Round("one", 600), 0, lead=3),
        entry("down", 0, "a"),
        entry("up", 9, "a"),
    ]
    own = Timeline(journal, "one", 999, "a")
    assert (own.lost, own.had) == ([(3, 9)], 594)


def test_a_hall_with_no_rounds_has_no_deadline_and_counts_every_restart():
    own = Timeline([entry("journal", 10), entry("restart", 50, "a")], None, 100, "a")
    assert (own.deadline, own.allowance, own.extra, own.restarts, own.had) == (inf, 0, 0, 1, 90)


@pytest.mark.parametrize(
    ("orders", "extra", "had"),
    [
        ([entry("extend", 1100, "a", seconds=90), entry("pause", 1200)], 90, 200),
        (
            [entry("extend", 1100, seconds=90), entry("suspend", 1200, "a", stop_clock=True)],
            90,
            200,
        ),
        ([entry("end", 1297), entry("extend", 2000, seconds=90), entry("pause", 2010)], 90, 310),
        ([entry("pause", 1200)], 0, 200),
    ],
)
def test_extra_time_that_is_still_to_come_counts(orders, extra, had):
    assert (timeline(*orders).extra, timeline(*orders).had) == (extra, had)


def removed(at):
    return entry("down", at, "a", why="its pod was removed"), entry("up", at + 10, "a")


@pytest.mark.parametrize(
    ("story", "restarts"),
    [
        ([entry("restart", at, "a") for at in (999, 1000, 1600, 1601)], 2),
        ([entry("seat restart", 1070, "a"), *removed(1100)], 1),
        ([entry("seat restart", 1069, "a"), *removed(1100)], 2),
        ([*removed(1100), entry("restart", 1110, "a")], 1),
        ([entry("extend", 1700, "a", seconds=60), *removed(1700)], 0),
        ([entry("extend", 1700, "a", seconds=60), *removed(1702)], 1),
        ([entry("blackout", 1200, since=1100, seconds=100), entry("restart", 1100, "a")], 1),
        ([entry("blackout", 1200, since=1100, seconds=100), entry("restart", 1200, "a")], 1),
        ([entry("blackout", 1200, since=1100, seconds=100), entry("restart", 1300, "a")], 2),
    ],
)
def test_each_loss_of_kernels_in_the_round_counts_once(story, restarts):
    assert timeline(*story).restarts == restarts


def test_orders_that_are_not_yet_in_the_journal_count_and_none_counts_twice():
    start = start_order(Round("one", 600), 0, lead=0) | {"id": "start"}
    more = [entry("extend", 10, seconds=seconds, id=str(seconds)) for seconds in (60, 30)]
    spec = HallSpec("", "", 443, {"s": Place("a", True, 1)}, (), Keeping(1, 1, 1))
    assert timelines([start, more[0]], State(spec, (start, *more)), "one", 99)["s"].extra == 90


def test_a_blackout_belongs_to_the_round_in_which_it_began():
    assert timeline(entry("blackout", 1700, since=1500, seconds=200)).blackouts == [(1500, 1700)]


def test_the_hall_as_a_whole_is_not_restarted_by_a_gates_pod():
    assert timeline(entry("down", 1100, seat="gate", why=POD_REMOVED), home=None).restarts == 0
