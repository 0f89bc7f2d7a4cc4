"""One seat's hand-ins and runs stay within its part of the share."""

import runpy
from importlib.resources import files

import pytest

from olympiad.marshal.grading.hand_ins import budget
from olympiad.marshal.grading.model import grading_budget
from olympiad.marshal.tasks.model.task_rules import TaskRules
from tests.marshal.grading import kubelet
from tests.marshal.grading.conftest import ANNA, BORIS
from tests.marshal.grading.test_grader import disrupted
from tests.staff.push.conftest import write

GIB = 2**30
SCORER = (
    "def score(output, _):\n    return dict.fromkeys(('live', 'final'), len(output.read_text()))"
)


@pytest.fixture
def tight(graded, monkeypatch):
    """A seat may hold 2,500 bytes of a task's runs."""
    graded.push({"jury/score.py": SCORER, "task.yaml": "{run: a.ipynb, output: out.csv}"})
    monkeypatch.setattr(budget, "free_bytes", lambda: 10_000)
    return graded


def outputs(graded):
    found = (graded.hall.share / "marshal/grading/runs").glob("*/output/out.csv")
    return sorted(each.stat().st_size for each in found)


def hand_in(graded, *sizes, seat=ANNA):
    for size in sizes:
        graded.hand_in(seat, {"a.ipynb": "x" * size})
        kubelet.work(graded)


def test_outputs_that_do_not_count_are_dropped_and_nobody_elses(tight):
    hand_in(tight, 900, 901, seat=BORIS)
    hand_in(tight, 3000, 1000, 1100)
    assert outputs(tight) == [900, 901, 3000]
    assert [each["live"] for each in tight.attempts()["attempts"]] == ["3000", "1000", "1100"]
    logs = (tight.hall.share / "marshal/grading/runs").glob("*/log.txt")
    assert [each.read_text() for each in logs] == ["said"] * 5


def test_a_corrected_scorer_has_dropped_outputs_made_again_and_the_new_best_is_kept(tight):
    hand_in(tight, 3000, 1000, 1100)
    tight.push({"jury/score.py": SCORER.replace("len(", "-len(")})
    runs = [each for each in kubelet.work(tight) if each.startswith("run")]
    assert sorted(runs) == [f"run {ANNA} practice/one {number}" for number in (2, 3)]
    assert [each["live"] for each in tight.attempts()["attempts"]] == ["-3000", "-1000", "-1100"]
    assert (tight.attempts()["counts"], tight.attempts()["left"]) == (2, 97)
    assert outputs(tight) == [1000, 1100]


def test_on_a_tight_share_a_seats_next_run_waits_until_its_last_output_is_scored(tight):
    for seat in (ANNA, ANNA):
        tight.hand_in(seat)
    kubelet.run(tight, *tight.jobs)
    assert not tight.whose("run")
    tight.hand_in(BORIS)
    assert [*tight.whose("run").values()] == [f"{BORIS} practice/one 1"]


def test_what_an_interrupted_run_wrote_is_removed(graded):
    graded.hand_in()
    write(graded.mounted(*graded.jobs, "keep")["/run/kept"], {"output/out.csv": "half"})
    graded.report(**disrupted("PreemptionByScheduler"))
    assert outputs(graded) == []


def test_a_seat_that_has_used_its_part_can_still_hand_in_something_small(graded, monkeypatch):
    monkeypatch.setattr(budget, "free_bytes", lambda: 40 * 2**20)
    graded.hand_in(files={"a.ipynb": "x" * 7 * 2**20})
    book, spec = graded.grading.book, graded.steward.view.state.spec
    (rules,) = book.tasks.values()
    most = [budget.largest_hand_in(book, spec, rules, spec.places[it].home) for it in (ANNA, BORIS)]
    assert most == [4 * 2**20, 10 * 2**20]


@pytest.mark.parametrize(
    ("free", "expected"), [(2 * GIB, GIB // 2), (100 * GIB, GIB), (1100 * GIB, 10 * GIB)]
)
def test_the_allowance_follows_the_room_on_the_share(free, expected):
    assert grading_budget.allowance(GIB, free=free, homes=100 * GIB, claimants=100) == expected


@pytest.fixture
def keep_output(monkeypatch):
    monkeypatch.syspath_prepend(programs := files("olympiad.runner"))
    return runpy.run_path(str(programs / "keep_output.py"))


def test_the_budget_knows_the_most_that_a_run_keeps(keep_output):
    most = TaskRules.output_size + sum(keep_output["RECORDS"].values())
    assert most == grading_budget.largest_run(TaskRules("day", "one"))


def test_a_large_output_never_takes_the_shares_last_room(keep_output, tmp_path, monkeypatch):
    usage = keep_output["shutil"].disk_usage(tmp_path)._replace(free=GIB + 2**20)
    monkeypatch.setattr(keep_output["shutil"], "disk_usage", lambda _: usage)
    write(tmp_path, {"small": "x" * 2**20, "large": "x" * 2**23})
    copy = keep_output["_copy"]
    copy(tmp_path / "small", tmp_path / "kept/small", GIB)
    with pytest.raises(OSError, match="the share is nearly full"):
        copy(tmp_path / "large", tmp_path / "kept/large", GIB)
    assert [each.name for each in (tmp_path / "kept").iterdir()] == ["small"]
