"""Only what counts is run on a final set, and its contestant learns nothing of that run."""

import shutil

import pytest

from olympiad.marshal.grading.model.requests import ChooseHandIn, InspectWork
from olympiad.views.grading import of_grading
from tests.marshal.grading.conftest import ANNA, BORIS, SCALED, ended
from tests.staff.push.conftest import write

SETS = {
    f"jury/{data_set}/{path}": data_set
    for data_set in ("live", "final")
    for path in ("data/test", "answers/labels")
}


@pytest.fixture
def two_sets(graded):
    for folder in ("data", "answers"):
        shutil.rmtree(graded.hall.folder / "tasks/practice/one/jury" / folder)
    graded.push(SETS | {"task.yaml": SCALED})
    return graded


def steps(graded):
    return sorted(graded.steps.values())


def passes(graded, score):
    graded.runs()
    graded.report(containerStatuses=ended({"verdict": "scored", "final": score}))


def handed_in(graded, *scores):
    for score in scores:
        graded.hand_in()
        assert [step.split()[-1] for step in steps(graded)] == ["live"]
        passes(graded, score)


def test_the_best_by_its_live_score_is_run_on_the_final_set_and_only_by_grade(two_sets):
    handed_in(two_sets, 0.2, 0.9)
    two_sets.hand_in()
    assert [each["live"] for each in two_sets.attempts()["attempts"]] == ["0.2", "0.9", None]
    two_sets.end()
    two_sets("grade", "--no-wait")
    assert steps(two_sets) == ["run seat-01 3 live"]  # It may yet be the best.
    assert two_sets.table()[0][2:] == (0, "one: live only, provisional")
    passes(two_sets, 0.5)
    assert steps(two_sets) == ["run seat-01 2 final"]
    assert "yet to be run for its final score" in two_sets.results()["cautions"][0]
    passes(two_sets, 0.7)
    assert (two_sets.results()["final"], two_sets.table()[0]) == (True, (1, "Anna", 70, ""))
    assert not two_sets.progress()["isGrading"]

    two_sets("count", 1, "one", 1, "--reason", "an appeal")
    assert (steps(two_sets), two_sets.results()["final"]) == (["run seat-01 1 final"], False)
    passes(two_sets, 0.1)
    two_sets("count", 1, "one", "withdrawn", "--reason", "dismissed")
    assert (steps(two_sets), two_sets.table()[0][2]) == ([], 70)


@pytest.mark.parametrize("verdict", ["error", "fault"])
def test_nothing_that_the_panel_gets_changes_with_the_final_run(two_sets, verdict):
    def panel():
        version = two_sets.grading.contestants.versions([ANNA])[ANNA].split("-")
        return two_sets.attempts(), version[0], version[2]  # The second counts the hall's entries.

    handed_in(two_sets, 0.9, 0.2)
    two_sets.ask(ChooseHandIn(seat=ANNA, task="one", number="2"))
    two_sets.end()
    assert steps(two_sets) == []
    before = panel()
    two_sets("grade", "--no-wait")
    two_sets.report(initContainerStatuses=[{"state": {"running": {}}}])
    assert (steps(two_sets), panel()) == (["run seat-01 2 final"], before)
    if verdict == "error":
        two_sets.runs(verdict="error", error="KeyError", cell=7)
    else:
        two_sets.runs()
        two_sets.report(containerStatuses=ended({"verdict": "fault"}))
    assert (steps(two_sets), panel()) == ([], before)
    seen = two_sets.ask(InspectWork(seat=ANNA, task="one"))["attempts"][1]
    assert (seen["verdict"], seen["dataSet"], seen["live"]) == (verdict, "final", 0.2)


def test_a_correction_repeats_only_its_own_set_and_a_rerun_both(two_sets):
    handed_in(two_sets, 0.9)
    two_sets.end()
    two_sets("grade", "--no-wait")
    passes(two_sets, 0.7)
    before = two_sets.attempts()

    two_sets.push({"jury/final/answers/labels": "mended"}, reason="a wrong label")
    assert steps(two_sets) == ["score seat-01 1 final"]
    shutil.rmtree(two_sets.mounted(*two_sets.jobs, "score")["/output"].parent)
    two_sets.push({"jury/final/answers/labels": "mended again"}, reason="another")
    assert (steps(two_sets), two_sets.attempts()) == (["run seat-01 1 final"], before)
    passes(two_sets, 0.8)

    two_sets.push({"jury/live/data/test": "mended"}, reason="a wrong row")
    assert steps(two_sets) == ["run seat-01 1 live"]
    passes(two_sets, 0.3)
    assert (steps(two_sets), two_sets.table()[0][2]) == ([], 80)

    two_sets("rerun", "one", "--seat", 1, "--reason", "a slow worker")
    passes(two_sets, 0.3)
    assert steps(two_sets) == ["run seat-01 1 final"]


def test_a_frozen_home_is_run_on_the_final_set_alone(two_sets):
    write(two_sets.home(BORIS) / "one", {"a.ipynb": "his own"})
    two_sets.end()
    two_sets("grade", "--no-wait")
    assert steps(two_sets) == ["run seat-02 0 final"]
    passes(two_sets, 0.4)
    assert two_sets.table()[0] == (1, "Boris", 40, "one: frozen home")


def test_damaged_final_answers_are_a_fault_though_the_live_ones_work(two_sets):
    crash = ended({"verdict": "fault", "rejection": "the scorer could not read it: KeyError"})
    two_sets.push({"jury/solutions/best.ipynb": "best"})
    handed_in(two_sets, 0.9)
    two_sets.end()
    two_sets("grade", "--no-wait")
    two_sets.runs()
    two_sets.report(containerStatuses=crash)
    while tried := [it for it in two_sets.steps.items() if "scorer check" in it[1]]:
        name, step = tried[0]
        if step.startswith("run"):
            two_sets.runs(name)
        elif step.endswith("live"):
            two_sets.scores(1, name=name)
        else:
            two_sets.report(name, containerStatuses=crash)
    assert two_sets.progress()["verdicts"] == {"fault": 1}
    assert "hand-in 1, on the final set" in next(of_grading(two_sets.progress()))
