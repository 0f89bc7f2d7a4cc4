"""An outage of ours, or a view that may be stale, gives no verdict and costs no attempt."""

import shutil
import time

import pytest

from olympiad.marshal.grading.runs import freshness, refusals
from tests.marshal.fake_api import timestamp
from tests.marshal.grading.conftest import ended
from tests.marshal.grading.test_grader import BEGUN, disrupted, verdict

OVERDUE = {"initContainerStatuses": [{"state": {"running": {"startedAt": timestamp(1)}}}]}


class Clock:
    """The time of the grader alone, which a test can move."""

    def __init__(self):
        self.ahead = 0

    def time(self):
        return time.time() + self.ahead


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in (freshness, refusals):
        monkeypatch.setattr(module, "time", clock)
    return clock


def test_a_run_that_ends_while_the_api_server_is_away_is_scored(graded, clock):
    graded.push({"task.yaml": "{run: a.ipynb, output: out.csv, time: 10s}"})
    graded.hand_in()
    running = {"running": {"startedAt": timestamp(time.time())}}
    graded.report(initContainerStatuses=[{"state": running}])
    before = graded.jobs
    clock.ahead = 205
    graded.settle()
    graded.report(initContainerStatuses=[{"state": running}])  # Back, and the kubelet is behind.
    assert (graded.jobs, verdict(graded)) == (before, "running")
    graded.runs()
    graded.scores(1)
    assert (verdict(graded), graded.steward.journal("interruption")) == ("scored", [])


def test_a_silent_run_starts_again_once_the_kubelets_have_had_time_to_report(graded, clock):
    graded.hand_in()
    for clock.ahead in (205, 245, 285, 315):
        graded.report(**OVERDUE)
    assert not graded.steward.journal("interruption")
    clock.ahead = 330
    graded.report(**OVERDUE)
    assert (verdict(graded), len(graded.steward.journal("interruption"))) == ("waiting", 1)


def test_pods_that_are_evicted_as_the_api_server_returns_have_had_no_try(graded, clock):
    graded.hand_in()
    clock.ahead = 205
    for _ in range(4):
        graded.report(**disrupted("DeletionByTaintManager"))
    assert verdict(graded) == "waiting"


@pytest.mark.parametrize("said", ["timed out", "error"])
def test_a_run_that_failed_while_the_share_stalled_starts_again(graded, said):
    graded.hand_in()
    graded.grading.book._read_at = 0
    graded.runs(verdict=said)
    assert (verdict(graded), len(graded.jobs)) == ("waiting", 1)


@pytest.mark.parametrize(
    "status",
    [
        {"reason": "UnexpectedAdmissionError", "message": "Pod was rejected: Allocate failed"},
        {"reason": "OutOfnvidia.com/gpu", "message": "Node didn't have enough resource"},
        {"reason": "Evicted", "message": "Pod was rejected: The node had condition: [DiskPressure]"}
        | {"initContainerStatuses": ended(BEGUN, 137, reason="ContainerStatusUnknown")},
    ],
)
def test_a_kubelets_refusal_is_no_try_and_that_worker_is_left_alone_a_while(graded, clock, status):
    def affinity():
        (job,) = graded.jobs.values()
        return job["spec"]["template"]["spec"].get("affinity")

    graded.hand_in()
    for seconds in (5, 10, 20, 40):
        graded.report(phase="Failed", **status)
        clock.ahead += seconds / 4
        graded.settle()
        (required,) = affinity()["nodeAffinity"].values()
        away = {"key": "metadata.name", "operator": "NotIn", "values": ["w-1"]}
        assert required == {"nodeSelectorTerms": [{"matchFields": [away]}]}
        clock.ahead += seconds * 3 / 4
        graded.settle()
        assert affinity() is None
    assert verdict(graded) == "waiting"


def test_a_run_that_the_second_copy_lacked_is_made_again_and_a_lost_hand_in_is_a_fault(graded):
    graded.graded(1)
    shutil.rmtree(graded.hall.share / "marshal/grading/runs")
    graded.push({"jury/score.py": "mended"})
    assert (len(graded.whose("run")), graded.whose("score")) == (1, {})
    shutil.rmtree(graded.hall.share / "marshal/grading/hand-ins")
    graded.push({"jury/data/test": "mended"})
    assert (verdict(graded), graded.attempts()["left"]) == ("fault", 3)
