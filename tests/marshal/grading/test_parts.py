"""Scores with parts, from a scorer or a judge to the panel, the rulings and the results."""

from dataclasses import replace

import pytest
from openpyxl import load_workbook

from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.scores import allowed_scores, part_scores
from olympiad.marshal.grading.runs.endings import Outcome
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import Part, TaskRules
from tests.marshal.grading.conftest import ANNA, BORIS
from tests.marshal.grading.test_two_sets import steps

PARTS = """
run: a.ipynb
parts:
  easy: 40
  hard: 50
  error: {points: 10, better: lower, baseline: 2, target: 0.5}
  recall: 0
"""
GOOD = {"easy": 1, "hard": 0.5, "error": 1.25, "recall": 0.3}


def ends(graded, verdict="scored", name=None, **fields):
    """End a Job, as its pod's report would."""
    grader = graded.grading.grader
    step = grader.due()[name or next(iter(graded.jobs))]
    if end := grader.blame.decide(step, Outcome(Verdict(verdict), 0, fields)):
        graded.grading.book.write(step.entry(end.verdict, end.fields), step.name)
    graded.settle()


def scored(graded, live, final, seat=ANNA):
    graded.hand_in(seat)
    graded.runs()
    ends(graded, parts={"live": live, "final": final})


def test_a_part_has_its_own_scale_or_the_tasks_or_that_from_0_to_1():
    parts = Part("own", 10, "lower", 2, 1), Part("other", 30)
    rules, given = TaskRules("day", "one", parts=parts), {"own": 1.5, "other": 0.75}

    def points(rules, **changed):
        return [part.points for part in part_scores(rules, given | changed)]

    assert points(rules) == [5, 22.5]
    assert points(replace(rules, baseline=0.5, target=1)) == [5, 15]
    assert points(rules, own=-7, other=-7) == [10, 0]
    assert points(rules, own="it is too short") == [0, 22.5]


@pytest.mark.parametrize(
    ("data_set", "on_extra", "given", "kept"),
    [
        ("hidden", False, {"live": 1, "final": 2}, {"live": 1, "final": 2}),
        ("hidden", True, {"live": 1, "final": 2}, {"live": 1}),
        ("hidden", True, {"final": 2}, {}),
        ("live", False, {"final": 0}, {"live": 0}),
        ("live", False, {"live": 0, "final": 2}, {"live": 0}),
        ("final", False, {"live": 1, "final": 2}, {"final": 2}),
        ("public", False, {"final": 2}, {"live": 2}),
    ],
)
def test_a_job_gives_only_the_scores_of_its_set_and_slice(data_set, on_extra, given, kept):
    fields = given | {"parts": {which: {"a": score} for which, score in given.items()}}
    found = allowed_scores(fields, DataSet(data_set), on_extra=on_extra)
    parts = {f"{which}_parts": {"a": score} for which, score in kept.items()}
    assert {name: it for name, it in found.items() if it is not None} == kept | parts


def test_parts_reach_the_panel_and_the_results_and_an_invalid_one_voids_no_other(graded):
    graded.push({"task.yaml": PARTS + "output: o"})
    scored(graded, GOOD | {"hard": "it has <no> rows"}, GOOD | {"hard": "it has <no> rows"})
    scored(graded, GOOD | {"easy": 0.2}, dict.fromkeys(GOOD, 0.777))
    scored(graded, GOOD, GOOD, BORIS)
    told = graded.attempts()
    assert ([each["live"] for each in told["attempts"]], told["counts"]) == (["45", "38"], 1)
    assert told["attempts"][0]["parts"][1]["invalid"] == "it has <no> rows"
    assert "0.777" not in str(told)

    boris, anna = graded.results()["ranking"]
    assert (boris["total"], boris["one/error raw"], boris["one/error points"]) == (70, 1.25, 5)
    assert (anna["total"], anna["one/hard raw"], anna["notes"]) == (45, None, "one: hard invalid")
    table = graded.hall.folder / "table"
    assert "one/recall raw" in next(load_workbook(table / "results.xlsx")["Results"].values)
    assert "it has" not in (table / "index.html").read_text()
    page = graded.hall.folder / f"table.jury/entrants/{ANNA}.html"
    assert "it has &lt;no&gt; rows" in page.read_text()

    graded.push({"task.yaml": PARTS.replace("hard: 50", "hard: 150") + "output: o"}, reason="x")
    assert (steps(graded), graded.attempts()["counts"]) == ([], 2)


def test_the_jury_overrules_one_part_or_gives_the_points_of_the_whole(graded):
    def overrule(*arguments):
        done = graded("overrule", 1, "one", *arguments, "--reason", "an appeal")
        return done.out + done.err

    graded.push({"task.yaml": PARTS + "output: o"})
    scored(graded, GOOD, GOOD)
    assert "now 95 points (easy 40, hard 50, error 5, recall 0); was 70" in overrule(
        1, "--part", "hard"
    )
    assert graded.table()[0][2:] == (95, "one: overruled")
    assert "it has easy, hard, error, recall" in overrule(1, "--part", "medium")
    assert "far outside the raw scores of one/easy" in overrule(40, "--part", "easy")
    assert "from 0 to 100" in overrule(101)
    assert "now 12 points; was 95" in overrule(12)
    assert "withdraw it first" in overrule(1, "--part", "easy")
    overrule("withdrawn")
    assert "no score for the part easy" in overrule("withdrawn", "--part", "easy")
    overrule("withdrawn", "--part", "hard")
    assert graded.table()[0][2:] == (70, "")


def test_a_judged_task_has_one_job_and_its_fault_is_excused_once_the_judge_works(graded):
    (graded.hall.folder / "tasks/practice/one/jury/score.py").unlink()
    graded.push({"task.yaml": PARTS, "jury/judge.py": ""})
    graded.give_places(spare=2, extra=0)
    graded.hand_in(ANNA)
    crash = {"verdict": "fault", "rejection": "the judge could not use it: TypeError"}
    ends(graded, **crash)
    ends(graded, **crash, name=graded.job("run scorer check 1 hidden"))
    ends(graded, **crash)
    assert graded.progress()["verdicts"] == {"fault": 1}

    graded.hand_in(BORIS)
    ends(graded, parts={"live": GOOD, "final": GOOD})
    assert graded.progress()["verdicts"] == {"invalid output": 1, "scored": 1}
    assert steps(graded) == ["run seat-01 1 public"]
    assert graded.table()[0][1:3] == ("Boris", 70)
    graded.push({"jury/judge.py": "mended"}, reason="a fault")
    assert steps(graded) == ["run seat-01 1 hidden", "run seat-02 1 hidden"]
