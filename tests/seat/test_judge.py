"""The command `judge`, with a task's files as a push leaves them for a seat."""

import shutil
import subprocess
import sys

import pytest

from olympiad.components.workstation.settings import FILES
from olympiad.config.tasks.local_files import opened
from olympiad.config.tasks.task_folders import read_task
from tests.staff.push.conftest import write

JUDGE = """def judge(solution, answers):
    easy = solution.call("twice", int((answers / "n").read_text()))
    return {"easy": easy + 0, "hard": ValueError("it is too hard")}"""
JUDGED = {
    "task.yaml": "{run: a.py, timePerCall: 1s, parts: {easy: 1, hard: 1}}",
    "jury/judge.py": JUDGE,
    "jury/driver.py": "import solution\ndef twice(n): return 2 * solution.f(n)",
    "jury/answers/n": "100",
    "public/judge.py": JUDGE,
    "public/answers/n": "3",
}
SCORER = "def score(output, answers): return {'live': int(output.read_text()), 'final': 9}"
SCORED = {"task.yaml": "{run: a.py, output: o}", "jury/score.py": SCORER, "public/score.py": SCORER}


@pytest.fixture
def judge(tmp_path):
    def play(task, own, *arguments, folder="one", **variables):
        write(tmp_path / "authors/one", task)
        for path, file in read_task(tmp_path / "authors/one", "day")[0].items():
            if "/jury/" not in path:
                with opened(file) as data:
                    write(tmp_path, {path: data.read().decode()})
        write(tmp_path / "etc", FILES | {"bin/judge": FILES["judge.py"], "environment": "{}"})
        write(tmp_path / "home/one", own)
        places = {"SEAT_MOUNTS": "", "SEAT_HOME": "home", "SEAT_LOGIN": "etc"}
        places["JUPYTER_RUNTIME_DIR"] = "runtime"
        done = subprocess.run(
            [sys.executable, tmp_path / "etc/bin/judge", *arguments],
            cwd=tmp_path / "home" / folder,
            env={"PATH": "/bin"} | {name: tmp_path / it for name, it in places.items()} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        return done.returncode, done.stdout

    return play


def test_it_plays_the_public_judge_through_the_jurys_driver(judge):
    own = {"a.py": "def f(n): print('stray'); return n", "driver.py": "def twice(n): return 1000"}
    status, said = judge(JUDGED, own)
    assert (status, said.splitlines()[:2]) == (
        0,
        ["stray", "scored: easy: 6; hard: it is too hard"],
    )


@pytest.mark.parametrize(
    ("task", "own", "words"),
    [
        (JUDGED, {"a.py": "def f(n): return {}[n]"}, "KeyError: 3\nerror: KeyError\n"),
        (JUDGED, {"a.py": "def f(n): return 'x'"}, "invalid output: TypeError: can only concat"),
        (JUDGED, {"b.py": ""}, "a.py does not exist"),
        (SCORED, {"a.py": "", "o": "5"}, "no output: o was not written"),
        (SCORED | {"task.yaml": "{run: a.py, output: '*.o'}"}, {"a.py": "", "old.o": ""}, "no out"),
        ({**SCORED, "public/score.py": None}, {"a.py": ""}, "one has no public judge"),
    ],
    ids=["an exception", "a wrong type", "no code", "an old output", "old outputs", "no judge"],
)
def test_it_says_why_there_is_no_score(judge, task, own, words):
    status, said = judge({path: text for path, text in task.items() if text}, own)
    assert (status, words in said) == (1, True), said


def test_it_runs_the_code_for_a_public_scorer_from_any_folder_but_not_inside_a_run(judge):
    own = {"a.py": "open('o', 'w').write('7')"}
    assert judge(SCORED, own, "one", folder="") == (0, "scored: 7\n")
    assert judge(SCORED, own, OLYMPIAD_RUN="1") == (0, "")
    assert "Those with a public judge are: one." in judge(SCORED, own, folder="")[1]


def test_it_takes_the_round_that_was_last_handed_out_where_two_have_the_task(judge, tmp_path):
    judge(SCORED, own := {"a.py": "open('o', 'w').write('7')"})
    for round in ("a", "z"):
        shutil.copytree(tmp_path / "tasks/day", tmp_path / "tasks" / round)
        write(tmp_path / "tasks" / round, {"one/public/score.py": "def score(*_): return 0"})
    code = "from seat_starters import *; import sys; hand_out(*map(Path, sys.argv[1:]))"
    for round, score in (("a", 0), ("day", 7)):
        folders = tmp_path / "tasks" / round / "one", tmp_path / "home/one"
        subprocess.run([sys.executable, "-c", code, *folders], cwd=tmp_path / "etc", check=True)
        assert judge(SCORED, own) == (0, f"scored: {score}\n")


def test_a_scorer_of_several_outputs_gets_those_alone_as_in_a_run(judge):
    scorer = "def score(folder, _): return sum(int(it.read_text()) for it in folder.rglob('*.*'))"
    task = {"task.yaml": "{run: a.py, output: [x.n, 'more/*']}"}
    task |= dict.fromkeys(("jury/score.py", "public/score.py"), scorer)
    code = "open('x.n', 'w').write('1'); open('more/y.n', 'w').write('2')"
    assert judge(task, {"a.py": code, "more/old.n": "40"}) == (0, "scored: 3\n")
