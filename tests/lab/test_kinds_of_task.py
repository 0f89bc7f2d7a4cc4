"""Judges, two sets, trials, extra slices and scorers with needs of their own, in real pods.

The hall has one worker with two seats, so runs have one spare place and one extra slice.
"""

import sys
from contextlib import ExitStack

import pytest

from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import VENUE_HOST
from tests.lab.hall.hall import ALLOWED_PORT, Hall, new_cluster
from tests.staff.push.conftest import write
from tests.staff.push.wheels import wheel
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("boots a cluster of its own")]

ANNA, BORIS = "seat-01", "seat-02"
KINDS = "predictions", "function", "interactive", "model"
LISTEN = f"import signal, socket; it = socket.create_server(('', {ALLOWED_PORT})); signal.pause()"
HELPERS = f"""
import glob, os, re, socket, subprocess, time
def compute():
    return sum(map(int, re.findall(r"MIG (\\d)g.20gb", subprocess.getoutput("nvidia-smi -L"))))
def reaches(host):
    (link := socket.socket()).settimeout(2)
    return not link.connect_ex((host, {ALLOWED_PORT}))
def programs():
    return "".join(open(each).read() for each in glob.glob("/proc/*/cmdline"))
"""
JUDGE = f"""{HELPERS}
def judge(solution, answers):
    open("/tmp/judge", "w").close()
    solution.largest = 2**20
    reply = solution.call("driven", int((answers / "n").read_text()))
    assert "run_hand_in" not in programs() and not compute()
    assert not os.path.exists("/tmp/run") and not os.path.exists("/home/jovyan/talk/a.py")
    return reply + 0.5
"""
TALK = {
    "task.yaml": "{run: a.py, submit: ['*.py'], time: 5m, timePerCall: 3s, baseline: 0, target: 9}",
    "starter/a.py": "def f(n): return 0",
    "data/set": "0",
    "jury/driver.py": "import solution\ndef driven(n): return solution.f(2 * n)",
    "public/judge.py": JUDGE,
    "public/answers/n": "1",
    "jury/judge.py": JUDGE + "# secret",
    "jury/live/answers/n": "10",
    "jury/live/data/set": "100",
    "jury/final/answers/n": "20",
    "jury/final/data/set": "200",
}
PRYING = f"""{HELPERS}
while os.path.exists("/datasets/hold"): time.sleep(0.2)
open("/tmp/run", "w").close()
assert not os.path.exists("/jury") and not os.path.exists("/tmp/judge")
assert "judge_hand_in" not in programs() and os.statvfs("/run/judge").f_flag & os.ST_RDONLY
def f(n):
    print("stray"); os.write(1, b"stray")
    return n + int(open("data/set").read())
"""
FAILING = {
    "def f(n):\n    while True: pass": "timed out",
    "import os\ndef f(n): os.abort()": "error",
    "def f(n): return 'one'": "invalid output",
    "def f(n): return bytes(2**21)": "invalid output",
}
WHICH = {
    "task.yaml": "{run: a.py, output: o, time: 5s, baseline: 0, target: 2}",
    "starter/a.py": HELPERS
    + "time.sleep(5 * (compute() < 2)); open('o','w').write(f'{compute()}')",
    "jury/score.py": "def score(o, _): return dict.fromkeys(('live', 'final'), int(o.read_text()))",
}
TOOLS = {
    "task.yaml": """
        run: a.py
        output: [big.bin, "notes/*"]
        outputSize: 1Gi
        gpu: false
        parts: {size: 1, note: 1, compute: 1, lost: 1}
        scorer: {gpu: true, time: 2m, allow: [assistant]}
        models: [models/weights]
        packages: [./wheels/lens-1.0-py3-none-any.whl]
    """,
    "models/weights": "7",
    "starter/a.py": f"""{HELPERS}
assert not reaches("{VENUE_HOST}")  # First, since kube-router leaves a new pod open for a moment.
import lens
assert not compute()
os.mkdir("notes"); open("notes/n", "w").write(open("models/weights").read())
open("big.bin", "w").truncate(260 * 2**20)
""",
    "jury/score.py": f"""{HELPERS}
import lens
def score(output, answers):
    time.sleep(3)  # By then kube-router has closed the pod.
    assert any(reaches("assistant.test") for _ in range(5))
    size, note = (output / "big.bin").stat().st_size >> 20, int((output / "notes/n").read_text())
    parts = dict(size=size, note=note, compute=min(1, compute()), lost=ValueError("it is lost"))
    return dict(live=parts, final=parts)
""",
}


@pytest.fixture(scope="module")
def hall(supplies, beside_the_cache, tmp_path_factory):
    assistant = {"name": "assistant", "cidr": VENUE_HOST, "ports": ALLOWED_PORT}
    with new_cluster(beside_the_cache / "kinds", supplies, 2, extra=True) as event:
        event.set(
            pools={"simulated": Hardware.for_seats(2, extra=True).pool | {"hosts": ["worker-1"]}},
            network={"allow": [assistant | {"hostnames": ["assistant.test"]}]},
            rounds=[{"name": name, "duration": "1h"} for name in ("day", "examples")],
        )
        for name, files in {"talk": TALK, "which": WHICH, "tools": TOOLS}.items():
            write(event.folder / "tasks/day" / name, files | {"statement.md": ""})
        wheel(event.folder / "tasks/day/tools/wheels", "lens", "1.0")
        (hall := Hall(event)).deploy()
        with hall.serving(
            tmp_path_factory.mktemp("assistant") / "log", sys.executable, "-c", LISTEN
        ):
            yield hall
        for kind in ("run", "score", "undecided", "interruption"):
            print(*hall.journal(kind), sep="\n")


class Contestant:
    def __init__(self, hall, seat, stack):
        self.visit = stack.enter_context(hall.contestant(seat))
        self.kernel = stack.enter_context(self.visit.kernel())
        eventually(lambda: len([*hall.home(seat).glob("*/a.py")]) == 3)

    def submit(self, task, code=None, *options):
        if code:
            self.kernel.run(f"open('{task}/a.py', 'w').write({code!r})")
        return self.kernel.run(f"!submit {task} {' '.join(options)}")

    def attempts(self, task):
        tasks = self.visit.request("GET", "/_olympiad/hand-ins").json()["tasks"]
        return next(each["attempts"] for each in tasks if each["name"] == task)

    def results(self, task):
        def settled():
            told = self.attempts(task)
            runs = [*told, *filter(None, (each["public"] for each in told))]
            return not {each["verdict"] for each in runs} & {"waiting", "running"} and told

        return eventually(settled, seconds=240, pause=0.5)


def test_each_kind_of_task_is_graded_live_and_then_for_the_ranking(hall, tmp_path):
    """One story, since a round runs once."""
    hall.olympiad("round", "start", "--yes")
    with ExitStack() as stack:
        anna, boris = (Contestant(hall, seat, stack) for seat in (ANNA, BORIS))
        an_extra_slice_is_used_while_the_spare_place_is_taken(hall, anna, boris)
        for code in FAILING:
            boris.submit("talk", code)
        anna.submit("tools")
        a_trial_shows_the_log_and_uses_no_attempt(anna)
        told = boris.results("talk")
        assert [each["verdict"] for each in told] == [*FAILING.values()]
        assert "too large" in told[-1]["public"]["message"]
        a_scorer_has_what_its_task_names_and_the_run_has_no_gpu(anna)
    assert final_runs(hall) == [0, 0]

    hall.olympiad("round", "end", "--yes")
    eventually(lambda: hall.json("round", "status")["phase"] == "over")
    hall.olympiad("grade")
    rows = {row["seat"]: row for row in hall.json("results", tmp_path / "results")["ranking"]}
    assert (rows[ANNA]["talk raw"], rows[BORIS]["which raw"]) == (2 * 20 + 200 + 0.5, 2)
    assert final_runs(hall) == [1, 1]
    assert not [each for each in hall.journal("interruption") if each["counts"]]


def final_runs(hall):
    sets = ([each.get("data_set") for each in hall.journal("run", it)] for it in (ANNA, BORIS))
    return [each.count("final") for each in sets]


def an_extra_slice_is_used_while_the_spare_place_is_taken(hall, anna, boris):
    (hold := hall.lab.share / "datasets/hold").touch()
    anna.kernel.run("open('talk/driver.py', 'w').write('def driven(n): return 1000')")
    anna.submit("talk", PRYING)
    eventually(lambda: anna.attempts("talk")[0]["verdict"] == "running")
    boris.submit("which")  # It takes longer there than `time`, but not twice as long.
    (told,) = boris.results("which")
    assert (told["verdict"], told["live"], told["on_extra"]) == ("scored", "1", True)
    hold.unlink()
    (told,) = anna.results("talk")
    assert (told["verdict"], told["live"], told["on_extra"]) == ("scored", "120.5", False)


def a_scorer_has_what_its_task_names_and_the_run_has_no_gpu(anna):
    (told,) = anna.results("tools")
    parts = {each["name"]: each["live"] or each["invalid"] for each in told["parts"]}
    assert parts == {"size": "260", "note": "7", "compute": "1", "lost": "it is lost"}, told


def a_trial_shows_the_log_and_uses_no_attempt(anna):
    said = anna.submit("talk", None, "--trial")
    assert "stray" in said
    assert "scored: 2.5" in said
    assert len(anna.attempts("talk")) == 1
    assert "which has no public judge" in anna.kernel.run("!judge which")


@pytest.mark.release
def test_the_hall_checks_an_example_of_each_kind_as_a_laptop_does(hall):
    def scores(*options):
        told = hall.json("task", "check", "examples", *options)
        every = told["trials"] + told["badOutputs"]
        return {(it["task"], it["trial"]): (it["verdict"], it["live"], it["final"]) for it in every}

    for kind in KINDS:
        hall.olympiad("task", "new", f"examples/{kind}", "--kind", kind)
    hall.olympiad("push")
    assert len(in_the_hall := scores()) == 14
    assert scores("--local") == in_the_hall
