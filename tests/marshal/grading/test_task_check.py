"""What `olympiad task check` tries, and what makes it fail."""

import json
import shutil
from dataclasses import replace

import pytest

from olympiad.marshal.grading.model.replies import Trial
from olympiad.marshal.grading.model.requests import FollowTrials, StartTrials
from olympiad.marshal.hall.model.protocol import HALL_PRIORITY
from olympiad.staff.grading import requests
from olympiad.staff.grading.task_check import judge
from tests.marshal.grading import kubelet
from tests.marshal.grading.test_blame import REFERENCE, SCORER, TASK
from tests.staff.push.conftest import read, write

STRICT = SCORER.replace("return 0", "raise ValueError('no rows')")


@pytest.fixture
def check(graded, monkeypatch):
    def check(*arguments, **report):
        real = requests.watch

        def watch(*given, **named):
            kubelet.work(graded, **report)
            return real(*given, **named)

        with monkeypatch.context() as patch:
            patch.setattr(requests, "watch", watch)
            return graded("task", "check", *arguments)

    return check


def test_a_sound_task_passes_with_each_bad_output_invalid(graded, check):
    graded.push(TASK | REFERENCE | {"jury/score.py": STRICT})
    done = check("--json", read_hidden=True)
    told = json.loads(done.out)
    assert [(it["trial"], it["final"]) for it in told["trials"]] == [
        ("starter", 0.5),
        ("best.ipynb", 1),
    ]
    assert {it["trial"]: it["verdict"] for it in told["badOutputs"]} == dict.fromkeys(
        ("missing output", "empty output", "malformed output"), "invalid output"
    )
    assert (done.status, told["ok"]) == (0, True)


def test_it_fails_on_a_public_scorer_that_contestants_could_not_use(graded, check):
    public = {"public/score.py": "def score(output, answers): return 1 / 0"}
    graded.push(TASK | REFERENCE | {"jury/score.py": STRICT} | public)
    starter, best = json.loads(check("--json", read_hidden=True).out)["trials"]
    assert (starter["problem"], best["problem"]) == ("It got no score on the public set.", None)
    assert "ZeroDivisionError" in starter["detail"]


def test_it_fails_and_says_so_when_the_hidden_data_is_not_used(graded, check):
    graded.push(TASK | REFERENCE | {"jury/score.py": STRICT, "starter/dataset/test": "a copy"})
    done = check(read_hidden=False)
    assert done.status == 1
    assert "The hidden data was not used" in done.out
    assert "does it read dataset/test?" in done.out


def test_it_fails_where_lower_is_better_and_an_empty_output_scores_nought(graded, check):
    rules = "{run: a.ipynb, output: out.csv, better: lower}"
    graded.push(TASK | REFERENCE | {"task.yaml": rules})
    done = check()
    assert done.status == 1
    assert "empty output:\n  It scores as well as real work" in done.out
    assert "best.ipynb:\n  It scores worse than the starter's 0.5" in done.out


def test_it_fails_on_a_starter_that_cannot_be_handed_in_or_a_share_that_is_behind(graded, check):
    graded.push({"task.yaml": "run: b.ipynb\noutput: o", "jury/score.py": STRICT})
    done = check("practice/one")
    assert (done.status, "missing: b.ipynb" in done.out) == (1, True)
    graded.push({"task.yaml": "submit: out.csv", "jury/solutions/a.csv": "label\nb\nb"} | TASK)
    assert check().status == 0
    write(graded.hall.folder, {"tasks/practice/one/jury/score.py": "new"})
    assert "run `olympiad push` first" in graded("task", "check").err


def test_the_trials_are_the_starter_and_each_solution_laid_over_it_one_at_a_time(graded):
    solutions = {"best.ipynb": "best", "fast.py": "fast", "two/src/b.py": "b", "README.md": "read"}
    graded.push({f"jury/solutions/{path}": text for path, text in solutions.items()})
    graded.push({"jury/data/train": "train", "jury/data/images/1": "one"})
    spec = graded.hall.contest.state.spec
    graded.api.deploy(replace(spec, spare=dict.fromkeys(spec.spare, 5)), None)
    seen = {}
    for trial in graded.ask(StartTrials())[:4]:
        graded.settle()
        (name,) = graded.whose()
        order = kubelet.order_of(graded, name)
        assert order["hidden"] == ["test", "images/1"]  # `train` is the same as the public one.
        seen[trial["trial"]] = order["run"], read(graded.mounted(name, "run")["/run/hand-in"])
        graded.runs(name, verdict="error")
    assert seen == {
        "starter": ("a.ipynb", {"a.ipynb": "starter"}),
        "best.ipynb": ("a.ipynb", {"a.ipynb": "best"}),
        "fast.py": ("fast.py", {"a.ipynb": "starter", "fast.py": "fast"}),
        "two": ("a.ipynb", {"a.ipynb": "starter", "src/b.py": "b"}),
    }
    graded.push({"jury/data/test": "mended"})
    assert (graded.whose(), graded.progress()["verdicts"]) == ({}, {})


def test_each_of_two_sets_is_tried_and_a_failure_names_its_set(graded):
    shutil.rmtree(graded.hall.folder / "tasks/practice/one/jury")
    sets = {f"jury/{each}/data/test": each for each in ("live", "final")}
    graded.push(sets | {"jury/score.py": ""})
    trials = dict(graded.grading.routes)[StartTrials](StartTrials())[:1]
    graded.settle()
    assert kubelet.order_of(graded, *graded.whose())["hidden"] == ["test"]
    graded.runs(*graded.whose(), verdict="timed out")
    graded.runs(graded.job("run task check 1 final"))
    graded.scores(7, name=graded.job("score task check 1 final"))
    (told,) = judge(dict(graded.grading.routes)[FollowTrials](FollowTrials(trials=trials)).trials)
    assert (told.verdict, told.final) == ("timed out", 7)
    assert told.problem == "It got no score on the live set."


def trial(name, final=None, **more):
    verdict, is_bad = "fault" if final is None else "scored", name.endswith("output")
    return Trial("day", "one", name, verdict, final=final, is_bad_output=is_bad, **more)


SOLUTIONS = [trial("starter", 0.5), trial("best", 0.9)]


@pytest.mark.parametrize(
    ("trials", "failing"),
    [
        ([*SOLUTIONS, trial("empty output", 0.5), trial("missing output")], []),
        ([*SOLUTIONS, trial("empty output", 0.6)], ["empty output"]),
        ([*SOLUTIONS, trial("empty output", 0.4, baseline=0.3)], ["empty output"]),
        ([*SOLUTIONS, trial("malformed output")], ["malformed output"]),
        ([trial("starter", 1), trial("best", 1), trial("missing output", 1)], ["missing output"]),
        ([trial("starter", 0.5), trial("best", 0.4)], ["best"]),
        ([trial("starter", 0.5, sign=-1), trial("best", 0.4, sign=-1)], []),
        ([trial("starter", 0.5, read_hidden=False), trial("best", 0.9, read_hidden=True)], []),
        ([trial("starter", 0.5, read_hidden=False)], ["starter"]),
        ([trial("starter", 0.5, read_hidden=False, namesake="a/b"), SOLUTIONS[1]], ["starter"]),
        ([SOLUTIONS[0], trial("best", 0.9, read_hidden=False)], ["best"]),
    ],
)
def test_only_what_would_do_harm_fails(trials, failing):
    assert [each.trial for each in judge(trials) if each.problem] == failing


def test_grade_does_not_wait_for_a_spare_place_for_a_check_that_was_left_unfinished(graded):
    """The spare place may have gone with a worker, and `grade` would then never end."""
    graded.ask(StartTrials(round="practice", task="one"))
    graded.settle()
    graded.end()
    graded("grade", "--no-wait")
    (run,) = (graded.jobs[name]["spec"]["template"]["spec"] for name in graded.whose())
    assert (graded.progress()["isGrading"], run["priorityClassName"]) == (True, HALL_PRIORITY)
