"""What a contestant is told of their results, and their appeals."""

import inspect
import json
import re
import tarfile
import zipfile
from dataclasses import replace

import pytest

from olympiad.marshal.errors import Declined, Outdated
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.grading.model.requests import OverruleScore, RerunHandIns
from olympiad.marshal.grading.model.standings import table_of
from olympiad.marshal.marking import review
from olympiad.marshal.marking.model import own_results
from olympiad.marshal.marking.model.hand_marks import MARKED, TO_MARK
from olympiad.marshal.marking.model.own_results import RoundResults
from olympiad.marshal.marking.model.requests import (
    AnswerAppeal,
    GetOwnResults,
    MakeAppeal,
    OpenCase,
)
from olympiad.marshal.marking.model.scripts import Work
from olympiad.marshal.results.model.marks import NOT_ENTERED
from olympiad.marshal.tasks.model.task_rules import Part
from olympiad.marshal.web.words import WORDS
from tests.marshal.grading.conftest import ANNA, BORIS, ended
from tests.marshal.grading.test_round_record import SECOND_RELEASE
from tests.marshal.grading.test_standings import DAY, Journal

RELATIVE = "run: a.ipynb\noutput: o\nbaseline: 60\ntarget: 85.5\nrelative: true"
SECRET = "the hidden label of row 7"


@pytest.fixture
def played(graded, monkeypatch):
    """Anna's second hand-in failed, and her first has the final score 85. Boris has 90."""
    monkeypatch.setattr(review, "FRESH_SECONDS", 0)
    graded.push({"task.yaml": RELATIVE})
    graded.graded(80, 85)
    graded.hand_in()
    failure = {"verdict": "error", "error": "KeyError", "cell": 3, "detail": SECRET}
    graded.report(initContainerStatuses=ended(failure), containerStatuses=ended({}))
    graded.end()
    graded("overrule", 2, "one", 90, "--yes", "--reason", "Boris's worker failed")
    return graded


def own(graded, seat=ANNA):
    return graded.ask(GetOwnResults(seat=seat, round="practice"))


def said(*lines):
    return [" · ".join(WORDS["en"][p["word"]].format(**p["values"]) for p in it) for it in lines]


def test_a_contestant_sees_how_their_own_points_were_reached_once_the_round_is_graded(played):
    (task,) = own(played)["tasks"]
    assert (task["result"], task["how"]) == ([], [])
    assert said(*task["attempts"][1]["lines"]) == ["Live score 80"]

    played.grade_and_wait()
    (task,) = (told := own(played))["tasks"]
    assert said(told["total"], task["result"], *task["how"]) == [
        "Points in this round: 83.33 of 100",
        "Points: 83.33 of 100",
        "No. 1 counts, because it has your best live score.",
        "The score 85 lies between the baseline of 60 and the top of 90, and earns "
        "100 \u00d7 (85 \u2212 60) / (90 \u2212 60) = 83.33.",
        "The top is the best contestant's score, which beat the target of 85.5.",
    ]
    assert [said(*each["lines"]) for each in task["attempts"]] == [
        ["Error · KeyError · in code cell 3"],
        ["Live score 80", "Final score 85"],
    ]
    both = json.dumps([told, theirs := own(played, BORIS)])
    assert not [each for each in (SECRET, "worker failed", ANNA, BORIS, "person-") if each in both]
    assert said(*theirs["tasks"][0]["how"])[0] == "The jury itself gave the score 90."


@pytest.mark.parametrize(
    ("settings", "lives", "entry", "why"),
    [
        ({}, [2], {}, "1 counts, because it is your only"),
        ({}, [2, 1], {}, "1 counts, because it has your best live"),
        ({}, [None, None], {}, "2 counts, because it is the last that was scored"),
        ({}, [2, 1], {"kind": "choice", "number": 2}, "2 counts, because you chose it"),
        ({}, [1, 2], {"kind": "count", "hand_in": "e2"}, "1 counts, because the jury chose it"),
        ({"counts": "last"}, [2, 1], {}, "2 counts, because it is your last"),
        ({"choose": 2}, [2, 1], {}, "2 counts, because no other that could count has a better"),
    ],
)
def test_a_contestant_is_told_why_a_hand_in_counts(settings, lives, entry, why):
    journal = Journal("a", one=settings)
    for final, live in enumerate(lives):
        journal.hand_in("a", final, live)
    if entry:
        journal.add(**entry, home="a", task="one")
    results = RoundResults(journal.book, "day", table_of(journal.book, [DAY]), has_points=True)
    assert why in said(*results.of("a")["tasks"][0]["how"])[0]


def test_every_verdict_and_every_phrase_has_its_words():
    verdicts = *Verdict, *({*Finding} - {Finding.WORK}), TO_MARK, MARKED, NOT_ENTERED
    phrases = re.findall(r'_say\("([^"]+)"', inspect.getsource(own_results))
    assert {*phrases, *(f"verdict {each}" for each in verdicts)} - WORDS["en"].keys() == set()


def test_a_mark_is_told_with_its_comment_and_only_when_every_part_has_one(marking):
    parts = "marking: hand\nsubmit: [essay.md]\nparts: {a: 4, b: 6}"
    marking.push({"task.yaml": parts}, task="essay", reason="parts")
    marking.write(ANNA)
    marking.end()
    marking.grade_and_wait()
    marking.jun.give(script := marking.jun.script_of(ANNA), "3", "a", "No proof of {b}.")
    (task,) = (told := own(marking))["tasks"]
    assert said(told["total"], task["result"], *task["how"]) == ["", "Not marked yet"]
    marking.jun.give(script, "6", "b")
    assert said(*own(marking)["tasks"][0]["how"])[1:] == [
        "a · The jury's mark: 3 of 4",
        "The jury's comment: No proof of {b}.",
        "b · The jury's mark: 6 of 6",
        "3.00 + 6.00 = 9.00",
    ]


@pytest.mark.parametrize(("ruling", "points"), [({"score": 7}, 7), ({"part": "b", "score": 6}, 9)])
def test_what_the_jury_has_overruled_needs_no_mark(ruling, points):
    parts = Part("a", 4, baseline=0, target=4), Part("b", 6, baseline=0, target=6)
    journal = Journal("x", one={"marking": "hand", "submit": (), "parts": parts})
    journal.add("mark", home="x", task="one", part="a", score=3)
    journal.add("overrule", home="x", task="one", **ruling)
    table = table_of(journal.book, [DAY])
    assert Work(journal.book, table.tasks[0], "x").is_marked
    told = RoundResults(journal.book, "day", table, has_points=True).of("x")
    assert said(told["total"]) == [f"Points in this round: {points}.00 of 10"]


def test_an_appeal_and_its_answer_are_journalled_once_and_handed_back(played, olympiad, tmp_path):
    played.grade_and_wait()
    appeal = MakeAppeal(seat=ANNA, round="practice", task="one", text="<b>Cell 3</b> ran", seen=0)
    played.ask(appeal), played.ask(appeal)
    with pytest.raises(Outdated):
        played.ask(replace(appeal, text="Corrected after a lost reply"))
    with pytest.raises(Declined, match="no further appeal"):
        played.ask(replace(appeal, seen=1))
    assert "appeal" in played.results()["cautions"][0]
    assert own(played, BORIS)["tasks"][0]["appeals"] == []

    (id,) = played.grading.standings()["appeals"]
    answer = AnswerAppeal(appeal=id, outcome="rejected", text="It did not.", by="jun", seen="")
    played.ask(answer), played.ask(answer)
    with pytest.raises(Outdated, match="jun has answered"):
        played.ask(replace(answer, outcome="upheld", by="joy"))
    assert len(played.steward.journal("appeal", "appeal answer")) == 2
    assert played.results()["final"]
    assert own(played)["tasks"][0]["mayAppeal"]

    played("collect", collection := tmp_path / "out/practice")
    zips = tmp_path / "out/zips"
    (languages := tmp_path / "out/languages").mkdir()
    (languages / "he.json").write_text('{"results": "<i>התוצאות שלך"}', "utf-8")
    assert olympiad("hand-back", collection, "-o", zips, "-C", languages.parent).err == ""
    anna, boris = (zipfile.Path(each) for each in sorted(zips.iterdir()))
    page = (anna / "results.html").read_text("utf-8")
    wanted = "Points: 83.33 of 100", "&lt;b&gt;Cell 3&lt;/b&gt; ran", "Rejected", "It did not."
    assert [each for each in wanted if each not in page] == []
    assert not [each for each in (SECRET, "Boris", BORIS) if each in page]
    assert "Баллы: 83.33 из 100" in (anna / "results.ru.html").read_text("utf-8")
    hebrew = (anna / "results.he.html").read_text("utf-8")
    assert [
        it for it in ('dir="rtl"', "&lt;i&gt;התוצאות", "83.33 of 100") if it not in hebrew
    ] == []
    assert "Cell 3" not in (boris / "results.html").read_text("utf-8")


def test_a_ruling_is_given_once_and_never_over_one_that_its_juror_has_not_seen(played):
    case = played.ask(OpenCase(seat=ANNA, task="one"))
    assert played.ask(OpenCase(seat=ANNA, task="one", since=case["version"])) is None
    about = {"seat": ANNA, "task": "one", "by": "jun", "reason": "an appeal", "seen": case["seen"]}
    assert "may lower everyone's" in played.ask(OverruleScore(score="91", **about))["doubted"]
    for _ in range(2):
        assert played.ask(OverruleScore(score="88,5", **about))["after"]["points"] == 95
    for ruling in (OverruleScore(score="86", **about), RerunHandIns(number=1, **about)):
        with pytest.raises(Outdated):
            played.ask(ruling)

    about["seen"] = played.ask(OpenCase(seat=ANNA, task="one", since=case["version"]))["seen"]
    played.ask(again := RerunHandIns(number=2, **about)), played.ask(again)
    with pytest.raises(Outdated):
        played.ask(replace(again, by="joy"))
    rulings = played.ask(OpenCase(seat=ANNA, task="one"))["rulings"]
    assert [(it["kind"], it["what"]) for it in rulings] == [("rerun", 2), ("overrule", 88.5)]


def test_a_collection_of_the_last_release_is_handed_back_with_no_results(olympiad, tmp_path):
    """Its journal does not say what the tasks' rules were."""
    with tarfile.open(SECOND_RELEASE) as archive:
        archive.extractall(tmp_path, filter="tar")
    assert olympiad("hand-back", tmp_path / "event/day-1", "-o", tmp_path / "zips").status == 0
    names = zipfile.ZipFile(tmp_path / f"zips/{ANNA} Anna.zip").namelist()
    assert names == ["practice/hand-ins/one/1/a.ipynb", "practice/work/one/a.ipynb"]
