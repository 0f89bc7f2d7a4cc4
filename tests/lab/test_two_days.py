"""A two-day event with every setting left at its default, and the upsets that real ones have.

The table was worked out beforehand. In `parity` the share of right labels gives the points; in
`loss` a raw 10 is worth none, and a raw 0 is worth 100.

| Who   | day-1/parity                    | day-2/loss           | day-2/parity                  |
|-------|---------------------------------|----------------------|-------------------------------|
| Anna  | 100: her next hand-in crashed   | 60                   | 50: her first one, on appeal  |
| Farid | He was a reserve                | 100: the jury's -0.5 | 100                           |
| Dina  | 50: as it was when she pressed  | Nothing              | 75: too large, but counted    |
| Boris | 75: saved, and never handed in  | He had left          | He had left                   |
| Chen  | Never came                      | Never came           | Never came                    |
| Emil  | 50: saved in his reopened seat  | 0: a raw 1e30        | Only the starter; disqualified|
"""

import json
import re
import shutil
import time

import pytest

from olympiad.lab.faults import stopped, without_power
from olympiad.marshal.clock.model.blackout import GAP_SECONDS
from olympiad.marshal.clock.model.started_round import Phase
from tests.lab.contest.contest import Contest
from tests.lab.hall.hall import new_cluster
from tests.marshal.grading.notebooks import notebook
from tests.pdf import pages
from tests.staff.push.conftest import write
from tests.waiting import eventually

pytestmark = [
    pytest.mark.lab,
    pytest.mark.slow("runs two days on a cluster of its own, with minutes of outages"),
    pytest.mark.release,
]

TABLE = [
    (1, "Anna", 100, 60, 50, 210),
    (2, "Farid", 0, 100, 100, 200),
    (3, "Dina", 50, 0, 75, 125),
    (4, "Boris", 75, 0, 0, 75),
    (None, "Chen", 0, 0, 0, 0),
    (None, "Emil", 50, 0, 0, 50),
]
ANNA, BORIS, CHEN, DINA, EMIL = (f"seat-0{number}" for number in range(1, 6))
FARID = BORIS
ROSTER = """name,code,seat,Diagnosis
Anna,K1,1,
Boris,K2,2,
Chen,K3,3,
Dina,K4,4,dyslexia
Emil,K5,5,
"""
ROUNDS = [{"name": "practice", "duration": "1h", "practice": True}] + [
    {"name": name, "duration": "1h", "required": ["parity/a.ipynb"]} for name in ("day-1", "day-2")
]
HOLD = "import os, time\nwhile os.path.exists('/datasets/hold'): time.sleep(0.2)"


def solution(right, heading="label", *more):
    """It gets that many of the 100 labels right, and never closes its output."""
    return notebook(
        HOLD,
        "ids = [int(line) for line in open('data/test.csv').read().split()[1:]]",
        f"out = open('out.csv', 'w'); print({heading!r}, file=out)",
        f"for n, id in enumerate(ids): print((id + (n >= {right})) % 2, file=out)",
        *more,
    )


def column(heading, values):
    return "\n".join([heading, *map(str, values)])


HIDDEN = [number**2 // 3 for number in range(100)]
PARITY = {
    "statement.md": "Is it odd?",
    "task.yaml": "{run: a.ipynb, output: out.csv, time: 20s, size: 1Mi, baseline: 0, target: 1}",
    "starter/a.ipynb": solution(40),
    "data/test.csv": column("id", range(100)),
    "jury/data/test.csv": column("id", HIDDEN),
    "jury/answers/labels.csv": column("label", (id % 2 for id in HIDDEN)),
    "jury/solutions/best.ipynb": solution(100, "label", "# The jury's"),
    "jury/score.py": """
import csv
def score(output, answers):
    files = output, answers / "labels.csv"
    given, right = ([row["label"] for row in csv.DictReader(each.open())] for each in files)
    return sum(a == b for a, b in zip(given, right, strict=True)) / len(right)
""",
}
LOSS = {
    "statement.md": "Guess a small number.",
    "task.yaml": "submit: guess.txt\nbetter: lower\n",
    "jury/score.py": "def score(output, answers): return float(output.read_text())",
}
WHY = "--reason", "an appeal of Anna's"


class Event(Contest):
    def start(self, round):
        """Everyone logs in with the slips that were printed before the practice."""
        self.olympiad("round", "start", round)
        text = "".join(pages(self.event.folder / f"slips-{round}.pdf"))
        self.passwords = dict(re.findall(r"(seat-\d+).*?Password\s+(\S+)", text, re.S))
        self._await(Phase.RUNNING)

    def end(self):
        self.olympiad("round", "end", "--yes")
        self.over()

    def save(self, seat, text, path="parity/a.ipynb"):
        eventually((self.home(seat) / path).parent.exists)
        with self.contestant(seat) as visit:
            file = {"type": "file", "format": "text", "content": text}
            visit.request("PUT", f"/api/contents/{path}", json=file).raise_for_status()

    def hand_in(self, seat, text, path="parity/a.ipynb"):
        self.save(seat, text, path)
        with self.kernel(seat) as kernel:
            assert "Received" in kernel.run(f"!submit {path.partition('/')[0]}")

    def verdicts(self, seat, count):
        """Those of their hand-ins of `parity`, once that many are graded."""

        def settled():
            tasks = visit.request("GET", "/_olympiad/hand-ins").json().get("tasks", ())
            made = [it for task in tasks if task["name"] == "parity" for it in task["attempts"]]
            said = [each["verdict"] for each in made]
            return len(said) == count and not {"waiting", "running", "fault"} & {*said} and said

        with self.contestant(seat) as visit:
            return eventually(settled, seconds=400, pause=1)

    def cautions(self):
        return " ".join(self.json("results", "table", status=1)["cautions"])


def test_the_table_is_the_one_worked_out_beforehand(supplies, beside_the_cache, tmp_path):
    with new_cluster(beside_the_cache / "two-days", supplies, 5) as lab_event:
        preparing(event := Event(lab_event))
        practice(event)
        the_first_day(event)
        overnight(event, tmp_path)
        the_second_day(event)
        appeals(event)
        signing(event, tmp_path)


def preparing(event):
    folder = event.event.folder
    write(folder, {"roster.csv": ROSTER})
    seats = {"count": None, "roster": "roster.csv", "memory": "700Mi", "readyTimeout": "5m"}
    event.event.set(seats=seats, rounds=ROUNDS)
    for place, files in {
        "day-1/parity": PARITY,
        "day-2/parity": PARITY,
        "day-2/loss": LOSS,
    }.items():
        write(folder / "tasks" / place, files)

    write(too_deep := folder / "tasks/day-1/parity/parity", PARITY)
    assert "day-1/parity/parity" in event.olympiad("plan", status=2)
    shutil.rmtree(too_deep)
    assert "baseline" in event.olympiad("plan", status=2)
    write(folder, {"tasks/day-2/loss/task.yaml": LOSS["task.yaml"] + "baseline: 10\ntarget: 0"})
    assert "Diagnosis" in event.olympiad("plan")

    event.deploy()
    event.olympiad("task", "check", "day-1")
    for round in ("practice", "day-1"):
        event.olympiad("slips", "--round", round)


def practice(event):
    event.start("practice")
    event.save(ANNA, "from the practice", "crib.txt")
    event.end()


def the_first_day(event):
    event.start("day-1")
    assert not (event.home(ANNA) / "crib.txt").exists()

    (hold := event.lab.share / "datasets/hold").touch()
    event.hand_in(ANNA, solution(100))
    eventually(lambda: '"running"' in json.dumps(event.get("pods", "olympiad-grading")), 120)
    with stopped(event.lab, "^kube-apiserver"):
        hold.unlink()
        time.sleep(205)
    eventually(lambda: event.run_olympiad("round", "status", status=None).returncode == 0, 120)
    assert event.verdicts(ANNA, 1) == ["scored"]
    event.hand_in(ANNA, notebook("1 / 0"))
    assert event.verdicts(ANNA, 2) == ["scored", "error"]

    event.hand_in(DINA, solution(100, "Label"))
    event.save(DINA, solution(50))
    with event.kernel(DINA) as kernel, stopped(event.lab, "^python -m olympiad.marshal steward"):
        kernel.run("import subprocess; subprocess.Popen(['submit', 'parity'])")
        time.sleep(15)
        event.save(DINA, solution(100))
    assert event.verdicts(DINA, 2) == ["invalid output", "scored"]
    event.save(BORIS, solution(75))
    event.save(EMIL, solution(25))

    with without_power(event.lab):
        time.sleep(GAP_SECONDS + 5)
    eventually(lambda: event.journal("blackout"), seconds=240)
    eventually(lambda: event.run_olympiad("status", status=None).returncode == 0, 120)
    event.await_seats()
    assert event.json("round", "status")["phase"] == "paused"
    event.olympiad("round", "resume")

    event.olympiad("seat", "suspend", 4, "--stop-clock", "--reason", "Dina is ill")
    assert "stopped clock" in event.olympiad("round", "end", "--yes", status=1)
    event.olympiad("seat", "resume", 4)
    event.end()

    event.olympiad("grade")
    assert event.json("results", "table")["final"]
    event.olympiad("seat", "extend", 5, "20m", "--reason", "Emil's keyboard was broken")
    event.save(EMIL, solution(50))
    event.end()
    assert f"not all is graded for {EMIL}" in event.cautions()


def overnight(event, elsewhere):
    """Boris goes home before anything is collected, and the first day's task is put away."""
    write(event.event.folder, {"roster.csv": ROSTER.replace("Boris,K2", "Farid,K6")})
    shutil.move(event.event.folder / "tasks/day-1", elsewhere)
    event.deploy()
    event.olympiad("push")
    event.olympiad("slips", "--round", "day-2")


def the_second_day(event):
    event.start("day-2")
    for seat, right in ((ANNA, 50), (ANNA, 25), (FARID, 100)):
        event.hand_in(seat, solution(right))
    for seat, guess in ((ANNA, "4"), (EMIL, "1e30")):
        event.hand_in(seat, guess, "loss/guess.txt")
    event.save(DINA, solution(75, "label", "# " + "x" * 2**20))
    event.olympiad("seat", "disqualify", 5, "--yes", "--reason", "Emil had a phone")
    event.end()


def appeals(event):
    said = event.olympiad("grade")
    assert "day-1:" in said
    assert f"{DINA}, parity, frozen home not graded" in said
    assert "day-1/parity, day-2/parity" in event.olympiad("count", 1, "parity", 1, *WHY, status=1)
    assert "50 points; was raw 0.25" in event.olympiad("count", 1, "day-2/parity", 1, *WHY)
    event.olympiad("count", 4, "day-2/parity", "frozen", *WHY)
    assert "Farid: now raw -0.5, 100 points" in event.olympiad("overrule", 2, "loss", "-0.5", *WHY)
    event.olympiad("grade")

    settings = event.event.folder / "tasks/day-2/parity/task.yaml"
    settings.write_text(PARITY["task.yaml"].replace("target: 1", "target: 0.5"))
    assert "differs from what was graded" in event.cautions()
    event.olympiad("push", status=None)
    settings.write_text(PARITY["task.yaml"])


def signing(event, kept):
    folder = event.event.folder
    for round in ("day-1", "day-2"):
        event.olympiad("collect", round, "--round", round)
    assert "is a collection" in event.olympiad("results", "day-1", status=2)
    assert json.loads((folder / f"day-1/{BORIS}/work/parity/a.ipynb").read_text()) == json.loads(
        solution(75)
    )
    assert "only the starter" in (folder / "day-1/manifest.json").read_text()

    print(event.olympiad("results", kept / "table"))
    told = event.json("results", kept / "table")
    tasks = "day-1/parity", "day-2/loss", "day-2/parity"
    columns = "rank", "name", *(f"{task} points" for task in tasks), "total"
    assert [tuple(row[each] for each in columns) for row in told["ranking"]] == TABLE
    assert told["final"]

    event.olympiad("results", kept / "blind", "--anonymous")
    event.olympiad("report", "day-1", "-o", kept / "report")
    words = {each: each.read_text() for each in kept.rglob("*.html")}
    assert not [page for page, text in words.items() if "dyslexia" in text]
    blind = [text for page, text in words.items() if "blind" in str(page.relative_to(kept))]
    assert (len(blind), re.findall("Anna|Emil|seat-0", "".join(blind))) == (8, [])
    event.olympiad("wipe", "--yes")
