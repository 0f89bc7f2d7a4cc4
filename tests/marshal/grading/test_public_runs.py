"""A contestant's trials, and the run on public data that explains a failed hand-in."""

from olympiad.marshal.grading import folders
from olympiad.marshal.grading.model import gradebook
from olympiad.marshal.grading.model.requests import ReadPublicLog
from tests.marshal.grading.conftest import ANNA, BORIS, ended
from tests.marshal.grading.kubelet import order_of
from tests.marshal.grading.test_two_sets import steps
from tests.staff.push.conftest import read, write


def prints(graded, text, **report):
    write(folders.of_run(*graded.jobs), {"log.txt": text, "output/out.csv": "1"})
    graded.runs(**report)


def log(graded, number, is_trial):
    return graded.ask(ReadPublicLog(seat=ANNA, task="one", number=number, is_trial=is_trial))


def test_a_trial_uses_no_attempt_and_is_in_no_result(graded):
    graded.push({"public/score.py": "", "public/answers/labels": "public"})
    graded.try_out()
    graded.runs()
    graded.report(containerStatuses=ended({"verdict": "scored", "final": 0.75}))
    told = graded.attempts()
    assert (told["trial"]["live"], told["left"], told["counts"]) == ("0.75", 3, None)
    graded.try_out()
    graded.runs()
    graded.report(containerStatuses=ended({"verdict": "fault", "rejection": "no", "detail": "Why"}))
    told = graded.attempts()["trial"]
    assert (told["verdict"], told["detail"], steps(graded)) == ("invalid output", "Why", [])

    graded.try_out(files={"a.ipynb": "their last work"})
    graded.end()
    assert (steps(graded), graded.progress()["verdicts"]) == ([], {})
    graded.grade(score=2)
    assert graded.table()[0] == (1, "Anna", 2, "one: frozen home")


def test_trials_take_turns_behind_hand_ins_and_never_fill_the_places(graded):
    graded.hand_in(ANNA)
    graded.try_out(BORIS)
    graded.try_out(ANNA)
    graded.hand_in(ANNA)
    served = []
    while runs := [name for name in graded.jobs if name.startswith("run")]:
        served += [graded.steps[name] for name in runs]
        graded.runs(runs[0])
    assert [step.split(" ", 1)[1] for step in served] == [
        "seat-01 1 hidden",
        "seat-01 2 hidden",
        "seat-02 trial-1 public",
        "seat-01 trial-1 public",
    ]
    assert graded.attempts()["trial"]["verdict"] == "ran"  # The task has no public scorer.

    graded.give_places(spare=2, extra=0)
    graded.try_out(ANNA)
    graded.try_out(BORIS)
    assert len(graded.whose()) == 1
    graded.hand_in(BORIS)
    assert "run seat-02 1 hidden" in steps(graded)


def test_only_the_latest_trial_is_run_and_keeps_its_files(graded, monkeypatch):
    monkeypatch.setattr(gradebook, "MOST_TRIALS", 3)
    graded.try_out()
    first = folders.of_run(*graded.jobs)
    prints(graded, "x" * 10**5)
    assert len(log(graded, 1, is_trial=True)) == 10**5
    graded.try_out()
    graded.try_out(files={"a.ipynb": "third"})
    assert steps(graded) == ["run seat-01 trial-3 public"]
    assert [*read(folders.of_hand_in("")).values()] == ["third"]
    assert {name: len(text) < 10**5 for name, text in read(first).items()} == {
        "dropped.txt": True,
        "log.txt": True,
    }
    assert graded.try_out()["declined"] == "trial used up"
    assert graded.hand_in()["number"] == 1


def test_a_failed_hand_in_is_explained_by_the_public_data_alone(graded):
    graded.hand_in()
    prints(graded, "hidden rows", verdict="error", error="KeyError", detail="hidden rows")
    assert steps(graded) == ["run seat-01 1 public"]
    assert log(graded, 1, is_trial=False) == ""
    prints(graded, "public rows", verdict="error", error="KeyError", detail="KeyError: 'label'")
    (told,) = graded.attempts()["attempts"]
    assert (told["public"]["detail"], "hidden" in str(told)) == ("KeyError: 'label'", False)
    assert log(graded, 1, is_trial=False) == "public rows"

    graded.hand_in()
    graded.runs(verdict="error")
    graded.runs()  # That it passes there changes no verdict.
    told = graded.attempts()["attempts"][1]
    assert (told["verdict"], told["public"]["verdict"]) == ("error", "ran")
    assert graded.progress()["verdicts"] == {"error": 2}


def test_a_judged_task_with_no_public_judge_has_trials_with_nothing_of_the_jurys(graded):
    (graded.hall.folder / "tasks/practice/one/jury/score.py").unlink()
    graded.push({"task.yaml": "run: a.ipynb", "jury/judge.py": "", "jury/driver.py": "load"})
    graded.try_out()
    (job,) = graded.jobs
    order, mounted = order_of(graded, job), graded.mounted(job, "run")
    assert (order["unjudged"], order["judged"], order["driver"]) == (True, False, True)
    assert read(mounted["/tasks/practice"])["one/public/driver.py"] == "load"
    assert {*mounted, *graded.mounted(job, "keep")} == {
        *("/tasks/practice", "/run/hand-in", "/run/kept")
    }
    graded.runs()
    told = graded.attempts()["trial"]
    assert (told["verdict"], told["is_unjudged"], steps(graded)) == ("ran", True, [])
