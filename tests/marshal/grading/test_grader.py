"""Which Jobs the steward makes, what they mount, and what it makes of their ends."""

import json
import time
from dataclasses import replace

import pytest

from olympiad.marshal.clock import ordering
from olympiad.marshal.clock.model.requests import GiveOrder, NotYet
from olympiad.marshal.clock.model.start_by_hand import StartByHand
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.model.protocol import HALL_PRIORITY, SPARE_PRIORITY
from tests.marshal.fake_api import timestamp
from tests.marshal.grading.conftest import ANNA, BORIS, ended
from tests.staff.push.conftest import read, write

BEGUN = {"begun": True}


def priorities(graded):
    return [job["spec"]["template"]["spec"]["priorityClassName"] for job in graded.jobs.values()]


def verdict(graded):
    return graded.attempts()["attempts"][-1]["verdict"]


def disrupted(reason):
    return {"conditions": [{"type": "DisruptionTarget", "status": "True", "reason": reason}]}


def with_no_spare(graded):
    graded.api.deploy(replace(graded.hall.contest.state.spec, spare={}), None)
    graded.settle()


def test_a_run_has_the_hidden_data_and_only_a_scorer_has_the_answers(graded):
    graded.hand_in()
    (run,) = graded.jobs
    seen = {path: read(folder) for path, folder in graded.mounted(run, "run").items()}
    assert seen["/tasks/practice/one/data"] == {"test": "hidden", "train": "train"}
    assert seen["/run/hand-in"] == {"a.ipynb": "mine"}
    assert "answers" not in json.dumps(seen)
    (kept,) = graded.mounted(run, "keep").values()
    graded.runs()
    scorer = graded.mounted(*graded.jobs, "score")
    assert (scorer["/output"], read(scorer["/jury"])["answers/labels"]) == (
        kept / "output",
        "answers",
    )


def test_a_task_that_runs_nothing_is_scored_as_it_is_with_no_place_spare(graded):
    graded.push({"task.yaml": "submit: out.csv"})
    with_no_spare(graded)
    graded.hand_in(files={"out.csv": "mine"})
    assert read(graded.mounted(*graded.whose("score"), "score")["/output"]) == {"out.csv": "mine"}
    graded.scores(1)
    assert verdict(graded) == "scored"


def test_seats_take_turns_at_the_spare_place(graded):
    for seat in (ANNA, ANNA, ANNA, BORIS, BORIS):
        graded.hand_in(seat)
    served = []
    while running := graded.whose():
        assert priorities(graded) == [SPARE_PRIORITY]
        served += [each[6] + each[-1] for each in running.values()]
        graded.runs()
        graded.scores(1)
    assert served == ["11", "21", "12", "22", "13"]


@pytest.mark.parametrize(
    ("status", "expected"),
    [
        ({"initContainerStatuses": ended(BEGUN, 137, reason="OOMKilled")}, "out of memory"),
        ({"initContainerStatuses": ended(BEGUN, 0, reason="OOMKilled")}, "out of memory"),
        ({"reason": "Evicted", "message": 'EmptyDir volume "home" exceeds the limit'}, "error"),
        *(
            ({"initContainerStatuses": first, "containerStatuses": ended({"verdict": kept})}, said)
            for first, kept, said in [
                (ended({"verdict": "ran"}), "no output", "no output"),
                (ended({"verdict": "ran"}), "invalid output", "invalid output"),
                (ended({"verdict": "timed out"}), "ran", "timed out"),
                (ended({"verdict": "timed out", "stalled": 2}, seconds=700), "ran", "timed out"),
                (ended({"verdict": "scored", "seconds": [], "cell": "x"}), "ran", "error"),
                (ended({"verdict": "fault"}), "ran", "error"),
                (ended("[[1"), "ran", "error"),
            ]
        ),
    ],
)
def test_the_contestants_own_doing_is_their_verdict_whatever_the_run_reports(
    graded, status, expected
):
    graded.hand_in()
    graded.report(**status)
    assert (verdict(graded), [*graded.steps.values()]) == (expected, ["run seat-01 1 public"])


@pytest.mark.parametrize(
    "status",
    [
        disrupted("DeletionByTaintManager") | {"initContainerStatuses": ended(BEGUN, 143)},
        {"initContainerStatuses": ended(BEGUN, 255, reason="Unknown")},
        {"initContainerStatuses": ended(BEGUN, 1)},
        {"initContainerStatuses": [{"state": {"running": {"startedAt": timestamp(1)}}}]},
        *(
            {"initContainerStatuses": first, "containerStatuses": ended({"verdict": "ran"})}
            for first in (
                ended({"verdict": "ran", "seconds": 1}, seconds=700),
                ended({"verdict": "timed out", "stalled": 30}),
            )
        ),
        {"initContainerStatuses": ended("ModuleNotFoundError: nbclient", 1)},
        {"phase": "Failed", "reason": "Evicted", "message": "The node was low on memory"},
        {"phase": "Failed", "containerStatuses": ended("No space left on device", 1)},
        {
            "conditions": [
                {"type": "PodScheduled", "status": "True", "lastTransitionTime": timestamp(1)}
            ]
        },
    ],
)
def test_a_fault_of_ours_is_tried_again_and_then_put_before_the_jury(graded, status):
    graded.hand_in()
    for expected in ("waiting", "waiting", "fault"):
        graded.report(**status)
        assert verdict(graded) == expected
    assert (graded.attempts()["left"], graded.jobs) == (3, {})
    assert [each["seat"] for each in graded.progress()["faults"]] == [ANNA]
    graded.end()
    graded("grade", "--no-wait")
    assert len(graded.whose()) == 1


def test_making_way_for_a_seat_is_never_given_up_on_and_waiting_is_not_timed(graded):
    graded.hand_in()
    for _ in range(5):
        graded.report(**disrupted("PreemptionByScheduler"), initContainerStatuses=ended(BEGUN, 143))
    pulling = {"type": "PodScheduled", "status": "True"}
    graded.report(conditions=[pulling | {"lastTransitionTime": timestamp(time.time() - 600)}])
    assert verdict(graded) == "running"


def test_a_new_steward_takes_up_a_job_but_trusts_no_time_out_that_it_did_not_watch(graded):
    graded.hand_in()
    before = graded.jobs
    graded.restart_the_steward()
    assert graded.jobs == before
    (first := ended({"verdict": "timed out"}))[0]["state"]["terminated"]["startedAt"] = timestamp(
        time.time() - 60
    )
    graded.report(initContainerStatuses=first, containerStatuses=ended({"verdict": "no output"}))
    assert verdict(graded) == "waiting"
    graded.runs()
    graded.scores(1)
    graded.restart_the_steward()
    assert (verdict(graded), graded.jobs) == ("scored", {})


def test_a_correction_repeats_only_what_it_touches_and_old_results_are_kept(graded):
    graded.push({"statement.md": "", "task.yaml": "submit: out.csv", "jury/score.py": ""}, "two")
    graded.graded(1)
    graded.push({"statement.md": "new", "starter/a.ipynb": "new", "jury/solutions/b.py": ""})
    graded.push({"data/more": ""}, "two")
    assert not graded.jobs
    graded.push({"jury/score.py": "mended"}, reason="off by one")
    assert (len(graded.whose("score")), graded.whose("run")) == (1, {})
    graded.scores(2)
    graded.push({"jury/data/test": "mended"}, reason="a leak")
    assert (
        read(graded.mounted(*graded.whose(), "run")["/tasks/practice/one/data"])["test"] == "mended"
    )
    graded.runs()
    graded.scores(3)
    told = [
        (it["kind"], it.get("final"), it.get("reason"))
        for it in graded.steward.journal("run", "score")
    ]
    assert told[1:] == [
        ("score", 1, None),
        ("score", 2, "the scoring was corrected: off by one"),
        ("run", None, "the task was corrected: a leak"),
        ("score", 3, None),
    ]
    assert len(list((graded.hall.share / "marshal/grading/views").iterdir())) == 5


def test_grade_takes_the_hall_marks_frozen_homes_and_repeats_nothing(graded):
    with_no_spare(graded)
    graded.hand_in()
    graded.hand_in()
    write(graded.home(BORIS), {"one/a.ipynb": "never handed in"})
    assert not graded.jobs
    assert "no place is spare, and a round is running" in graded.progress()["holdup"]
    assert "still running" in graded("grade").err

    graded.end()
    assert graded("grade", "--no-wait").status == 0
    assert priorities(graded) == [HALL_PRIORITY] * 3
    (his,) = (name for name, whose in graded.whose().items() if whose == f"{BORIS} practice/one 0")
    assert read(graded.mounted(his, "run")["/run/hand-in"]) == {"a.ipynb": "never handed in"}
    for name in graded.whose():
        graded.runs(name)
        graded.scores(1)
    assert not graded.progress()["isGrading"]
    graded("grade", "--no-wait")
    assert (graded.jobs, graded.progress()["verdicts"]) == ({}, {"scored": 3})


@pytest.mark.parametrize("need", ["stop", "extend", "review", "waiting order"])
def test_the_seats_are_given_back_as_soon_as_they_are_needed(graded, need):
    with_no_spare(graded)
    graded.hand_in()
    graded.end()
    graded("grade", "--no-wait")
    graded.report()
    assert priorities(graded) == [HALL_PRIORITY]
    if need == "stop":
        assert "Stopped grading practice" in graded("grade", "--stop").out
    elif need == "waiting order":
        graded.api.put(SEAT_PODS, graded.api.seat(ANNA, ready=False) | {"spec": {}})
        order = GiveOrder(order=StartByHand(round="day", carry_over=True), id="1", wait=True)
        assert isinstance(ordering.give_order(order), NotYet)
        time.sleep(0.2)
        graded.settle()
    else:
        graded.give(need, seconds=600)
    assert not graded.jobs


def test_the_jury_can_have_one_hand_in_or_a_task_run_again_but_must_say_why(graded):
    graded.graded(1)
    graded.graded(2, seat=BORIS)
    assert "give a reason" in graded("rerun", "one", "--reason", " ").err
    assert "those that have: practice/one" in graded("rerun", "two", "--reason", "x").err
    assert (
        "no such hand-in" in graded("rerun", "one", "--seat", 1, "--number", 2, "--reason", "x").err
    )
    graded("rerun", "one", "--seat", 2, "--reason", "a slow worker")
    assert [*graded.whose().values()] == [f"{BORIS} practice/one 1"]
    graded.runs()
    assert graded.steward.journal("run")[-1]["reason"].endswith("ordered it: a slow worker")
    assert "2 hand-ins" in graded("rerun", "one", "--reason", "a new package").out
    assert graded.progress()["verdicts"] == {"waiting": 2}


def test_code_that_kills_its_runner_in_every_try_is_not_left_for_the_jury(graded):
    graded.hand_in()
    for _ in range(3):
        assert verdict(graded) == "waiting"
        graded.report(initContainerStatuses=ended(BEGUN, 143))
    assert verdict(graded) == "error"
