"""How long `similar` takes on a collection of 462 people and six tasks, and what it finds.

usage: .venv/bin/python -m benchmarks.similar [HAND-INS]

Each person has that many hand-ins of each task, 60 by default. The last is a notebook of 150 lines
of starter and 300 of their own, which are real code from the installed packages. In each task five
people have instead half of someone else's lines, with other names and no comments.
"""

import json
import re
import resource
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.staff.similar.collection import Collection, notebook

PEOPLE, TASKS, CELLS = 462, [f"task-{n}" for n in range(1, 7)], 10
COPIED = {seat: seat + 200 for seat in range(11, 16)}


def cells() -> Iterator[str]:
    """Functions of about 30 lines. Few come from one file, whose functions are often alike."""
    seen = set()
    for file in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        for each in re.findall(r"(?ms)^ *def .*?(?=^ *(?:def|class) )", file.read_text("latin-1")):
            if 15 < each.count("\n") < 60 and each not in seen:
                seen.add(each)
                yield each


def disguised(cell: str) -> str:
    return re.sub(r"\b(\w+_\w+)\b", r"my_\1", re.sub(r"(?m)  # .*", "", cell))


def write(event: Path, hand_ins: int) -> Path:
    collection, every = Collection(event / "day", PEOPLE, TASKS), [*cells()]
    for task in TASKS:
        (folder := event / "tasks/day" / task / "starter").mkdir(parents=True)
        (folder / "solution.ipynb").write_text(notebook(*(starter := every[:5])))
        own = {n: [*islice(every, 5 + n, None, PEOPLE)][:CELLS] for n in range(1, PEOPLE + 1)}
        for copier, source in COPIED.items():
            own[copier][::2] = map(disguised, own[source][::2])
        for seat, last in own.items():
            for number in range(1, hand_ins + 1):
                text = notebook(*starter, *last) if number == hand_ins else str(number)
                about = {"task": task, "number": number, "verdict": "scored", "digest": ""}
                about["hand_in"] = collection.hand_in(seat, task, {"solution.ipynb": text})
                ran = collection.note("run", seat, **about)
                collection.note("score", seat, **about, of=ran, live=number, final=1)
    return Path(collection.seal())


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        kept, began = write(Path(temporary), int(next(iter(sys.argv[1:]), 60))), time.monotonic()
        command = sys.executable, "-m", "olympiad", "similar", kept, "--json", "--cwd", temporary
        told = json.loads(subprocess.check_output(command))
        seconds, used = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    wanted = [[f"seat-{copier}", f"seat-{source}"] for copier, source in COPIED.items()]
    found = sum(it["who"] in wanted for task in told["tasks"].values() for it in task["pairs"])
    print(f"{seconds:.0f} s, with {used.ru_utime + used.ru_stime:.0f} s of CPU time")
    print(f"{used.ru_maxrss >> 10} MiB in the largest process")
    print(f"{found} of {len(wanted) * len(TASKS)} copies are on the page")
