"""Whatever an organiser does afterwards, a finished round keeps the points that a model gives it.

Each test plays one seeded sequence of edits against the real commands and the real steward.
"""

import shutil
from random import Random

import pytest

from tests.marshal.grading.conftest import BORIS, CHEN, SCALED, TASK
from tests.staff.push.conftest import write

NAMES = ["Anna", "Boris", "Chen", "Dora", "Emil"]


class Afterwards:
    """The edits. Each also does to the model what the rules say, which is mostly nothing."""

    def __init__(self, graded, random):
        self.graded, self.random = graded, random
        self.folder = graded.hall.folder / "tasks/practice/one"
        self.raw, self.target, self.disqualified = {"Anna": 0.25, "Boris": 0.5, "Chen": 1}, 1, set()
        self.roster = NAMES[:3]

    def edit_the_roster(self):
        self.roster = self.random.sample(NAMES, self.random.randint(1, 4))
        self.graded.deploy(*self.roster)

    def move_the_task_away(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        self.graded("push", *self.random.choice([(), ("--reason", "tidying up")]))

    def edit_the_task_and_push_with_no_reason(self):
        self._write(target=8, scorer="another")
        self.graded("push")
        self._write(self.target)

    def correct_the_target(self):
        self.target = self.random.choice([0.5, 1, 2])
        self._write(self.target)
        assert self.graded("push", "--reason", "a correction").status == 0

    def overrule_someone(self):
        name, score = self.random.choice([*self.raw]), self.random.choice([-1e30, 0.75, 1e30])
        assert self.graded("overrule", name, "one", score, "--reason", "x", "--yes").status == 0
        self.raw[name] = score

    def disqualify_someone(self):
        seat = self.random.randrange(len(self.roster))
        self.graded("seat", "disqualify", seat + 1, "--yes", "--reason", "a phone")
        self.disqualified.add(self.roster[seat])

    def replace_the_steward_and_grade(self):
        self.graded.restart_the_steward()
        self.graded.grade(score=0)

    def expected(self):
        points = {name: 100 * min(1, max(0, raw / self.target)) for name, raw in self.raw.items()}
        ranked = [each for name, each in points.items() if name not in self.disqualified]
        return {
            name: (None if name in self.disqualified else 1 + sum(it > own for it in ranked), own)
            for name, own in points.items()
        }

    def _write(self, target, scorer=""):
        settings = SCALED.replace("target: 1", f"target: {target}")
        write(self.folder, TASK | {"task.yaml": settings, "jury/score.py": scorer})


@pytest.mark.parametrize("seed", range(3))
def test_no_edit_changes_a_finished_rounds_points_except_as_its_rules_say(graded, seed):
    graded.deploy(*NAMES[:3])
    graded.push({"task.yaml": SCALED})
    graded.graded(0.25)
    graded.graded(0.5, seat=BORIS)
    write(graded.home(CHEN), {"one/a.ipynb": "never handed in"})
    graded.end()
    graded.grade()

    model = Afterwards(graded, random := Random(seed))
    edits = [name for name in vars(Afterwards) if name[0] != "_" and name != "expected"]
    for edit in random.sample(edits * 2, 2 * len(edits)):
        getattr(model, edit)()
        told = graded.results()
        table = {row["name"]: (row["rank"], row["total"]) for row in told["ranking"]}
        assert (table, told["cautions"]) == (model.expected(), []), edit
