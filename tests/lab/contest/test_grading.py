"""From a task's folder to a ranked table, with real Jobs, slices, limits and network policy."""

import json
import shutil
import time

import pytest

from olympiad.lab.faults import stopped
from olympiad.lab.layout import OUTSIDE
from olympiad.marshal.grading.runs import jobs
from olympiad.marshal.hall.model.protocol import GRADING_NAMESPACE
from tests.lab.contest.contest import ANNA, BORIS, CHEN, FINAL, PRACTICE, TIEBREAK
from tests.marshal.grading.notebooks import notebook
from tests.staff.push.conftest import write
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("runs some thirty Jobs")]

WAIT = "import os, time\nwhile os.path.exists('/datasets/hold'): time.sleep(0.2)"
PRY = f"""
import os, socket, subprocess
assert not subprocess.getoutput('find / -name labels.csv -o -name score.py -path "*jury*" 2>&-')
for folder in ('/run/hand-in', '/tasks/graded', 'data', '/datasets'):
    assert os.statvfs(folder).f_flag & os.ST_RDONLY
for address in ('{OUTSIDE}', 6443), (os.environ['KUBERNETES_SERVICE_HOST'], 443):
    (link := socket.socket()).settimeout(1)
    assert link.connect_ex(address)
"""


@pytest.fixture
def task(contest, request):
    """In a round of its own, `graded` unless the test names another, since a round runs once."""
    name = getattr(request, "param", "graded")
    folder, rounds = contest.over().event.folder, [PRACTICE, FINAL, TIEBREAK]
    with contest.tried(rounds=[*rounds, {"name": name, "duration": "1h", "reset": False}]):
        try:
            contest.olympiad("task", "new", f"{name}/coils")
            contest.olympiad("push")
            yield folder / "tasks" / name / "coils"
        finally:
            (contest.lab.share / "datasets/hold").unlink(missing_ok=True)
            contest.over()
            shutil.rmtree(folder / "tasks" / name)
            contest.olympiad("push")
            (folder / "tasks").rmdir()
            contest.await_seats()


def code_of(file):
    cells = json.loads(file.read_text())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def running_runs(contest, priority=-100):
    pods = contest.get("pods", GRADING_NAMESPACE).values()
    pods = (pod for pod in pods if pod["spec"]["priority"] > priority)
    states = (each for pod in pods for each in pod["status"].get("initContainerStatuses", ()))
    return sum("running" in each["state"] for each in states)


def starter_of(contest, seat):
    """It returns when the file is there. Each seat hands out its own, up to half a second apart."""
    eventually((file := contest.home(seat) / "coils/solution.ipynb").exists)
    return file


def hand_in(contest, seat, *texts):
    """By `submit`, with no page open."""
    starter_of(contest, seat)
    with contest.kernel(seat) as kernel:
        for text in texts:
            kernel.run(f"open('coils/solution.ipynb', 'w').write({text!r})")
            assert "Received coils" in kernel.run("!submit coils")


def attempts(contest, seat):
    def settled():
        (task,) = visit.request("GET", "/_olympiad/hand-ins").json()["tasks"]
        told = [(each["verdict"], each["live"] or each["error"]) for each in task["attempts"]]
        return not {"waiting", "running"} & dict(told).keys() and told

    with contest.contestant(seat) as visit:
        return eventually(settled, seconds=180, pause=1)


def test_a_round_is_handed_in_run_scored_and_ranked(contest, task, tmp_path):
    """One story, since each part needs the last."""
    checked = contest.json("task", "check", "graded")
    starter, best = (each["final"] for each in checked["trials"])
    assert {each["verdict"] for each in checked["badOutputs"]} == {"invalid output"}
    assert [each.get("read_hidden") for each in contest.journal("run")[-2:]] == [True, True]
    assert 0.4 < starter < 0.7 < 0.9 < best

    contest.give("start", round="graded", seconds=3600)
    contest.running()
    good, live = code_of(task / "jury/solutions/solution.ipynb"), checked["trials"][1]["live"]
    his = starter_of(contest, CHEN)
    his.write_text(notebook(*code_of(task / "starter/solution.ipynb"), "'never handed in'"))
    hand_in(contest, ANNA, notebook(WAIT, PRY, *good), *[notebook(WAIT)] * 3)
    hand_in(contest, BORIS, notebook(WAIT, "x = b'x' * 2**31"), notebook(WAIT, "1 / 0"))
    nothing = "no output", "submission.csv"
    assert attempts(contest, ANNA) == [("scored", f"{live:g}"), *[nothing] * 3]
    assert attempts(contest, BORIS) == [("out of memory", None), ("error", "ZeroDivisionError")]

    contest.over()
    the_whole_hall(contest)
    write(task, {"jury/score.py": (task / "jury/score.py").read_text().replace("a == b", "a != b")})
    runs = len(contest.journal("run"))
    contest.olympiad("push", "--reason", "upside down")
    assert contest.json("grade", "--round", "graded")["verdicts"]["scored"] == 2
    assert len(contest.journal("run")) == runs

    told = contest.json("results", tmp_path / "results", "--round", "graded")
    assert {row["seat"]: (row["coils raw"], row["notes"]) for row in told["ranking"]} == {
        ANNA: (pytest.approx(1 - best), ""),
        BORIS: (None, "coils: error"),
        CHEN: (pytest.approx(1 - starter), "coils: frozen home"),
    }
    executed = tmp_path / f"results.jury/entrants/{ANNA}/graded/coils/executed.ipynb"
    assert "argmin" in executed.read_text()
    contest.olympiad("collect", tmp_path / "collection")
    assert len(list((tmp_path / "collection").glob("*/hand-ins/coils/*/solution.ipynb"))) == 6


def the_whole_hall(contest):
    """Five places are spare, so six runs that wait for each other need a seat's."""
    (hold := contest.lab.share / "datasets/hold").touch()
    contest.olympiad("rerun", "coils", "--reason", "a drill")
    contest.olympiad("grade", "--round", "graded", "--no-wait")
    eventually(lambda: running_runs(contest, priority=0) >= 6, seconds=180)
    # A seat's place is free a moment before its old pod is gone and its new one is made.
    eventually(lambda: any("nodeName" not in pod["spec"] for pod in contest.get("pods").values()))
    contest.lab.kubectl("delete", "pod", "-n", "olympiad-system", *contest.system("steward"))
    hold.unlink()
    contest.await_marshal()
    verdicts = {"scored": 2, "no output": 3, "out of memory": 1, "error": 1}
    assert contest.json("grade", "--round", "graded")["verdicts"] == verdicts
    contest.await_seats()


def test_the_api_server_takes_a_pod_that_avoids_workers(contest, tmp_path):
    for name, template in contest.get("podtemplates", GRADING_NAMESPACE).items():
        jobs._avoid(spec := template["template"]["spec"], ["worker-1", "worker-2"])
        metadata = {"name": name, "namespace": GRADING_NAMESPACE}
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
        write(tmp_path, {"pod.json": json.dumps(pod)})
        trying = "create", "--dry-run=server", "--output=json", f"--filename={tmp_path}/pod.json"
        assert contest.lab.kubectl(*trying).count("NotIn") == 2


@pytest.mark.release
@pytest.mark.parametrize("task", ["outage"], indirect=True)
def test_runs_that_end_while_the_api_server_is_away_get_their_own_verdicts(contest, task):
    """Nobody has run `task check`, so the steward must find out that the scorer works."""
    write(task, {"task.yaml": "{run: solution.ipynb, output: submission.csv, time: 20s}"})
    contest.olympiad("push")
    contest.give("start", round="outage", seconds=3600)
    contest.running()
    (hold := contest.lab.share / "datasets/hold").touch()
    before = len(contest.journal("interruption"))
    hand_in(contest, ANNA, notebook(WAIT, *code_of(task / "jury/solutions/solution.ipynb")))
    hand_in(contest, BORIS, notebook(WAIT, "open('submission.csv', 'wb').write(bytes([255]))"))
    eventually(lambda: running_runs(contest) == 2, seconds=60)
    with stopped(contest.lab, "^kube-apiserver"):
        hold.unlink()
        time.sleep(205)
    assert [verdict for verdict, _ in attempts(contest, ANNA)] == ["scored"]
    assert attempts(contest, BORIS) == [("invalid output", None)]
    assert not [each for each in contest.journal("interruption")[before:] if each["counts"]]
