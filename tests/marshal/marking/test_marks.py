"""Marks by hand: what is to be marked, two jurors at once, and what the journal says."""

import json

import pytest

from olympiad.marshal.errors import Declined, Outdated, Refused
from olympiad.marshal.marking.files import read_piece
from olympiad.marshal.marking.model.requests import ReadHandedIn
from olympiad.marshal.marking.model.typed_number import typed_number
from tests.marshal.grading.conftest import ANNA, BORIS
from tests.staff.push.conftest import write


def test_a_hand_in_is_not_run_and_the_table_is_final_only_when_all_is_marked(marking):
    assert marking.write(ANNA, "first")["verdict"] == "received"
    marking.write(ANNA, "second")
    write(marking.home(BORIS) / "essay", {"essay.md": "never handed in"})
    marking.end()
    assert marking.grading.standings()["piles"][0]["unexamined"] == 1
    assert marking.grade_and_wait().status == 0
    assert not marking.jobs

    script = marking.jun.script_of(ANNA)
    assert script["files"] == {"essay.md": 6}
    assert read_piece(ReadHandedIn(hand_in=script["handIn"], path="essay.md", start=0)) == b"second"
    with pytest.raises(Refused, match="not a path"):
        read_piece(ReadHandedIn(hand_in=script["handIn"], path="../../../journal.jsonl", start=0))
    marking.jun.give(script, "7,5")
    assert not (told := marking.results())["final"]
    assert [each for each in told["cautions"] if BORIS in each and "marked" in each]

    marking.joy.give(marking.joy.script_of(BORIS), "9")
    marking.restart_the_steward()
    assert marking.results()["final"]
    assert marking.table() == [(1, "Boris", 9, "essay: frozen home"), (2, "Anna", 7.5, "")]
    given = [(it["seat"], it["score"], it["by"]) for it in marking.steward.journal("mark")]
    assert given == [(ANNA, 7.5, "jun"), (BORIS, 9, "joy")]


def test_two_jurors_get_different_work_and_a_blind_one_is_told_nothing_of_whose(marking):
    marking.write(ANNA), marking.write(BORIS)
    first, second = marking.jun.open(blind=True), marking.joy.open(blind=True)
    assert first["id"] != second["id"]
    assert marking.jun.open(blind=True, after=first["id"]) is None
    assert marking.jun.open(blind=True, script=second["id"])["alsoOpen"] == ["joy"]
    told = json.dumps([first, second, marking.jun.give(first, "3", blind=True)])
    assert not [each for each in ("seat-0", "person-", "Anna", "Boris") if each in told]
    assert marking.steward.journal("mark")[0]["blind"]


def test_a_mark_is_given_once_and_never_over_one_that_its_juror_has_not_seen(marking):
    jun, joy = marking.jun, marking.joy
    marking.write(ANNA)
    script = jun.script_of(ANNA)
    jun.give(script, "5")
    assert jun.give(script, "5")["after"] == 5  # Its reply was lost.
    for juror, score in ((jun, "0.5"), (joy, "6")):
        with pytest.raises(Outdated):
            juror.give(script, score, reason="a second look")
    with pytest.raises(Declined, match="give a reason"):
        joy.give(joy.script_of(ANNA), "6")
    joy.give(joy.script_of(ANNA), "6", reason="a second look")
    jun.give(script, "5")  # The first request again, very late.
    for slip in ("75", "-1", "five", "absent"):
        with pytest.raises(Declined):
            joy.give(joy.script_of(ANNA), slip)
    assert [each["score"] for each in marking.steward.journal("mark")] == [5, 6]


def test_a_mark_stays_with_the_hand_in_that_was_marked(marking):
    marking.write(ANNA, "first")
    marking.jun.give(script := marking.jun.script_of(ANNA), "4")
    marking.write(ANNA, "second")
    assert marking.table()[0][2:] == (0, "essay: to mark, provisional")
    with pytest.raises(Outdated):
        marking.joy.give(script, "5")
    assert "now raw 4, 4 points" in marking("count", 1, "essay", 1, "--reason", "an appeal").out
    assert "nothing to run" in marking("rerun", "essay", "--reason", "habit").err


def test_on_paper_two_jurors_share_the_parts_and_everyone_needs_a_mark(marking):
    marking.push({"task.yaml": "marking: hand\nparts: {a: 4, b: 6}"}, task="essay", reason="paper")
    marking.end()
    script = marking.jun.script_of(ANNA)
    marking.jun.give(script, "4", "a")
    assert not marking.jun.script_of(ANNA)["isMarked"]
    marking.joy.give(script, "2.5", "b")
    assert not marking.results()["final"]
    marking.jun.give(marking.jun.script_of(BORIS), "absent", "a")
    assert marking.results()["final"]
    assert marking.table() == [(1, "Anna", 6.5, ""), (None, "Boris", 0, "absent")]

    assert marking("results", marking.hall.folder / "table", "--seal").status == 0
    with pytest.raises(Declined, match="sealed"):
        marking.jun.give(marking.jun.script_of(ANNA), "3", "a")


@pytest.mark.parametrize(
    ("typed", "number"), [("2,5", 2.5), (" 7 ", 7), ("0,125", 0.125), ("\u22121e-2", -0.01)]
)
def test_a_score_is_read_with_either_decimal_mark(typed, number):
    assert typed_number(typed) == number


@pytest.mark.parametrize("typed", ["", "1,250", "1.2.3", "nan", "1e999", "1_0", "7/10"])
def test_what_is_not_plainly_one_number_is_refused(typed):
    with pytest.raises(Declined):
        typed_number(typed)
