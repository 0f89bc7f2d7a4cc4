"""A task's own packages and models, from the event folder to a seat, a run and a scorer."""

import json

import pytest

from tests.lab.contest.contest import ANNA
from tests.lab.contest.test_grading import task  # noqa: F401
from tests.staff.push.conftest import write
from tests.staff.push.wheels import wheel
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("runs Jobs"), pytest.mark.release]

HAS_ITS_OWN = """
import pathlib, babel
assert babel.VERSION == "99.0"
assert (pathlib.Path.home() / "own/models/net.pth").read_text() == "weights"
"""
HAS_THE_USUAL = """
import babel, subprocess
assert not hasattr(babel, "VERSION")
assert not subprocess.getoutput("find /tasks /opt/olympiad -name net.pth")
"""


def graded(name, code, **settings):
    settings |= {"run": "main.py", "output": "out", "baseline": 0, "target": 1}
    return {
        f"{name}/statement.md": name,
        f"{name}/task.yaml": json.dumps(settings),
        f"{name}/starter/main.py": f"{code}\nopen('out', 'w').write('0.5')",
        f"{name}/jury/score.py": f"{code}\ndef score(output, _): return float(output.read_text())",
    }


@pytest.mark.parametrize("task", ["furnished"], indirect=True)
def test_a_task_has_its_software_in_a_seat_a_run_and_a_scorer_and_no_other_has(contest, task):
    round, babel = task.parent, wheel(task.parent / "own/wheels", "babel", "99.0")
    own = graded("own", HAS_ITS_OWN, packages=[f"wheels/{babel.name}"], models=["models/net.pth"])
    write(round, own | graded("usual", HAS_THE_USUAL) | {"own/models/net.pth": "weights"})
    try:
        contest.olympiad("push")
        for name in ("own", "usual"):
            trials = contest.json("task", "check", f"furnished/{name}", status=None)["trials"]
            assert [each["final"] for each in trials] == [0.5], trials
        contest.give("start", round="furnished", seconds=3600)
        contest.running()
        eventually((contest.home(ANNA) / "own/models/net.pth").is_symlink)
        with contest.contestant(ANNA) as visit:
            started = visit.request("POST", "/api/kernels", json={"path": "own"}).json()
            assert started["name"].startswith("olympiad-furnished-own-")
    finally:
        (contest.event.folder / "lab.lock.json").unlink(missing_ok=True)
