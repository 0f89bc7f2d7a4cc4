"""Which hand-in counts under each rule, and the rules that a journal has on record."""

from dataclasses import asdict

import pytest

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.contestants_view import best_live
from olympiad.marshal.grading.model.standings import rounds_with_other_rules, table_of
from olympiad.marshal.results.model.rulebook import Category, Rulebook
from tests.marshal.grading.test_standings import DAY, SCALE, Journal
from tests.marshal.results.tables import GUEST, column

LIVE_AND_FINAL = (0.9, 0.5), (0.8, 0.6), (0.1, 0.7), (0.2, 0.3), (None, None)


@pytest.mark.parametrize(
    ("settings", "chosen", "finalists", "counts"),
    [
        ({}, [], [1], 1),
        ({}, [4], [4], 4),
        ({"counts": "last"}, [2], [5], 5),
        ({"counts": "best"}, [2], [1, 2, 3, 4], 3),
        ({"counts": "best", "better": "lower"}, [], [1, 2, 3, 4], 4),
        ({"choose": 2}, [], [1, 2], 2),
        ({"choose": 2}, [4], [1, 4], 1),
        ({"choose": 2}, [3, 4], [3, 4], 3),
        ({"choose": 2}, [4, 5], [4, 5], 4),
        ({}, [3, 4], [3], 3),
    ],
)
def test_what_counts(settings, chosen, finalists, counts):
    journal, about = Journal("a", one=settings), {"home": "a", "task": "one"}
    ids = [journal.hand_in("a", final, live) for live, final in LIVE_AND_FINAL]
    journal.add("choice", **about, number="some", numbers=chosen)
    summary = journal.book.summary(journal.book.rounds["day"].tasks["one"], "a")
    assert sorted(each.receipt.number for each in summary.finalists) == finalists
    assert journal.mark("a").hand_in.receipt.number == counts
    journal.add("count", **about, hand_in=ids[3])
    assert journal.mark("a").raw == 0.3


@pytest.mark.parametrize(
    ("settings", "chosen", "is_settled"),
    [
        ({"counts": "last"}, [], True),
        ({"counts": "best"}, [], False),
        ({"choose": 2}, [2], False),
        ({"choose": 2}, [1, 2], False),
        ({"choose": 2}, [2, 3], True),
    ],
)
def test_a_mark_waits_for_just_those_hand_ins_that_could_count(settings, chosen, is_settled):
    journal = Journal("a", one=SCALE | settings)
    for score, verdict in ((None, "waiting"), (0.5, None), (0.25, None)):
        journal.hand_in("a", score, verdict=verdict)
    journal.add("choice", home="a", task="one", number="some", numbers=chosen)
    assert journal.mark("a").is_settled == is_settled


@pytest.mark.parametrize(("relative", "counts"), [(True, 1), (False, 2)])
def test_a_score_past_the_target_is_better_only_where_the_target_rises(relative, counts):
    parts = [{"name": "easy", "points": 100}]
    journal = Journal("a", one={"baseline": 0, "target": 0.5, "relative": relative, "parts": parts})
    for raw in (0.9, 0.6):
        id = journal.hand_in("a", verdict="waiting")
        scores = {"live_parts": {"easy": raw}, "final_parts": {"easy": raw}, "verdict": "scored"}
        journal.add("score", home="a", task="one", hand_in=id, of=id, digest="", **scores)
    assert journal.mark("a").hand_in.receipt.number == counts


@pytest.mark.parametrize(("better", "best"), [("higher", "0.6"), ("lower", "0.4")])
def test_the_best_live_score_is_that_of_someone_who_may_have_a_rank(better, best):
    journal = Journal("a", "b", "cheat", "guest", "idle", one={"better": better})
    rules = journal.book.rounds["day"].tasks["one"]
    assert best_live(journal.book, rules, ()) is None
    journal.add("rulebook", rulebook=asdict(Rulebook(categories={"guest": GUEST})))
    for home, lives in {"a": [0.6, 0.5], "b": [0.4], "cheat": [0, 1], "guest": [0, 1]}.items():
        for live in lives:
            journal.hand_in(home, 7, live)
    assert best_live(journal.book, rules, ["cheat"]) == best


def test_a_round_of_an_earlier_release_keeps_the_points_that_were_posted():
    (journal := Journal("a", one=SCALE)).hand_in("a", 1 / 32)
    assert journal.table() == [(1, "a", 3.12)]
    assert rounds_with_other_rules(journal.book, ["day"], Rulebook()) == []
    assert rounds_with_other_rules(journal.book, ["day"], Rulebook(decimals=3)) == ["day"]
    journal.add("rulebook", rulebook=asdict(Rulebook()))
    assert journal.table() == [(1, "a", 3.13)]


def test_a_total_has_the_last_rounds_rules_and_whoever_left_keeps_their_division():
    journal, later = Journal("a", "left", one=SCALE), StartedRound("later", 200, 300)
    years = {"a": Category("9"), "left": Category("9")}
    journal.add("rulebook", rulebook=asdict(Rulebook(divisions="year", categories=years)))
    journal.add("entrants", round="later", seats={"a": "a"}, practice=False)
    now = Rulebook(decimals=4, divisions="year", categories={"a": Category("10")})
    journal.add("rulebook", round="later", rulebook=asdict(now))
    first, total = (table_of(journal.book, rounds) for rounds in ([DAY], [DAY, later]))
    assert (first.rulebook.decimals, column(first, "division")) == (2, {"a": "9", "left": "9"})
    assert (total.rulebook.decimals, column(total, "division")) == (4, {"a": "10", "left": "9"})
    assert rounds_with_other_rules(journal.book, ["day", "later"], now) == []
    assert rounds_with_other_rules(journal.book, ["day"], now) == ["day"]
