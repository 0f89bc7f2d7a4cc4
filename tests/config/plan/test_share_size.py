from dataclasses import replace

import pytest

from olympiad.config.plan.seat_plan import Task
from olympiad.config.plan.share_size import ShareSize
from olympiad.config.stack.values.quantities import GIB, MIB
from olympiad.marshal.tasks.model.task_rules import TaskRules
from tests.events import plan

THREE_ROUNDS = {"rounds": [{"name": f"day-{n}", "duration": "5h"} for n in (1, 2, 3)]}
EXISTING = {"storage.nfs.existing": True}


@pytest.mark.parametrize(
    ("changes", "copies"), [({}, 0), (THREE_ROUNDS, 2), (EXISTING, 1), (EXISTING | THREE_ROUNDS, 3)]
)
def test_each_round_is_frozen_and_the_last_is_free_where_it_is_a_clone(changes, copies):
    size = ShareSize.of(plan({"seats.count": 10, "roles.jury.count": 1} | changes))
    assert size == ShareSize(220 * GIB, 11 * GIB, copies * 200 * GIB)


def test_in_words():
    size = ShareSize.of(plan(THREE_ROUNDS))
    assert str(size) == "4027Gi (1320Gi of homes, 66Gi of history, 2640Gi of frozen work)"


def test_each_contestants_hand_ins_and_runs_of_each_graded_task_are_counted():
    tasks = (
        Task("day-1", "run", TaskRules("day-1", "run", submit=("a.py",), run="a.py")),
        Task("day-1", "few", TaskRules("day-1", "few", submit=("a.csv",), attempts=3, size=MIB)),
        Task("day-1", "not graded"),
    )
    bare = plan({"seats.count": 10, "roles.jury.count": 1})
    size = ShareSize.of(replace(bare, tasks=tasks))
    a_trial = 100
    assert (size.hand_ins, size.runs) == (10 * (1400 + a_trial + 3) * MIB, 10 * 576 * MIB)
    assert size.total == ShareSize.of(bare).total + size.hand_ins + size.runs
    assert str(size).endswith("of runs)")
