"""`task check --local`, with the real programs. The lab checks the examples' notebooks."""

import json
import sys

import pytest

from tests.staff.push.conftest import read, write

READ = "int(open('dataset/test/n').read())"
TWO_SETS = {
    "task.yaml": "{run: a.py, data: dataset, replace: [test], parts: {low: 40, high: 60}}",
    "starter/a.py": f"import os\ndef f(): return {READ} + len(os.listdir('dataset/test'))",
    "data/test/n": "0",
    "data/test/leftover": "",
    "jury/live/data/test/n": "19",
    "jury/final/data/test/n": "49",
    "jury/judge.py": """def judge(solution, answers):
    return {"low": solution.call("f") / 100, "high": ValueError("it is too hard")}""",
}
PREDICTIONS = {
    "task.yaml": "{run: a.py, output: o, gpu: false}",
    "starter/a.py": "open('o', 'w').write(open('data/n').read())",
    "data/n": "1",
    "jury/data/n": "5",
    "jury/score.py": "def score(output, answers): return int(output.read_text())",
}


@pytest.fixture
def check(olympiad, tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "authors-cache"))
    return lambda *more: olympiad(
        "task", "check", "--local", "--cwd", tmp_path, "--python", sys.executable, *more
    )


def test_a_folder_alone_is_judged_on_each_set_part_by_part(check, tmp_path):
    write(tmp_path, TWO_SETS)
    told = json.loads(check("--json").out)
    ((starter,), (empty,)) = told["trials"], told["badOutputs"]
    assert (told["ok"], starter["live"], starter["final"]) == (True, 8, 20)
    assert [(it["raw"], it["invalid"]) for it in starter["parts"]] == [
        (0.5, None),
        (None, "it is too hard"),
    ]
    assert (empty["verdict"], empty["message"]) == ("invalid output", "it does not define f")


@pytest.mark.parametrize(("name", "status"), [("n", 0), ("misspelt", 1)])
def test_the_starter_tries_the_public_judge_on_the_public_data(check, tmp_path, name, status):
    judge = f"""def judge(solution, answers):
    assert solution.call("f") == int((answers / "{name}").read_text())
    return dict(low=0, high=0)"""
    write(tmp_path, TWO_SETS | {"public/judge.py": judge, "public/answers/n": "2"})
    done = check()
    assert (done.status, "no score on the public set" in done.out) == (status, bool(status))


def test_it_says_what_went_wrong_and_leaves_the_authors_files_alone(check, tmp_path):
    solutions = {
        "jury/solutions/blind.py": "open('o', 'w').write('9')",
        "jury/solutions/wild.py": "import os\nprint(os.environ['CUDA_VISIBLE_DEVICES'] or 'no GPU')"
        "\nopen('data/n', 'w').write('5'); 1 / 0",
    }
    write(task := tmp_path / "tasks/day/one", files := PREDICTIONS | solutions)
    done = check("day/one")
    assert (done.status, read(task)) == (1, files)
    assert "blind.py:\n  The hidden data was not used" in done.out
    assert "Its log ends:\n  no GPU" in done.out
    assert "empty output:\n  A contestant is told: the scorer could not read it" in done.out
    assert "starter:" not in done.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["day/two"], "there is no folder"),
        (["day/one/data"], "has no task with a task.yaml"),
        (["--python", "no-such-python"], "no-such-python is not a Python"),
    ],
)
def test_a_wrong_argument_is_named(check, tmp_path, arguments, words):
    write(tmp_path / "tasks/day/one", PREDICTIONS)
    done = check(*arguments)
    assert done.status
    assert words in done.err


def test_a_task_that_is_marked_by_hand_is_said_to_have_nothing_to_grade(check, tmp_path):
    write(tmp_path, {"task.yaml": "{marking: hand, submit: essay.md}", "starter/essay.md": ""})
    done = check()
    assert (done.status, "is marked by hand, so there is nothing to" in done.out) == (0, True)
