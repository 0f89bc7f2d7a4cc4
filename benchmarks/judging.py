"""How much slower a judge's calls are than a bare Unix socket between two Python processes.

usage: python -m benchmarks.judging

The judge's and the runner's real programs grade a script. The judge itself times its calls and a
bare socket in turns, so that both meet the same machine, and the best turn of each counts.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from olympiad.components.grading.pods import FILES

SOLUTION = """
def add_one(number):
    return number + 1

def same(value):
    return value

def length(array):
    return len(array)
"""

ECHO = """
import socket, sys, numpy
link, size = socket.socket(fileno=int(sys.argv[1])), int(sys.argv[2])
while data := link.recv(65536):
    if data in (b"one way", b"both ways"):
        link.sendall(b"ready")
        link.recv_into(array := numpy.empty(size, "u1"), 0, socket.MSG_WAITALL)
        data = b"done" if data == b"one way" else array
    link.sendall(data)
"""

JUDGE = f"""
import socket, subprocess, sys, time, numpy

SIZE, TURNS = 10**8, 9

def judge(solution, answers):
    link, far = socket.socketpair()
    arguments = ["-c", {ECHO!r}, str(far.fileno()), str(SIZE)]
    subprocess.Popen([sys.executable, *arguments], pass_fds=[far.fileno()])
    array, row = numpy.ones(SIZE, "u1"), numpy.ones(16, "f4")

    def bare_small():
        link.sendall(b"41")
        link.recv(65536)

    def bare_large(way):
        link.sendall(way)
        link.recv(5)
        link.sendall(array)
        back = numpy.empty(4 if way == b"one way" else SIZE, "u1")
        link.recv_into(back, 0, socket.MSG_WAITALL)

    cases = (
        ("a small call", 3, 3000, lambda: solution.call("add_one", 41), bare_small),
        ("16 floats there and back", None, 1000, lambda: solution.call("same", row), bare_small),
        ("100 MB there", 1.5, 1, lambda: solution.call("length", array),
         lambda: bare_large(b"one way")),
        ("100 MB there and back", 1.5, 1, lambda: solution.call("same", array),
         lambda: bare_large(b"both ways")),
    )
    print(f"{{'':26}}{{'judge':>12}}{{'bare socket':>14}}{{'times':>7}}{{'target':>8}}")
    for name, target, count, *both in cases:
        turns = [[seconds(each, count) for each in both] for _ in range(TURNS)]
        ours, bare = (1e6 * min(each) for each in zip(*turns))
        times = f"{{ours / bare:7.2f}}{{target or '':>8}}"
        print(f"{{name:26}}{{ours:9,.1f}} µs{{bare:11,.1f}} µs{{times}}")
    sys.stdout.flush()
    return 0

def seconds(action, count):
    began = time.perf_counter()
    for _ in range(count):
        action()
    return (time.perf_counter() - began) / count
"""


def main() -> None:
    order = {"round": "day", "task": "one", "run": "a.py", "judged": True}
    text = json.dumps(order | {"seconds": 600, "judge_seconds": 600})
    with TemporaryDirectory() as top:
        programs = []
        for name in ("run_hand_in.py", "judge_hand_in.py"):
            _lay_out(root := Path(top, name[0]), Path(top, "socket"))
            places = {"SEAT_MOUNTS": root, "SEAT_HOME": root / "home", "SEAT_LOGIN": root}
            variables = {**os.environ, **places, "JUPYTER_RUNTIME_DIR": root}
            command = [sys.executable, str(root / "etc" / name), text]
            programs.append(
                subprocess.Popen(command, env={k: str(v) for k, v in variables.items()})
            )
        for each in programs:
            each.wait()
        if json.loads(report := (root / "dev/termination-log").read_text())["verdict"] != "scored":
            sys.exit(report)


def _lay_out(root: Path, socket: Path) -> None:
    for folder in ("etc", "home", "dev", "jury", "run/hand-in", "tasks/day/one", socket):
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "run/judge").symlink_to(socket)
    own = {"environment": "{}", "run/hand-in/a.py": SOLUTION, "jury/judge.py": JUDGE}
    for path, text in (own | {f"etc/{name}": text for name, text in FILES.items()}).items():
        (root / path).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
