"""An extra slice gives live scores, but no final score and no verdict that a full one might not."""

import shutil

import pytest

from olympiad.marshal.grading.model.grading_entries import HandedIn, Verdict
from olympiad.marshal.grading.model.hand_in import HandIn, Step
from olympiad.marshal.grading.runs.grader import PODS
from olympiad.marshal.hall.model.protocol import HALL_PRIORITY
from olympiad.marshal.tasks.model.task_rules import TaskRules
from tests.marshal.fake_api import timestamp
from tests.marshal.grading.conftest import ANNA, BORIS, SCALED, ended
from tests.marshal.grading.kubelet import order_of
from tests.marshal.grading.test_grader import disrupted, priorities
from tests.marshal.grading.test_scorer import run_program
from tests.marshal.grading.test_two_sets import SETS, passes, steps
from tests.staff.push.conftest import write

NO_ROOM = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "full"}


@pytest.fixture
def extra(graded):
    """No place is spare, and there is one extra slice."""
    graded.push({"task.yaml": SCALED})
    graded.give_places(spare=0, extra=1)
    return graded


def grade(graded):
    graded.end()
    graded("grade", "--no-wait")


@pytest.mark.parametrize(
    ("training", "kind"), [("bytearray(2**60)", "undecided"), ("pass", "run")], ids=["died", "ran"]
)
def test_a_file_may_be_missing_because_the_process_that_makes_it_lacked_memory(
    extra, tmp_path, training, kind
):
    code = f"import os, sys\nos.system(sys.executable + ' -c \"{training}\"')\nopen('model.pt')"
    write(pod := tmp_path / "pod", {"run/hand-in/a.py": code, "tasks/day/one/statement.md": ""})
    extra.hand_in()
    extra.runs(**run_program(pod, "run_hand_in.py", run="a.py", seconds=60))
    extra.settle()
    assert [each["kind"] for each in extra.steward.journal("run", "undecided")] == [kind]


def test_what_counts_is_run_again_on_a_full_slice_for_its_final_score(extra):
    extra.hand_in()
    assert steps(extra) == ["run seat-01 1 hidden extra"]
    assert order_of(extra, *extra.jobs)["seconds"] == 1200
    extra.restart_the_steward()
    extra.runs()
    extra.scores(0.8, 0.99)
    extra.graded(0.7, 0.99)
    told = extra.attempts()["attempts"][0]
    assert (told["verdict"], told["live"], told["on_extra"]) == ("scored", "0.8", True)
    assert not [entry for entry in extra.grading.book.journal.entries if "final" in entry]
    assert extra.grading.standings()["rows"][0]["marks"][0][:5:4] == ("live only", 0.8)

    grade(extra)
    assert (steps(extra), priorities(extra)) == (["run seat-01 1 hidden"], [HALL_PRIORITY])
    assert order_of(extra, *extra.jobs)["seconds"] == 600
    assert not extra.results()["final"]
    extra.runs()
    extra.scores(0.6, 0.5)  # By chance it is now worse than the second, which changes nothing.
    assert (extra.results()["final"], extra.table()[0][2], steps(extra)) == (True, 50, [])
    assert extra.attempts()["attempts"][0]["live"] == "0.8"


def test_a_time_out_there_is_no_verdict_and_that_hand_in_may_still_be_the_best(extra):
    extra.graded(0.5)
    extra.hand_in()
    extra.runs(verdict="timed out")
    told = extra.attempts()
    assert (told["attempts"][1]["verdict"], told["attempts"][1]["undecided"]) == (
        "waiting",
        "timed out",
    )
    assert (told["counts"], told["left"], steps(extra)) == (1, 98, ["run seat-01 2 public extra"])
    grade(extra)
    assert steps(extra) == ["run seat-01 2 hidden"]
    extra.runs()
    extra.scores(0.9)
    assert (steps(extra), extra.table()[0][2], extra.attempts()["counts"]) == ([], 90, 2)


@pytest.mark.parametrize("sets", [{}, SETS], ids=["one set", "two sets"])
def test_a_hand_in_that_only_the_stretched_limit_let_pass_gives_way_to_the_next_best(extra, sets):
    for folder in ("data", "answers") if sets else ():
        shutil.rmtree(extra.hall.folder / "tasks/practice/one/jury" / folder)
    extra.push(sets)
    extra.graded(0.5)
    extra.hand_in()
    extra.runs(seconds=1100)
    extra.scores(0.9)
    grade(extra)
    assert steps(extra) == [f"run seat-01 2 {'live' if sets else 'hidden'}"]
    extra.runs(verdict="timed out")
    assert steps(extra) == [f"run seat-01 1 {'final' if sets else 'hidden'}"]
    passes(extra, 0.4)
    told = extra.attempts()["attempts"][1]
    assert (extra.table()[0][2], told["verdict"], told["on_extra"]) == (40, "timed out", False)


@pytest.mark.parametrize(
    ("verdict", "fields", "kind"),
    [
        ("timed out", {}, "undecided"),
        ("out of memory", {}, "undecided"),
        ("error", {"error": "RuntimeError"}, "undecided"),
        ("error", {"error": "DeadKernelError"}, "undecided"),
        ("error", {"error": "Exception"}, "undecided"),
        ("fault", {}, "undecided"),
        ("fault", {"rejection": "the scorer could not read it: RuntimeError"}, "undecided"),
        ("fault", {"rejection": "the scorer could not read it: KeyError: 'id'"}, "run"),
        ("error", {"error": "NameError"}, "run"),
        ("no output", {}, "run"),
        ("scored", {"parts": {"final": {"easy": 1, "hard": "it is too short"}}}, "run"),
    ],
)
def test_only_a_failure_that_any_slice_would_have_is_a_verdict(verdict, fields, kind):
    receipt = HandedIn(seat="s", home="h", round="r", task="t", number=1, sha256="", size=0)
    about = HandIn("id", 0, receipt), TaskRules("r", "t", run="a", scorer_gpu=True), None, 0
    assert Step(*about, on_extra=True).entry(Verdict(verdict), fields).kind == kind
    assert Step(*about).entry(Verdict(verdict), fields).kind == "run"


def test_a_full_slice_is_used_first_and_a_run_that_finds_none_moves(extra):
    extra.give_places(spare=1, extra=1)
    extra.hand_in(ANNA)
    extra.hand_in(BORIS)
    assert steps(extra) == ["run seat-01 1 hidden", "run seat-02 1 hidden extra"]
    for _ in range(4):  # A sheltered seat takes the slice, which costs the run no try.
        extra.report(extra.job("run seat-02 1 hidden extra"), **disrupted("PreemptionByScheduler"))

    job = extra.jobs[extra.job("run seat-01 1 hidden")]["metadata"]
    pod = {"name": job["name"], "ownerReferences": [{"uid": job["uid"]}]}
    status = {"conditions": [NO_ROOM | {"lastTransitionTime": timestamp(1)}]}
    extra.api.put(PODS, {"metadata": pod, "spec": {}, "status": status})
    extra.hand_in(BORIS)
    extra.runs(extra.job("run seat-02 1 hidden extra"))
    assert "run seat-01 1 hidden extra" in steps(extra)

    grade(extra)
    assert [step for step in steps(extra) if "extra" in step] == []


def test_a_scorer_that_needs_a_slice_waits_for_one_and_scores_again_on_a_full_one(extra):
    extra.push({"task.yaml": "submit: o\nbaseline: 0\ntarget: 1\nscorer: {gpu: true}"})
    extra.hand_in(ANNA, {"o": "1"})
    extra.hand_in(BORIS, {"o": "2"})
    assert steps(extra) == ["score seat-01 1 hidden extra"]
    extra.scores(0.5, 0.9)
    extra.report(containerStatuses=ended({"verdict": "fault", "detail": "it was killed"}))
    assert [extra.attempts(seat)["attempts"][0]["live"] for seat in (ANNA, BORIS)] == ["0.5", None]
    grade(extra)
    assert steps(extra) == ["score seat-01 1 hidden", "score seat-02 1 hidden"]
    assert priorities(extra) == [HALL_PRIORITY] * 2
    extra.scores(0.5, 0.6, extra.job("score seat-01 1 hidden"))
    extra.scores(0.1, 0.2)
    assert [row[2] for row in extra.table()] == [60, 20]
