"""Whose fault it is when score.py raises an exception, with nobody having run `task check`."""

import pytest

from olympiad.marshal.grading import folders
from olympiad.marshal.grading.model.requests import InspectWork
from tests.marshal.grading import kubelet
from tests.marshal.grading.conftest import ANNA, BORIS, ended
from tests.staff.push.conftest import write

SCORER = """
import csv, json
def score(output, answers):
    rows = list(csv.DictReader(output.open()))
    if not rows:
        return 0
    if len(rows) > 2:
        raise ValueError("too many rows")
    right = json.loads((answers / "labels").read_text())
    return sum(row["label"] == each for row, each in zip(rows, right)) / len(right)
"""
RIGHT, HALF, MISHEADED, LONG = "label\na\nb", "label\na\na", "Label\na\nb", "label\na\nb\nc"
TASK = {"jury/score.py": SCORER, "jury/answers/labels": '["a", "b"]', "starter/a.ipynb": HALF}
REFERENCE = {"jury/solutions/best.ipynb": f"{RIGHT}\n"}


def hand_in(graded, text, seat=ANNA):
    graded.hand_in(seat, {"a.ipynb": text})
    return kubelet.work(graded)


def told(graded, seat=ANNA):
    task = graded.attempts(seat)
    return task["attempts"][-1]["verdict"], task["attempts"][-1]["message"], task["left"]


@pytest.mark.parametrize("proof", [REFERENCE, {}], ids=["a reference", "the starter"])
def test_an_exception_is_an_invalid_output_where_the_scorer_works_on_a_solution(graded, proof):
    graded.push(TASK | proof)
    assert "run scorer check practice/one 1" in hand_in(graded, MISHEADED)
    message = "the scorer could not read it: KeyError: 'label'"
    assert told(graded) == ("invalid output", message, 2)
    assert not [job for job in hand_in(graded, MISHEADED, BORIS) if "scorer check" in job]
    assert told(graded, BORIS) == ("invalid output", message, 2)
    assert graded.progress()["verdicts"] == {"invalid output": 2}


def test_the_verdict_waits_for_the_solutions_even_across_a_new_steward(graded):
    graded.push(TASK | REFERENCE)
    graded.hand_in(files={"a.ipynb": MISHEADED})
    kubelet.run(graded, *graded.jobs)
    kubelet.score(graded, *graded.jobs)
    graded.restart_the_steward()
    assert told(graded) == ("running", None, 2)
    kubelet.work(graded)
    assert told(graded)[0] == "invalid output"
    assert len(graded.steward.journal("hand-in")) == 3


def test_damaged_answers_are_the_jurys_fault_though_a_poor_output_scores(graded):
    graded.push(TASK | REFERENCE | {"jury/answers/labels": '["a", '})
    hand_in(graded, "", BORIS)
    hand_in(graded, RIGHT)
    assert (told(graded, BORIS)[0], told(graded)) == ("scored", ("fault", None, 3))
    assert "JSONDecodeError" in graded.progress()["faults"][0]["detail"]
    graded.push({"jury/answers/labels": '["a", "b"]'})
    kubelet.work(graded)
    assert told(graded) == ("scored", None, 2)


def test_a_scorer_that_refuses_its_own_reference_is_at_fault(graded):
    graded.push(TASK | REFERENCE | {"jury/score.py": SCORER.replace("> 2", "> 1")})
    hand_in(graded, RIGHT)
    assert told(graded) == ("fault", None, 3)


def test_with_no_solution_to_try_a_fault_settles_once_another_output_scores(graded):
    graded.push(TASK | {"task.yaml": "{submit: a.ipynb, attempts: 3}", "starter/a.ipynb": "a\nb"})
    hand_in(graded, LONG, BORIS)
    hand_in(graded, MISHEADED)
    assert told(graded, BORIS) == ("invalid output", "too many rows", 2)
    assert told(graded) == ("fault", None, 3)
    hand_in(graded, RIGHT, BORIS)
    assert told(graded) == ("invalid output", "the scorer could not read it: KeyError: 'label'", 2)


def test_no_verdict_waits_all_round_for_a_reference_that_needs_a_full_slice(graded):
    graded.push(TASK | REFERENCE)
    graded.give_places(spare=0, extra=1)
    graded.hand_in(files={"a.ipynb": MISHEADED})
    kubelet.run(graded, *graded.jobs)
    kubelet.score(graded, *graded.jobs)
    kubelet.run(graded, graded.job("run scorer check 1 hidden extra"))
    kubelet.score(graded, graded.job("score scorer check 1 hidden"))
    graded.runs(graded.job("run scorer check 2 hidden extra"), verdict="out of memory")
    assert told(graded)[0] == "invalid output"
    assert not [job for job in hand_in(graded, MISHEADED, BORIS) if "scorer check" in job]


def test_a_judged_run_keeps_its_log_when_its_fault_is_excused(graded):
    def judged(whose, **report):
        write(folders.of_run(job := graded.job(f"run {whose} 1 hidden")), {"log.txt": "printed"})
        ends = {"judge": report, "run": {}, "keep": {}}
        graded.report(job, containerStatuses=[ended(v)[0] | {"name": k} for k, v in ends.items()])

    (graded.hall.folder / "tasks/practice/one/jury/score.py").unlink()
    graded.push({"task.yaml": "run: a.ipynb", "jury/judge.py": ""})
    graded.hand_in()
    judged(ANNA, verdict="fault", rejection="TypeError")
    judged("scorer check", verdict="error")
    graded.hand_in(BORIS)
    judged(BORIS, verdict="scored", final=1)
    (seen,) = graded.ask(InspectWork(seat=ANNA, task="one"))["attempts"]
    assert (seen["verdict"], seen["log"]) == ("invalid output", "printed")
