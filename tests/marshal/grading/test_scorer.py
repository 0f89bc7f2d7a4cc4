"""The programs that keep and score an output, as processes of this machine."""

import json
import os
import subprocess
import sys

import pytest

from olympiad.components.grading.pods import FILES
from tests.staff.push.conftest import read, write


def run_program(root, name, python=sys.executable, path="/usr/bin:/bin", variables=(), **order):
    """With `root` for the pod's /. Returns its report."""
    write(root / "etc", FILES | {"site/sitecustomize.py": FILES["sitecustomize.py"]})
    write(root, {"environment": '{"FLAVOUR": "mint"}', "dev/termination-log": ""})
    for folder in ("home", "run/record", "run/kept", "runtime"):
        (root / folder).mkdir(parents=True, exist_ok=True)
    environment = {
        "SEAT_MOUNTS": root,
        "SEAT_HOME": root / "home",
        "SEAT_LOGIN": root,
        "PATH": path,
        **dict(variables),
    }
    environment |= dict.fromkeys(("JUPYTER_RUNTIME_DIR", "HOME", "IPYTHONDIR"), root / "runtime")
    order = {
        "round": "day",
        "task": "one",
        "run": "a.ipynb",
        "output": "out.csv",
        "largest": 2**28,
    } | order
    subprocess.run([python, root / "etc" / name, json.dumps(order)], env=environment, check=True)
    return json.loads((root / "dev/termination-log").read_text())


def scored(root, body, output="1", **order):
    lines = ("import json, os, sys\ndef score(output, answers):", "text = output.read_text()", body)
    script = "\n    ".join(lines)
    write(root, {"jury/score.py": script, "jury/answers/a": "2", "output/out.csv": output})
    report = run_program(root, "score_output.py", **order)
    return {name: value for name, value in report.items() if name != "seconds"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return int(text) / int((answers / 'a').read_text())", {"final": 0.5}),
        ("return {'live': 1, 'final': len(os.environ['FLAVOUR'])}", {"live": 1, "final": 4}),
        ("return {'final': 2}", {"final": 2}),
    ],
)
def test_a_bare_number_is_final_only_and_a_live_score_must_be_named(tmp_path, body, expected):
    assert scored(tmp_path, body) == {"verdict": "scored", **expected}


@pytest.mark.parametrize(
    ("body", "verdict", "may_be_the_outputs", "words"),
    [
        ("return float('nan')", "invalid output", True, "nan"),
        ("return {'live': 1, 'final': float('inf')}", "invalid output", True, "inf"),
        ("raise ValueError('no')", "invalid output", True, "no"),
        ("return 1 / 0", "fault", True, "ZeroDivisionError"),
        ("sys.exit(0)", "fault", True, "SystemExit"),
        ("json.loads('[')", "fault", True, "JSONDecodeError"),
        ("int('a')", "fault", True, "invalid literal"),
        ("raise OSError(116, 'Stale file handle')", "fault", False, "Stale"),
        ("return None", "fault", False, "must return a number"),
        ("return {'live': 1}", "fault", False, "must return a number"),
        ("return (", "fault", False, "SyntaxError"),
    ],
)
def test_what_is_not_a_score_is_reported_for_the_steward_to_judge(
    tmp_path, body, verdict, may_be_the_outputs, words
):
    report = scored(tmp_path, body)
    assert (report["verdict"], "rejection" in report) == (verdict, may_be_the_outputs)
    assert words in report["detail"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "raise ValueError(f'expected {20 * 20} rows, got {len(text)}')",
            "expected 400 rows, got 28",
        ),
        ("raise ValueError(f'unknown label {text}')", "unknown label … 11 22 33 …"),
        (
            "try: json.loads(text)\n    except Exception as e: raise ValueError(e)",
            "Expecting value: line 1 column 1 (char 0)",
        ),
    ],
)
def test_the_jurys_words_reach_the_contestant_but_not_the_outputs(tmp_path, body, message):
    assert scored(tmp_path, body, "secret кот 11 22 33 44 55 ##")["rejection"] == message


def test_a_published_metrics_words_reach_the_contestant_too(tmp_path):
    write(tmp_path, {"jury/metric.py": "def check(text, fail): fail(f'no such label: {text}')"})
    body = "def fail(why): raise ValueError(why)\n    import metric; metric.check(text, fail)"
    assert scored(tmp_path, body, "secret")["rejection"] == "no such label: …"


@pytest.mark.parametrize("run", ["a.ipynb", ""])
@pytest.mark.parametrize(
    ("body", "summary"),
    [
        ("float(text)", "ValueError: could not convert string to float"),
        ("json.loads(text)", "ValueError"),
        ("{}['label']", "KeyError: 'label'"),
        ("{'cat': 1}[(answers / 'a').read_text()]", "KeyError"),
        ("assert text == (right := (answers / 'a').read_text()), right", "AssertionError"),
        ("raise type(text, (OSError,), {})()", "OSError"),
    ],
)
def test_a_message_that_was_not_written_for_contestants_is_not_quoted(tmp_path, body, summary, run):
    report = scored(tmp_path, body, "secret", run=run)
    assert report["rejection"] == f"the scorer could not read it: {summary}"


def test_an_output_that_never_met_the_hidden_data_may_be_quoted(tmp_path):
    assert scored(tmp_path, "raise ValueError(text)", "cat", run="")["rejection"] == "cat"


def test_an_output_that_the_share_has_lost_is_not_the_contestants_fault(tmp_path):
    write(tmp_path, {"jury/score.py": "def score(output, answers): output.read_text()"})
    report = run_program(tmp_path, "score_output.py", of_a_run=True)
    assert (report["verdict"], "rejection" in report) == ("fault", False)


def test_a_scorer_finds_the_events_models_by_name(tmp_path):
    write(tmp_path, {"opt/olympiad/hub/models--us--tiny/refs/main": "7"})
    body = "return open(os.environ['HF_HUB_CACHE'] + '/models--us--tiny/refs/main').read()"
    assert scored(tmp_path, body)["final"] == 7


@pytest.mark.parametrize(
    ("make", "verdict"),
    [
        (lambda path: path.write_text("1"), "ran"),
        (lambda path: None, "no output"),
        (lambda path: path.symlink_to("/etc/passwd"), "invalid output"),
        (lambda path: path.parent.rmdir() or path.parent.symlink_to("/etc"), "invalid output"),
        (lambda path: path.mkdir(), "invalid output"),
        (os.mkfifo, "invalid output"),
        (lambda path: path.touch() or os.truncate(path, 2**30), "invalid output"),
    ],
)
def test_only_a_plain_file_is_kept_as_the_output(tmp_path, make, verdict):
    (folder := tmp_path / "home/one/out").mkdir(parents=True)
    make(folder / "passwd")
    write(tmp_path, {"run/record/log.txt": "said"})
    (tmp_path / "run/record/executed.ipynb").symlink_to("/etc/passwd")
    assert run_program(tmp_path, "keep_output.py", output="out/passwd")["verdict"] == verdict
    output = {"output/out/passwd": "1"} if verdict == "ran" else {}
    assert read(tmp_path / "run/kept") == {"log.txt": "said"} | output


def test_a_long_traceback_keeps_the_line_of_the_scorer(tmp_path):
    body = "import tomllib; tomllib.loads('a = [[[[[[1 2')"
    detail = scored(tmp_path, body)["detail"]
    assert f'File "score.py", line 4, in score\n    {body}\n' in detail
    assert detail.endswith("TOMLDecodeError: Unclosed array (at line 1, column 13)\n")
    assert len(detail) <= 700


def test_a_library_that_is_missing_or_refuses_is_named_plainly(tmp_path):
    told = scored(tmp_path / "a", "import zipfile; zipfile.ZipFile(output)")
    assert told["rejection"] == "the scorer could not read it: BadZipFile"
    told = scored(tmp_path / "b", "pass\nimport absent")
    assert told["detail"].count("File") == 1
    assert told["detail"].endswith("No module named 'absent'\n")
