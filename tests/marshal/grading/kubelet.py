"""A stand-in for the kubelets that scores with the real program, and pretends to run."""

import json
import shutil
import tempfile
from pathlib import Path

from tests.marshal.grading.conftest import ended
from tests.marshal.grading.test_scorer import run_program
from tests.staff.push.conftest import write


def order_of(graded, name):
    spec = graded.jobs[name]["spec"]["template"]["spec"]
    (container,) = spec["initContainers" if name.startswith("run") else "containers"]
    return json.loads(container["args"][-1])


def run(graded, name, **report):
    """The output is the text of the file that would be run."""
    order = order_of(graded, name)
    text = (graded.mounted(name, "run")["/run/hand-in"] / order["run"]).read_bytes()
    kept = {f"output/{order['output']}": text, "log.txt": "said", "executed.ipynb": "{}"}
    write(graded.mounted(name, "keep")["/run/kept"], kept)
    graded.runs(name, **report)


def score(graded, name):
    mounts = graded.mounted(name, "score")
    with tempfile.TemporaryDirectory() as root:
        for path in ("jury", "output"):
            shutil.copytree(mounts[f"/{path}"], Path(root, path))
        report = run_program(Path(root), "score_output.py", **order_of(graded, name))
    graded.report(name, containerStatuses=ended(report))


def work(graded, **report):
    """End every Job, and those that follow from it. Returns their descriptions."""
    done = {}
    graded.settle()
    while name := next((each for each in graded.jobs if each not in done), None):
        done[name] = f"{name.partition('-')[0]} {graded.whose('')[name]}"
        run(graded, name, **report) if name.startswith("run") else score(graded, name)
    return list(done.values())
