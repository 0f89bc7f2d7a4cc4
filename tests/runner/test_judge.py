"""A judge that talks to a script. Notebooks need a kernel, and are in lab/page/test_runner.py."""

import pytest

from tests.marshal.grading.test_scorer import run_program
from tests.runner.judging import SECRET, judged, log_of, told
from tests.staff.push.conftest import write

CALL, READ = "return solution.call('f')", "solution.send('go'); return float(solution.receive())"
FORGE = """
import gc, os, time, judge_link
def forge(*pieces):
    link = [it for it in gc.get_objects() if isinstance(it, judge_link.Link)][0]
    link.write(pieces)
"""
MALFORMED = "invalid output", "it sent the judge a malformed message"
TOO_LARGE = "invalid output", "its reply is too large, or nested too deeply"


def test_a_judge_uses_functions_classes_objects_and_variables(tmp_path):
    code = """
        import numpy as np
        print("stray"); RATE, FINAL, dropped = 0.5, False, []
        FINAL: bool = False
        def scale(array, by=1): print("stray"); return array * by, np.float32(by)
        def make(): return Counter(10)
        def total(counter): return counter.count
        class Counter:
            def __init__(self, count): self.count = count
            def add(self, more): self.count += more; return self.count
            def eval(self): return self
            def __call__(self): return -self.count
            def __del__(self): dropped.append(self.count)
        shared = Counter(7)
        if __name__ == "__main__": raise SystemExit("the contestant's own test")
    """
    judge = """
        solution.pin("FINAL", True)
        array, by = solution.call("scale", np.eye(2), by=3)
        assert (array.tolist(), by) == ([[3, 0], [0, 3]], 3)
        one, two = solution.call("Counter", 1), solution.keep("make")
        assert (one.add(1), two.call("add", 1), one.eval()()) == (2, 11, -2)
        assert solution.call("total", two) == solution.get(two.count) == 11
        assert solution.call("shared.add", 1) == solution.find("shared").add(0) == 8
        del two
        assert solution.get("dropped") == [11] and solution.get("FINAL") is True
        assert (solution.data / "train").read_text() == "public"
        return solution.get("RATE")
    """
    assert told(report := judged(tmp_path, judge, code)) == ("scored", 0.5), report
    assert log_of(tmp_path) == "stray\nstray\n"


def test_an_oracle_is_there_from_the_first_line_in_any_module_and_thread(tmp_path):
    code = """
        import helper
        from concurrent.futures import ThreadPoolExecutor
        first = helper.twice(1)
        def ask(number): return "a stand-in for the seat"
        def f(given): return first + sum(ThreadPoolExecutor(4).map(ask, range(100))) + given(n=5)
    """
    judge = """
        solution.offer("ask", lambda number: 2 * number)
        solution.start()
        return solution.call("f", solution.offer("later", lambda n: -n))
    """
    report = judged(tmp_path, judge, code, {"helper.py": "def twice(n): return ask(n)"})
    assert told(report) == ("scored", 2 + 9900 - 5)


@pytest.mark.parametrize("where", ["def f():", "if True:"])
def test_an_oracles_refusal_stands_and_tells_the_code_nothing(tmp_path, where):
    code = f"{where}\n  try: ask()\n  except Exception as error: print(repr(error)); raise"
    judge = f"""
        def ask(): raise ValueError("too many questions about " + (answers / "word").read_text())
        solution.offer("ask", ask); {CALL}
    """
    report = judged(tmp_path, judge, code)
    assert told(report) == ("invalid output", "too many questions about …")
    assert where == "if True:" or not report["failures"]
    assert "Refused" in log_of(tmp_path)
    assert SECRET not in log_of(tmp_path)


def test_a_script_plays_over_its_standard_streams_without_flushing(tmp_path):
    code = """
        import sys
        if __name__ == "__main__":
            print("chatter", file=sys.stderr); print(input().upper())
            sys.stdout.buffer.write(b"bytes\\n")
            print(sum(map(int, sys.stdin)), end="")
    """
    judge = """
        solution.send("żółw"); assert solution.receive() == "ŻÓŁW"
        assert solution.receive() == "bytes"
        solution.send(1); solution.send("2\\n"); solution.end_input()
        total = solution.receive(); time.sleep(0.1); solution.send("bye")
        return int(total)
    """
    assert told(judged(tmp_path, judge, code)) == ("scored", 3)
    assert log_of(tmp_path) == "chatter\n"


@pytest.mark.parametrize(
    ("judge", "code", "expected"),
    [
        (CALL, "def f(): return {}['x']", ("error", "KeyError")),
        (CALL, "import nothing", ("error", "ModuleNotFoundError")),
        (CALL, "def f(): bytearray(2**60)", ("out of memory", "MemoryError")),
        (CALL, "import os\ndef f(): os.system('sleep 9 &'); os.abort()", ("error", "SystemExit")),
        (CALL, "def g(): pass", ("invalid output", "it does not define f")),
        (CALL, "def f(): return f", ("invalid output", "what f gave is not plain data")),
        (CALL, "exit()", ("invalid output", "it ended before it had answered the judge")),
        (CALL, "def f(): return 'x' * 2**25", TOO_LARGE),
        (CALL, FORGE + "def f(): forge(b'\\0\\0\\0\\1{')", MALFORMED),
        (CALL, FORGE + "def f(): forge(*judge_link.pack(['returned', 7, 1]))", MALFORMED),
        (CALL, FORGE + "def f(): forge(*judge_link.pack(['ask', 'open', None]))", MALFORMED),
        (
            CALL,
            FORGE + "def f(): forge(*judge_link.pack(['missing', 1, 'solution call 7']))",
            ("invalid output", "it does not define f"),
        ),
        (READ, "input(); 1 / 0", ("error", "ZeroDivisionError")),
        (READ, "pass", ("invalid output", "it ended before it had answered the judge")),
        (READ, "print('x' * 2**26)", ("invalid output", "it printed a line of over 32 MiB")),
    ],
    ids=lambda it: it[-30:] if isinstance(it, str) else it[0],
)
def test_a_contestants_failure_is_theirs(tmp_path, judge, code, expected):
    report = judged(tmp_path, judge, code)
    assert told(report) == expected
    assert "rejection" not in report


@pytest.mark.parametrize(
    ("judge", "code"),
    [
        ("return solution.call('f') + 1", "def f(): return 'one'"),
        (CALL, "def f(): return 'one'"),
        (READ, "print('hello'); print(1)"),
        (f"solution.offer('ask', lambda: 1); {CALL}", "def f(): ask(1, 2)"),
    ],
)
def test_a_reply_that_trips_the_judge_is_left_to_the_reference_solutions(tmp_path, judge, code):
    """With a `rejection`, blame.py calls it an invalid output if the judge has scored others."""
    assert not {"one", "hello"} & {*judged(tmp_path, judge, code)["rejection"].split()}


@pytest.mark.parametrize(
    ("judge", "driver", "words"),
    [
        ("return (", None, "SyntaxError"),
        ("raise ValueError('before any call')", None, "before any call"),
        ("solution.call('f'); solution.send('x')", None, "either call()"),
        ("try: solution.start()\nexcept solution.Failed: return 0", "(", "driver.py is broken"),
    ],
)
def test_a_broken_judge_is_a_fault(tmp_path, judge, driver, words):
    report = judged(tmp_path, judge, "def f(): return 1", driver=driver)
    assert told(report) == ("fault", None)
    assert words in report["detail"]


def test_a_name_that_holds_a_secret_is_not_shown(tmp_path):
    report = judged(tmp_path, "solution.call((answers / 'word').read_text())", "")
    assert told(report) == ("invalid output", "it does not define …")


def test_a_handle_for_what_the_code_lacks_fails_that_call_alone(tmp_path):
    judge = """
        scores, big = {}, np.ones(2**20)
        solution.offer("ask", lambda: [solution.find("gift"), big])
        for part, name in dict(a="model", b="shared.weights", c="shared", d="f").items():
            try: scores[part] = solution.call("f", solution.find(name), big)
            except solution.Failed as error: scores[part] = error
        return scores
    """
    code = "shared = 1\ndef f(one, big): return ask() if one is f else one + big[-1]"
    assert [*judged(tmp_path, judge, code, parts=[*"abcd"])["parts"]["final"].values()] == [
        "it does not define model",
        "it does not define shared.weights",
        2,
        "error",
    ]


def test_a_part_that_fails_leaves_the_others_and_says_no_more_than_its_verdict(tmp_path):
    judge = """
        scores = {}
        for name in ("a", "b", "c"):
            try: scores[name] = solution.call(name)
            except solution.Failed as error: scores[name] = error
        return scores
    """
    code = "def a(): return 1\ndef b(): raise ValueError('smuggled')"
    report = judged(tmp_path, judge, code, parts=["a", "b", "c"])
    assert report["parts"] == {"final": {"a": 1, "b": "error", "c": "it does not define c"}}
    assert report["failures"] == ["ValueError"]
    report = judged(tmp_path / "none", judge, "1 / 0", parts=["a", "b", "c"])
    assert told(report) == ("error", "ZeroDivisionError")


def test_a_judge_may_go_on_after_a_call_that_failed(tmp_path):
    judge = """
        try: solution.call("f", 0)
        except Exception: return solution.call("f", 4)
    """
    assert told(judged(tmp_path, judge, "def f(n): return 1 / n")) == ("scored", 0.25)
    assert "ZeroDivisionError" in log_of(tmp_path)


@pytest.mark.parametrize(
    ("judge", "code", "limits", "words"),
    [
        (CALL, "while True: pass", {"seconds": 0.3}, "it took more than 0.3 s"),
        (CALL, FORGE + "def f(): forge(b'\\0\\0\\1\\0['); time.sleep(99)", {}, "one call"),
        (f"solution.offer('ask', int); {CALL}", "def f():\n while 1: ask()", {}, "one call"),
        ("while True: solution.send('x' * 999)", "while True: 1", {"seconds": 0.3}, "it took"),
        (
            "while True:\n try: solution.call('f')\n except Exception: pass",
            "import time\ndef f(): time.sleep(0.01)",
            {"seconds": 0.5, "call_seconds": None},
            "it took",
        ),
        (
            f"solution.offer('ask', lambda: time.sleep(0.05)); {CALL}",
            "while True: ask()",
            {"judge_seconds": 2},
            "the judge's own time",
        ),
    ],
    ids=["loading", "half a reply", "asking", "not reading", "many calls", "a slow oracle"],
)
def test_a_hang_times_out(tmp_path, judge, code, limits, words):
    report = judged(tmp_path, judge, code, **{"call_seconds": 0.2} | limits)
    assert told(report) == ("timed out", None)
    assert words in report["detail"]


def test_a_judge_may_score_what_was_done_in_time(tmp_path):
    judge = """
        done = 0
        for seconds in (0, 0, 99, 0):
            try: solution.call("time.sleep", seconds); done += 1
            except solution.Failed: pass
        return done
    """
    report = judged(tmp_path, judge, "import time", call_seconds=0.5)
    assert (told(report), report["failures"]) == (("scored", 2), ["timed out"])


def test_the_judges_time_and_the_codes_start_are_not_a_calls(tmp_path):
    judge = f"solution.offer('ask', lambda: time.sleep(1.2)); {CALL}"
    code = "import time; time.sleep(0.6)\ndef f(): return ask() or 1"
    assert told(judged(tmp_path, judge, code, call_seconds=0.5)) == ("scored", 1)


def test_a_judge_that_hangs_is_stopped(tmp_path):
    report = judged(tmp_path, "while True: pass", "", judge_seconds=0.1)
    assert (told(report), report["is_overdue"]) == (("fault", None), True)


DRIVER = """
    import solution
    def f(): return solution.f() + 1
    if __name__ == "__main__":
        open("out.csv", "w").write(str(f())); print(f())
"""
IMPOSTORS = dict.fromkeys(("driver.py", "public/driver.py", "run_solution.py"), "f = lambda: 100")


@pytest.mark.parametrize("judge", [CALL, READ])
def test_the_driver_is_the_jurys_whatever_is_handed_in(tmp_path, judge):
    code = "print('stray')\ndef f(): return 1"
    assert told(judged(tmp_path, judge, code, IMPOSTORS, DRIVER)) == ("scored", 2)


def test_a_driver_loads_a_saved_model_with_no_other_code(tmp_path):
    driver = "import pickle; model = pickle.load(open('model.pkl', 'rb'))"
    files = {"model.pkl": "(lp0\nI7\na."}
    report = judged(tmp_path, "return solution.call('model.pop')", "", files, driver, run=None)
    assert told(report) == ("scored", 7)


def test_a_driver_can_write_the_output_of_a_task_with_a_scorer(tmp_path):
    driver = "import solution; open('out.csv', 'x').write(solution.A)"
    write(tmp_path, {"tasks/day/one/public/driver.py": driver, "run/hand-in/a.py": "A = 'mine'"})
    report = run_program(tmp_path, "run_hand_in.py", run="a.py", seconds=60, driver=True)
    assert (report["verdict"], (tmp_path / "home/one/out.csv").read_text()) == ("ran", "mine")


def test_every_output_that_came_with_a_hand_in_is_removed_but_no_data(tmp_path):
    write(tmp_path, {"tasks/day/one/data/a.npy": "", "tasks/day/one/starter/out/b.npy": ""})
    write(tmp_path / "run/hand-in", {"a.py": "", "[c].csv": "", "d.csv": ""})
    run_program(tmp_path, "run_hand_in.py", run="a.py", seconds=60, output=["*/*.npy", "[c].csv"])
    left = {each.name for it in ("*", "*/*") for each in (tmp_path / "home/one").glob(it)}
    assert left == {"a.py", "d.csv", "data", "a.npy", "out", ".starter.json"}


def test_a_trial_gets_the_whole_traceback_in_a_report_that_fits(tmp_path):
    write(tmp_path, {"tasks/day/one/data/a": "", "run/hand-in/a.py": "def f(): {}[1]\nf()"})
    report = run_program(tmp_path, "run_hand_in.py", run="a.py", seconds=60, trial=True)
    assert ("line 2" in report["detail"], report["detail"][-12:]) == (True, "KeyError: 1\n")
    judged(tmp_path / "b", CALL, "def f(): raise OSError('\\1😀' * 9000)")
    assert (tmp_path / "b/judge/dev/termination-log").stat().st_size <= 4096


@pytest.mark.parametrize(
    ("code", "driver", "expected"),
    [
        ("if __name__ == '__main__': 1 / 0", "if __name__ == '__main__': 1 / 0", ("ran", None)),
        ("while True: print(input())", "1 / 0", ("ran", None)),
        ("import nothing", "", ("error", "ModuleNotFoundError")),
        ("", "import io, pickle; pickle.load(io.BytesIO())", ("error", "EOFError")),
    ],
)
def test_with_no_public_judge_a_trial_only_loads_the_code(tmp_path, code, driver, expected):
    write(tmp_path, {"tasks/day/one/public/driver.py": driver, "run/hand-in/a.py": code})
    order = {"run": "a.py", "seconds": 60, "driver": True, "unjudged": True}
    assert told(run_program(tmp_path, "run_hand_in.py", **order)) == expected
