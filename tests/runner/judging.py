"""The judge's and the runner's programs as two processes, each with a root of its own."""

import sys
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent, indent

from tests.marshal.grading.test_scorer import run_program
from tests.staff.push.conftest import write

SECRET = "swordfish"


def judged(top, judge, code, files=(), driver=None, python=sys.executable, **order):
    """The judge's report. `judge` is the body of its function, and `code` is the file that is run.

    The run's root is top/run, and the judge's is top/judge.
    """
    order = {"run": "a.py", "output": None, "seconds": 60, "judge_seconds": 60} | order
    order |= {"judged": True, "driver": bool(driver)}
    body = indent(dedent(judge).strip(), "    ")
    script = f"import time\nimport numpy as np\ndef judge(solution, answers):\n{body}\n"
    write(top / "judge", {"jury/judge.py": script, "jury/answers/word": SECRET})
    task = {"data/train": "public"} | ({"public/driver.py": dedent(driver)} if driver else {})
    own = {order["run"]: dedent(code)} if order["run"] else {}
    write(top / "run/run/hand-in", own | dict(files))
    (top / "socket").mkdir()
    for side in ("judge", "run"):
        write(top / side / "tasks/day/one", task)
        (top / side / "run").mkdir(exist_ok=True)
        (top / side / "run/judge").symlink_to(top / "socket")
    where = {"python": python, "path": f"{str(python).rpartition('/')[0]}:/usr/bin:/bin"}
    with ThreadPoolExecutor() as threads:
        run = threads.submit(run_program, top / "run", "run_hand_in.py", **where, **order)
        report = run_program(top / "judge", "judge_hand_in.py", **where, **order)
        run.result()
    return report


def told(report):
    """What of a report can reach the contestant."""
    words = report.get("message") or report.get("rejection") or report.get("error")
    return report["verdict"], report.get("final", words)


def log_of(top):
    return (top / "run/run/record/log.txt").read_text()
