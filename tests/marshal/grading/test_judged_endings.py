"""What the end of a pod with a judge comes to, whichever of its containers ends first."""

import time
from datetime import datetime

import pytest

from olympiad.marshal.grading.model.grading_entries import HandedIn
from olympiad.marshal.grading.model.hand_in import HandIn, Step
from olympiad.marshal.grading.runs.endings import RECORDS_SECONDS, Interruption, ending
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import TaskRules
from tests.marshal.fake_api import timestamp
from tests.marshal.grading.conftest import ended

BEGUN, RAN = {"begun": True}, ended({"verdict": "ran"})
PARTLY = {"verdict": "scored", "final": 1}
OVERDUE = {"verdict": "fault", "rejection": "the judge ran out of time on it", "is_overdue": True}
SCORED, DIED = ended(PARTLY), ended({"verdict": "error"})
GOING = [{"state": {"running": {"startedAt": timestamp(time.time())}}}]


def ending_of(judge, run, keep, later=0, **how):
    receipt = HandedIn(seat="s", home="h", round="r", task="t", number=1, sha256="", size=0)
    rules = TaskRules("r", "t", run="a.py", has_a_judge=True, public_program="judge.py")
    step = Step(HandIn("a", 0, receipt), rules, None, 0, **how)
    named = {"judge": judge, "keep": keep, "run": run}
    status = {"containerStatuses": [it[0] | {"name": name} for name, it in named.items()]}
    return step, ending(step, {}, {"metadata": {}, "status": status}, began(judge) + later)


def verdict(*containers):
    _, end = ending_of(*containers)
    if getattr(end, "fields", {}).get("rejection"):
        return "left to the reference solutions"
    return "again" if isinstance(end, Interruption) else end and end.verdict


def began(container):
    (state,) = container[0]["state"].values()
    return datetime.fromisoformat(state["startedAt"]).timestamp()


@pytest.mark.parametrize(
    ("containers", "expected"),
    [
        ((SCORED, RAN, RAN), "scored"),
        ((GOING, ended({"verdict": "scored", "final": 9}), RAN), None),
        ((DIED, ended({"verdict": "scored", "final": 9}), RAN), "error"),
        ((SCORED, GOING, GOING), None),
        ((SCORED, GOING, GOING, RECORDS_SECONDS + 5), "scored"),
        ((SCORED, RAN, ended("No space left on device", 1)), "scored"),
        ((DIED, ended(BEGUN, 137, reason="OOMKilled"), GOING), "out of memory"),
        ((SCORED, ended(BEGUN, 137, reason="OOMKilled"), GOING), "scored"),
        ((DIED, ended(BEGUN, 1), GOING), "again"),
        ((ended({"verdict": "timed out", "stalled": 30}), RAN, RAN), "again"),
        ((ended(PARTLY | {"failures": ["timed out"], "stalled": 30}), RAN, RAN), "again"),
        ((ended(OVERDUE | {"stalled": 30}), RAN, RAN), "again"),
        ((ended(OVERDUE), RAN, RAN), "left to the reference solutions"),
        ((ended({"verdict": "timed out"}), ended({"stalled": 30}), RAN), "timed out"),
        ((ended({"verdict": "interrupted", "detail": ""}), RAN, RAN), "again"),
        ((ended("", 137, reason="OOMKilled"), GOING, GOING), "left to the reference solutions"),
        ((ended("", 1), GOING, GOING), "fault"),
        ((ended("", 255, reason="Unknown"), GOING, GOING), "again"),
        ((GOING, GOING, GOING, 600 + 780), None),
        ((GOING, GOING, GOING, 3600), "again"),
    ],
)
def test_the_judges_report_counts_and_the_runs_cannot_replace_it(containers, expected):
    assert verdict(*containers) == expected


@pytest.mark.parametrize(
    ("failures", "how", "expected"),
    [
        (["KeyError", "out of memory"], {"on_extra": True}, ("undecided", "out of memory")),
        (["timed out"], {"on_extra": True}, ("undecided", "timed out")),
        (["RuntimeError"], {"on_extra": True}, ("undecided", "error")),
        (["KeyError"], {"on_extra": True}, ("run", "scored")),
        (["out of memory"], {}, ("run", "scored")),
        (["timed out"], {"on_extra": True, "data_set": DataSet.PUBLIC}, ("run", "scored")),
    ],
)
def test_a_score_for_what_an_extra_slice_left_room_for_is_no_live_score(failures, how, expected):
    step, end = ending_of(ended(PARTLY | {"failures": failures}), RAN, RAN, **how)
    entry = step.entry(end.verdict, end.fields)
    assert (entry.kind, entry.verdict) == expected


@pytest.mark.parametrize(
    ("judge", "kind"),
    [
        (ended("", 137, reason="OOMKilled"), "undecided"),
        (ended(OVERDUE), "undecided"),
        (ended({"verdict": "fault", "rejection": "the scorer could not read it: KeyError"}), "run"),
    ],
)
def test_nobody_is_blamed_if_an_extra_place_is_too_small_for_the_judge(judge, kind):
    step, end = ending_of(judge, RAN, RAN, on_extra=True)
    assert step.entry(end.verdict, end.fields).kind == kind
