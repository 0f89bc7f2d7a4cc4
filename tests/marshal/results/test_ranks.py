"""Worked examples of ranks, tie-breaks, divisions and medals."""

from collections import Counter

import pytest

from olympiad.marshal.results.model import wording
from olympiad.marshal.results.model.rulebook import Category, Medal, Rulebook
from tests.marshal.results.tables import GUEST, MEDALS, column, table, task


def medals(scores, rules=MEDALS):
    made = table(task(target=1000), {f"s{n}": it for n, it in enumerate(scores)}, medals=rules)
    return made, Counter(filter(None, column(made, "medal").values()))


@pytest.mark.parametrize(
    ("people", "gold", "silver", "bronze"),
    [(1, 1, 0, 0), (12, 1, 2, 3), (13, 2, 2, 3), (462, 39, 77, 115)],
)
def test_a_cut_off_takes_in_at_least_its_share(people, gold, silver, bronze):
    assert medals(range(people))[1] == Counter(gold=gold, silver=silver, bronze=bronze)
    assert [*Rulebook(medals=MEDALS).medals_in_prospect(map(str, range(people)))] == [
        f"gold {gold}, silver {silver}, bronze {bronze}, among {people}"
    ]


@pytest.mark.parametrize("share", ["7/100", "0.07", "7%"])
def test_a_share_is_exact(share):
    """In binary, 0.07 times 100 is a little over 7."""
    assert medals(range(100), [Medal("qualified", share=share)])[1] == {"qualified": 7}


def test_all_who_tie_at_a_cut_off_get_the_better_medal_and_the_next_cut_off_stays():
    made, given = medals([900, 900, 900, 800, 700, 600, 600, 500, 400, 300, 200, 100])
    assert given == {"gold": 3, "bronze": 4}
    assert wording.cut_offs(made) == [
        "gold: 3 people, down to a total of 90.00. The cut-off is at place 1 of 12, and a tie "
        "there takes in 2 more.",
        "silver: nobody, since everyone within its cut-off has a better award.",
        "bronze: 4 people, down to a total of 60.00. The cut-off is at place 6 of 12, and a tie "
        "there takes in 1 more.",
    ]


def test_those_with_no_rank_take_no_medal_and_do_not_widen_a_share():
    scores = {"guest": 95, "cheat": 99, "a": 90, "b": 80, "other guest": 80}
    categories = {"guest": GUEST, "other guest": GUEST}
    half = [Medal("qualified", share="1/2")]
    made = table(task(), scores, ["cheat"], categories=categories, medals=half)
    assert [(row.home, row.rank, row.medal, row.unranked) for row in made.rows] == [
        ("guest", None, None, "unofficial"),
        ("a", 1, "qualified", None),
        ("b", 2, None, None),
        ("other guest", None, None, "unofficial"),
        ("cheat", None, None, "disqualified"),
    ]


def test_divisions_have_their_own_ranks_and_medals_but_one_top():
    years = {"a": "10", "b": "9", "c": "10", "d": "9"}
    made = table(
        task(target=50, relative=True),
        {"a": 80, "b": 40, "c": 60, "d": 20},
        divisions="year",
        categories={home: Category(year) for home, year in years.items()},
        medals=[Medal("gold", 1)],
    )
    assert [(row.division, row.rank, row.total, row.medal) for row in made.rows] == [
        ("9", 1, 50, "gold"),
        ("9", 2, 25, None),
        ("10", 1, 100, "gold"),
        ("10", 2, 75, None),
    ]
    assert wording.cut_offs(made)[0].startswith("gold in year 9: 1 person, down to a total of 50")


def test_tie_breaks_apply_in_order_and_only_those_in_the_table_are_named():
    tasks = [task("spirals"), task("maze"), task("loss", "day-2")]
    scores = {"a": [30, 10, 20], "b": [10, 30, 20], "c": [0, 0, 60], "d": [10, 30, 20]}
    rules = {"tie_break": ["day-3", "day-2", "day-1/spirals"], "medals": [Medal("qualified", 2)]}
    made = table(tasks, scores | {"e": [61, 0, 0]}, decimals=1, **rules)
    assert [*column(made, "rank").items()] == [("e", 1), ("c", 2), ("a", 3), ("b", 4), ("d", 4)]
    assert wording.rules_used(made) == (
        "The points of each task or part are rounded once, to 1 decimal place, with halves going "
        "up, and a total is their sum. A tie is broken by the points in day-2, then in "
        "day-1/spirals; those still level share a rank. Of those ranked, qualified reaches at "
        "least the top 2; all who tie at a cut-off get the better award."
    )
    assert wording.how_rank_was_reached(made, made.rows[3])[1:] == [
        "Rank 4 of 5, shared with 1 other.",
        "A tie on the total was broken by these points: 20.0 in day-2 and 10.0 in day-1/spirals.",
    ]


def test_a_cut_off_among_raw_scores_is_the_raw_score_that_the_table_shows():
    loss = task(baseline=None, target=None, better="lower")
    made = table(loss, {"a": 0.25, "b": 0.5}, medals=[Medal("gold", 1)])
    assert wording.cut_offs(made)[0].startswith("gold: 1 person, down to a raw score of 0.25.")


@pytest.mark.parametrize(
    ("now", "is_official"),
    [
        ((), {"pupil": True, "guest": True}),
        (("Guests", "Alumni"), {"pupil": True, "guest": False}),
        (("guests",), {"pupil": True}),
        (("guests", "alumni", "hosts"), {"guest": False}),
        (("hosts",), {}),
    ],
)
def test_someone_who_has_left_keeps_a_category_only_if_new_groups_cannot_change_it(
    now, is_official
):
    left = {"pupil": Category("9"), "guest": Category("9", is_official=False)}
    earlier = Rulebook(divisions="year", unofficial=("guests", "alumni"), categories=left)
    later = Rulebook(divisions="year", unofficial=now).following(earlier)
    assert {home: it.is_official for home, it in later.categories.items()} == is_official
