"""The program that runs a hand-in, with a real kernel and no cluster, on what contestants write."""

import json

import pytest

from tests.marshal.grading.notebooks import notebook
from tests.marshal.grading.test_scorer import run_program
from tests.runner.judging import judged, log_of, told
from tests.staff.push.conftest import write

pytestmark = pytest.mark.lab


@pytest.fixture
def run(jupyterlab, tmp_path):
    def run(name, text, seconds=120, **order):
        task = {"data/test": "hidden", "starter/helper.py": "A = 1", "starter/out.csv": "a sample"}
        write(tmp_path / "tasks/day/one", task)
        write(tmp_path, {f"run/hand-in/{name}": text})
        where = {"python": jupyterlab / "bin/python", "path": f"{jupyterlab}/bin:/usr/bin:/bin"}
        order |= {"run": name, "seconds": seconds}
        run.report = report = run_program(tmp_path, "run_hand_in.py", **where, **order)
        return tuple(report.get(name) for name in ("verdict", "error", "cell"))

    return run


def test_ordinary_messes_that_do_no_harm_on_a_seat_do_none_in_a_run(run, tmp_path):
    cells = (
        "!pip install --no-index a-package",
        "for _ in range(10_000): print('x' * 100_000)",
        "from IPython.display import HTML\nfor _ in range(40): display(HTML('x' * 10**6))",
        "import asyncio, helper, os, subprocess\nawait asyncio.sleep(0)",
        "subprocess.Popen(['sleep', '20'])",
        "data = open(os.path.expanduser('~/one/data/test')).read()",
        "open('out.csv', 'x').write(data + os.environ['FLAVOUR'])",
    )
    assert run("a.ipynb", notebook(*cells, kernel="conda-env-mine")) == ("ran", None, None)
    assert (tmp_path / "home/one/out.csv").read_text() == "hiddenmint"
    executed = (tmp_path / "run/record/executed.ipynb").read_text()
    assert len(executed) < 2**25
    assert json.loads(executed)["cells"][-1]["execution_count"] == len(cells)
    assert executed.count("The rest of what was printed is left out") == 1
    assert "This seat has no internet" in (tmp_path / "run/record/log.txt").read_text()


def test_a_notebook_has_a_seats_kernel_folder_and_habits(run, tmp_path):
    cells = (
        "import argparse, os\n(p := argparse.ArgumentParser()).add_argument('-f'); p.parse_args()",
        "assert os.getcwd().endswith('one/src') and __session__.endswith('src/a.ipynb')",
        "display({'text/plain': 'a', 'application/x.mine': {'b': 1}}, raw=True)",
        "1 / 0",
        "print('x' * 2**21)",
        "%%capture caught\nprint('hello')",
        "assert not os.system('./tool.sh')",
        "never_closed = open('../out.csv', 'w'); never_closed.write(caught.stdout)",
    )
    saved = json.loads(notebook(*cells))
    saved["cells"][4]["metadata"]["tags"] = ["raises-exception"]
    write(tmp_path, {"run/hand-in/src/tool.sh": "#!/bin/sh"})
    assert run("src/a.ipynb", f"\ufeff{json.dumps(saved)}") == ("ran", None, None)
    assert (tmp_path / "home/one/out.csv").read_text() == "hello\n"


@pytest.mark.parametrize("leave", ["import sys; sys.exit(0)", "exit()"])
def test_a_notebook_may_end_early_as_a_script_may(run, tmp_path, leave):
    cells = f"out = open('out.csv', 'w'); out.write('whole')\n{leave}", "1 / 0"
    assert run("a.ipynb", notebook(*cells)) == ("ran", None, None)
    assert (tmp_path / "home/one/out.csv").read_text() == "whole"


@pytest.mark.parametrize(
    ("line", "is_seen"),
    [("cat data/test", True), ("ls data/set", True), ("ls data/ data/t*", False)],
)
def test_a_trial_reports_whether_any_program_opened_the_hidden_data(run, tmp_path, line, is_seen):
    write(tmp_path / "tasks/day/one/data", {"train": "public", "set/a": "hidden"})
    run("a.py", f"import os; os.system('cat data/train; {line}')", hidden=["test", "set/a"])
    assert run.report["read_hidden"] is is_seen


def test_a_run_reports_how_long_it_stood_still(run):
    stop, go_on = (f"os.kill(os.getppid(), signal.{name})" for name in ("SIGSTOP", "SIGCONT"))
    run("a.py", f"import os, signal, time; {stop}; time.sleep(2); {go_on}")
    assert run.report["stalled"] >= 2


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.ipynb", notebook("1", "input()"), ("error", "StdinNotImplementedError", 2)),
        ("a.ipynb", notebook("open('../mine.csv')"), ("error", "FileNotFoundError", 1)),
        ("a.ipynb", notebook("import os; os._exit(9)", "1"), ("error", "DeadKernelError", 1)),
        ("a.ipynb", notebook("bytearray(2**60)"), ("out of memory", "MemoryError", 1)),
        ("a.ipynb", notebook("raise SystemExit(2)"), ("error", "SystemExit", 1)),
        ("a.ipynb", notebook("raise OSError('not out of memory')"), ("error", "OSError", 1)),
        ("a.py", "raise RuntimeError('not out of memory')", ("error", "RuntimeError", None)),
        ("a.py", "print('MemoryError: no'); exit(1)", ("error", "SystemExit", None)),
        ("a.ipynb", '{"cells": ', ("error", "NotANotebook", None)),
        ("a.py", "import helper; print(helper.A)", ("ran", None, None)),
        ("a.py", "input()", ("error", "EOFError", None)),
        (
            "a.py",
            "raise RuntimeError('CUDA out of memory')",
            ("out of memory", "RuntimeError", None),
        ),
    ],
    ids=lambda value: value[1] if isinstance(value, tuple) else "",
)
def test_a_failure_is_named_with_its_cell(run, name, text, expected):
    assert run(name, text) == expected


@pytest.mark.parametrize("name", ["a.ipynb", "a.py"])
def test_an_endless_loop_times_out_and_what_it_printed_is_kept(run, tmp_path, name):
    code = "print('begun', flush=True)\nwhile True: print('x' * 1000)"
    text = notebook(code) if name == "a.ipynb" else code
    assert run(name, text, seconds=3) == ("timed out", None, None)
    log = (tmp_path / "run/record/log.txt").read_text()
    assert "begun" in log
    assert len(log) < 2**22


def judged_notebook(jupyterlab, top, judge, *cells, **more):
    python = jupyterlab / "bin/python"
    return told(judged(top, judge, notebook(*cells), python=python, run="a.ipynb", **more))


def test_a_judge_calls_a_notebook_in_its_kernel_through_a_driver(jupyterlab, tmp_path):
    cells = (
        "import helper\nFINAL = False\n!echo stray\nfirst = ask(helper.A)",
        "import pickle\nclass Model:\n  def __call__(self, x): print('inside'); return x * first",
        "pickle.dump(Model(), open('model.pkl', 'wb')); assert FINAL and __session__",
    )
    driver = "import pickle, solution; model = pickle.load(open('model.pkl', 'rb')); solution.FINAL"
    judge = """
        solution.pin("FINAL", True); solution.offer("ask", lambda n: n + 1)
        return solution.call("model", np.ones(10**6)).sum()
    """
    more = {"driver": driver, "files": {"helper.py": "A = 1", "ipykernel_launcher.py": "1 / 0"}}
    assert judged_notebook(jupyterlab, tmp_path, judge, *cells, **more) == ("scored", 2e6)
    assert log_of(tmp_path).split() == ["stray", "inside"]


def test_a_notebook_plays_over_its_standard_streams(jupyterlab, tmp_path):
    cells = (
        "import sys\nfirst = int(input('a prompt')); print('chatter', file=sys.stderr); first",
        "if '__file__' in globals():\n  for line in sys.stdin: print(first + int(line))",
    )
    judge = "solution.send(1); solution.send(2); return int(solution.receive())"
    assert judged_notebook(jupyterlab, tmp_path, judge, *cells) == ("scored", 3)
    assert "chatter" in log_of(tmp_path)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("1 / 0", ("error", "ZeroDivisionError")),
        ("import os\ndef f(): os.abort()", ("error", "DeadKernelError")),
        ("def f():\n  while True: print('x' * 1000)", ("timed out", None)),
    ],
    ids=["a cell", "the kernel", "a loop"],
)
def test_a_judged_notebooks_failure_is_named(jupyterlab, tmp_path, cell, expected):
    judge = "return solution.call('f')"
    assert judged_notebook(jupyterlab, tmp_path, judge, cell, call_seconds=2) == expected
