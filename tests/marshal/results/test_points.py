"""Worked examples of points, each worked out on paper first."""

import pytest

from olympiad.marshal.results.model import wording
from olympiad.marshal.tasks.model.task_rules import Part
from tests.marshal.results.tables import GUEST, column, table, task

IOAI = task(baseline=60, target=85.5, relative=True)
"""The committee scored 95, and the target is 0.9 times that."""
PARTS = Part("easy", 40), Part("loss", 60, "lower", 2, 1), Part("recall", 0)


@pytest.mark.parametrize(
    ("scores", "points"),
    [
        ({"a": 90, "b": 85, "c": 60, "d": 3, "e": None}, [100, 83.33, 0, 0, 0]),
        ({"a": 85, "b": 72.75}, [98.04, 50]),
        ({"a": 91.9, "b": 85.5, "c": 82.8}, [100, 79.94, 71.47]),
    ],
)
def test_the_top_is_the_greater_of_the_target_and_the_best_score(scores, points):
    assert [*column(table(IOAI, scores), "total").values()] == points


def test_the_top_falls_to_the_best_score_where_lower_is_better():
    loss = task(better="lower", baseline=10, target=4, relative=True, points=150)
    assert column(table(loss, {"a": 2, "b": 4}), "total") == {"a": 150, "b": 112.5}


def test_the_disqualified_and_the_unofficial_never_set_the_top_and_get_no_more_than_all():
    scores = {"cheat": 100, "guest": 99, "a": 90, "b": 85}
    made = table(IOAI, scores, ["cheat"], categories={"guest": GUEST})
    assert column(made, "total") == {"cheat": 100, "guest": 100, "a": 100, "b": 83.33}


def test_each_part_rises_by_itself_and_the_parts_share_the_tasks_points():
    rules = task(target=0.5, parts=PARTS, relative=True, points=150)
    scores = {"a": {"easy": 0.8, "loss": 1.5}, "b": {"easy": 0.2, "loss": 0.5}, "c": {}, "d": 149}
    made = table(rules, scores)
    assert {row.home: [part.points for part in row.marks[0].parts] for row in made.rows} == {
        "a": [60, 30, 0],
        "b": [15, 90, 0],
        "c": [0, 0, 0],
        "d": [0, 0, 0],
    }
    assert [(row.marks[0].raw, row.total) for row in made.rows] == [
        (149, 149),
        (105, 105),
        (90, 90),
        (None, 0),
    ]


@pytest.mark.parametrize(
    ("settings", "raw", "decimals", "printed"),
    [
        ({"target": 1}, 0.03125, 2, "3.13"),  # Python's own `round` goes to the even digit.
        ({"target": 1}, 0.01005, 2, "1.01"),  # In binary, this is just under a half.
        ({"baseline": 0.1, "target": 0.9}, 0.3, 0, "25"),
        ({"baseline": 0.1, "target": 0.3, "points": 1}, 0.2, 0, "1"),
        ({"target": 3}, 1, 4, "33.3333"),
        ({}, 1.00499, 2, "1.00"),  # Rounding twice would give 1.01.
        ({"baseline": -1e308, "target": 1e308}, 0, 2, "50.00"),
    ],
)
def test_points_are_rounded_once_and_a_half_goes_up(settings, raw, decimals, printed):
    made = table(task(**settings), {"a": raw}, decimals=decimals)
    assert made.printed(made.rows[0].total) == printed


def test_a_contestant_can_check_their_points_from_the_sentences():
    parts = task("two", target=0.5, parts=PARTS[:2])
    scores = {"a": [90, {"easy": 0.5}], "b": [85, {"easy": 0, "loss": 1.25}]}
    made = table([IOAI, parts], scores)
    row = made.rows[1]
    assert wording.task_rules_used(made, IOAI) == [
        "one: 0 points at a raw score of 60, and 100 at 90, the best contestant's score."
    ]
    assert [
        *wording.how_points_were_reached(made, IOAI, row.marks[0]),
        *wording.how_points_were_reached(made, parts, row.marks[1]),
        *wording.how_rank_was_reached(made, row),
    ] == [
        "The raw score 85 gives 100 \u00d7 (85 \u2212 60) / (90 \u2212 60) = 83.33 points, as the "
        "top is 90, the best contestant's score.",
        "easy: the raw score 0 is no better than the baseline of 0, so 0.00 points.",
        "loss: the raw score 1.25 gives 60 \u00d7 (2 \u2212 1.25) / (2 \u2212 1) = 45.00 points, "
        "as the top is the target of 1.",
        "Together, 0.00 + 45.00 = 45.00 points of 100.",
        "Total: 83.33 + 45.00 = 128.33.",
        "Rank 2 of 2.",
    ]
