"""The jury's commands: which round and person they apply to, and what they say."""

import io
import json

import pytest

from olympiad.marshal.grading.model.requests import ChooseHandIn
from tests.marshal.grading.conftest import ANNA, BORIS, SCALED, TASK
from tests.staff.push.conftest import write
from tests.staff.rounds.conftest import DAY, PRACTICE

WHY = "--reason", "an appeal"


@pytest.fixture
def graded(graded):
    graded.push({"task.yaml": SCALED})
    return graded


def test_the_jury_can_overrule_and_is_shown_the_points(graded):
    graded.graded(0.9, 0.25)
    graded.graded(0.5, 0.5, seat=BORIS)
    assert graded.table() == [(1, "Boris", 50, ""), (2, "Anna", 25, "")]
    assert "write 1.250 or 1250" in graded("overrule", 1, "one", "1,250", *WHY).err
    assert "no score for one" in graded("overrule", 1, "one", "withdrawn", *WHY).err
    assert graded("overrule", 1, "one", "0.5", *WHY).out == (
        f"practice/one, {ANNA} Anna: now raw 0.5, 50 points; was raw 0.25, 25 points.\n"
    )
    assert graded.table() == [(1, "Anna", 50, "one: overruled"), (1, "Boris", 50, "")]
    graded("overrule", 1, "one", "withdrawn", "--reason", "a mistake")
    assert graded.table()[1] == (2, "Anna", 25, "")
    assert "an appeal" in (graded.hall.folder / f"table.jury/entrants/{ANNA}.html").read_text()


@pytest.mark.parametrize("score", ["-0.5", "-5e-1", "1.5"])
def test_a_negative_score_or_one_near_the_scale_is_taken(graded, score):
    assert f"now raw {float(score):g}" in graded("overrule", 1, "one", score, *WHY).out


@pytest.mark.parametrize(("score", "worth"), [("8210", 100), ("82.1", 100), ("-8", 0)])
def test_a_score_far_outside_the_scale_is_asked_about(graded, score, worth, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    done = graded("overrule", 1, "one", score, *WHY)
    assert f"run from 0 to 1. It would be worth {worth} points" in done.err
    assert (done.status, graded.steward.journal("overrule")) == (2, [])
    assert graded("overrule", 1, "one", score, *WHY, "--yes").status == 0


def test_the_jury_can_count_another_hand_in_over_the_contestants_own_choice(graded):
    graded.graded(0.25)
    graded.graded(0.5)
    graded.ask(ChooseHandIn(seat=ANNA, task="one", number="1"))
    write(graded.home(ANNA), {"one/a.ipynb": "saved last"})
    assert "frozen only at its deadline" in graded("count", 1, "one", "frozen", *WHY).err
    graded.end()
    assert "it has 1, 2" in graded("count", 1, "one", 3, *WHY).err
    assert "give a reason" in graded("count", 1, "one", 2, "--reason", "").err
    assert "now raw 0.5, 50 points" in graded("count", 1, "one", 2, *WHY).out
    assert graded.table()[0] == (1, "Anna", 50, "one: jury's choice")

    graded("count", 1, "one", "frozen", *WHY)
    assert graded.table()[0][3] == "one: waiting, frozen home, jury's choice, provisional"
    graded.grade(score=0.75)
    assert graded.table()[0][2] == 75
    graded("count", 1, "one", "withdrawn", *WHY)
    assert graded.table()[0] == (1, "Anna", 25, "")
    assert "chosen no hand-in" in graded("count", 1, "one", "withdrawn", *WHY).err


def test_an_annulled_task_counts_for_nobody_until_it_is_put_back(graded):
    graded.push(TASK | {"task.yaml": SCALED}, "two")
    graded.graded(0.25)
    graded.graded(0.5, task="two")
    assert "not annulled" in graded("annul", "two", "--undo", *WHY).err
    assert graded("annul", "two", *WHY).out == "practice/two no longer counts.\n"
    assert "already annulled" in graded("annul", "two", *WHY).err
    assert graded.table()[0][2] == 25
    assert "practice/two was annulled" in (graded.hall.folder / "table/index.html").read_text()
    graded("annul", "two", "--undo", *WHY)
    assert graded.table()[0][2] == 75


def two_days(graded):
    """Both have a task `one`, and on the first Boris only saved his work."""
    graded.push(TASK | {"task.yaml": SCALED}, round="day")
    graded.graded(0.25)
    write(graded.home(BORIS), {"one/a.ipynb": "his"})
    graded.end()
    graded.start("day")
    for seat in (ANNA, BORIS):
        graded.graded(0.5, seat=seat, files={"b.txt": ""})
    graded.end()


def test_a_task_that_two_rounds_have_must_be_named_with_its_round(graded):
    two_days(graded)
    for command in (("overrule", 1, "one", 1), ("count", 1, "one", 1), ("rerun", "one")):
        assert "name one of practice/one, day/one" in graded(*command, *WHY).err
    assert graded("overrule", 1, "practice/one", 1, *WHY).out.startswith("practice/one")
    assert graded("overrule", 1, "one", 0, "--round", "day", *WHY).out.startswith("day/one")
    assert "not in the round" in graded("overrule", 1, "day/one", 0, "--round", "x", *WHY).err
    assert graded.table()[0][1:3] == ("Anna", 100)


def test_a_name_that_only_a_practice_round_shares_means_the_real_round(graded):
    graded.api.deploy(graded.hall.contest.state.spec, [])
    graded.deploy(rounds=[PRACTICE, DAY, DAY | {"name": "warm-up", "practice": True}])
    for round in ("day", "warm-up"):
        graded.push(TASK | {"task.yaml": SCALED}, round=round)
        graded.start(round)
        graded.end()
    assert graded("overrule", 1, "one", 1, *WHY).out.startswith("day/one")


def test_a_plain_grade_grades_what_an_earlier_round_still_needs(graded):
    two_days(graded)
    assert "`olympiad grade --round practice`" in graded.results()["cautions"][0]
    told = json.loads(graded.grade("--json").out)
    assert (told["round"], [each["round"] for each in told["earlier"]]) == ("day", ["practice"])
    assert (graded.table()[0][1:3], graded.results()["final"]) == (("Boris", 150), True)
    assert json.loads(graded.grade_and_wait("--json").out)["earlier"] == []

    assert "grade --round practice" in graded("rerun", "practice/one", *WHY).out
    graded.grade(score=0)
    assert ([row[2] for row in graded.table()], graded.results()["final"]) == ([50, 50], True)


def test_of_several_tasks_one_with_no_scale_is_never_added(graded):
    graded.push(TASK, "two")
    graded.graded(0.25)
    graded.graded(1e30, seat=BORIS, task="two")
    assert [row[:3] for row in graded.table()] == [(1, "Anna", 25), (2, "Boris", 0)]
    assert "practice/two has no baseline and target" in graded.results()["cautions"][-1]
