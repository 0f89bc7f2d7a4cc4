#!/usr/bin/env python
"""usage: judge [TASK]    try your saved files against the task's public judge; uses no attempt

Without TASK, it takes the task whose folder you are in."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

PROGRAMS = Path(__file__).parent.parent
sys.path.insert(0, str(PROGRAMS))

from keep_output import Invalid, keep_outputs, output_paths  # noqa: E402
from run_clock import Clock, JudgedClock  # noqa: E402
from run_code import INSIDE_A_RUN, run_code  # noqa: E402
from run_record import ROOT, Log  # noqa: E402
from seat_environment import HOME, TASKS, in_task  # noqa: E402
from seat_starters import round_of  # noqa: E402

_A_DAY, _USUAL_OUTPUT_SIZE = 86_400, 256 * 2**20


def find(name: str | None) -> tuple[Path, Path]:
    """The task's folder in /tasks, and the contestant's own."""
    given = Path(name or ".").resolve()
    folders = [given, HOME / given.name] if name else [given, *given.parents]
    for folder in filter(Path.is_dir, folders):
        found = [it / folder.name for it in TASKS.glob("*") if (it / folder.name).is_dir()]
        if found and folder.name and folder != HOME and not folder.is_relative_to(TASKS):
            # A seat of the jury's has every round's tasks, each in ~/ROUND/TASK.
            round = round_of(folder) or folder.parent.name
            return max(found, key=lambda it: it.parent.name == round), folder
    programs = (it for name in ("judge", "score") for it in TASKS.glob(f"*/*/public/{name}.py"))
    names = ", ".join(sorted({it.parents[1].name for it in programs})) or "none just now"
    sys.exit(f"Which task? Type `judge TASK`. Those with a public judge are: {names}.")


def order_for(task: Path) -> dict[str, Any]:
    stored = task / ".task.json"
    rules = json.loads(stored.read_text()) if stored.exists() else {}
    if not rules.get("public_program"):
        sys.exit(f"{task.name} has no public judge. Hand it in to get a score.")
    return {
        "round": task.parent.name,
        "task": task.name,
        "run": rules["run"],
        "output": rules["output"] or rules.get("outputs"),
        "largest": rules.get("output_size", _USUAL_OUTPUT_SIZE),
        "parts": [part["name"] for part in rules.get("parts", ())],
        "seconds": rules["seconds"],
        "call_seconds": rules.get("call_seconds"),
        "judge_seconds": _A_DAY,
        "driver": rules.get("has_a_driver"),
        "judged": rules.get("has_a_judge"),
        "trial": True,
    }


def start_jury(root: Path, task: Path, order: dict[str, Any]) -> Any:
    """Start the judge's or the scorer's program, in a root that is laid out as its container's."""
    for name in ("dev", "run/judge", "opt"):
        (root / name).mkdir(parents=True)
    links = {name: ROOT / name for name in ("tasks", "models", "opt/olympiad")}
    for name, target in (links | {"jury": task / "public"}).items():
        (root / name).symlink_to(target)
    program = PROGRAMS / ("judge_hand_in.py" if order["judged"] else "score_output.py")
    own = {"SEAT_MOUNTS": str(root), "JUPYTER_RUNTIME_DIR": str(root / "run")}
    return subprocess.Popen([sys.executable, program, json.dumps(order)], env=os.environ | own)


def play(root: Path, task: Path, folder: Path, order: dict[str, Any]) -> dict[str, Any]:
    jury = start_jury(root, task, order) if order["judged"] else None
    before: set[tuple[str, int]] = set()
    try:
        if order["run"] or order["driver"]:
            before = _written(folder, order)
            clock = JudgedClock(root / "run/judge/socket") if jury else Clock(order["seconds"])
            environment, log = os.environ | in_task(order["round"], order["task"]), Log()
            report: dict[str, Any] = run_code(task, folder, order, environment, clock, log)
            print(log.close(), end="", flush=True)
            if not jury and report["verdict"] != "ran":
                return report
        if not jury and (report := link_outputs(root, folder, order, before))["verdict"] != "ran":
            return report
        jury = jury or start_jury(root, task, order)
        if status := jury.wait():
            return {"verdict": "fault", "detail": f"the judge ended with the status {status}"}
        return dict(json.loads((root / "dev/termination-log").read_text()))
    finally:
        if jury:
            jury.kill()


def link_outputs(
    root: Path, folder: Path, order: dict[str, Any], before: set[tuple[str, int]]
) -> dict[str, Any]:
    """Give the scorer what a run would have kept. Outputs that were there `before` are left out."""

    def link(file: Path, path: str) -> None:
        (root / "output" / path).parent.mkdir(parents=True, exist_ok=True)
        (root / "output" / path).symlink_to(file)

    if not (output := order["output"]):
        (root / "output").symlink_to(folder)
        return {"verdict": "ran"}
    old = {path for path, _ in before & _written(folder, order)}
    names = output if isinstance(output, str) else " or ".join(output)
    report: dict[str, Any] = keep_outputs(folder.parent, order, link, old)
    return {"detail": f"{names} was not written"} | report


def _written(folder: Path, order: dict[str, Any]) -> set[tuple[str, int]]:
    """The outputs that are there, each with the time at which it was written."""
    with suppress(Invalid):
        paths = (it for it in output_paths(folder, order) if (folder / it).exists())
        return {(it, (folder / it).stat().st_mtime_ns) for it in paths}
    return set()


def show(report: dict[str, Any], order: dict[str, Any]) -> None:
    verdict, why = report["verdict"], report.get("message") or report.get("rejection")
    if why and verdict == "fault":  # The whole exception is shown, as in a trial.
        verdict = "invalid output"
        print(report.get("detail") or "")
    if verdict == "scored" and (parts := report.get("parts")):
        why = "; ".join(f"{name}: {_text(it)}" for name, it in _visible(parts).items())
    elif verdict == "scored":
        why = _text(_visible(report))
    elif verdict == "error":  # The log has its traceback.
        why = f"{report['error']}" + (
            f" in code cell {cell}" if (cell := report.get("cell")) else ""
        )
    why = why or report.get("detail")
    print(f"{verdict}: {why}" if why else verdict)
    if order["judged"]:
        print(f"Your code took {report.get('seconds', 0):g} s of its {order['seconds']:g} s.")


def _visible(scores: dict[str, Any]) -> Any:
    return scores.get("live", scores["final"])


def _text(score: float | str) -> str:
    return score if isinstance(score, str) else f"{score:.6g}"


def main(name: str | None) -> None:
    task, folder = find(name)
    order = order_for(task)
    if order["run"] and not (folder / order["run"]).is_file():
        sys.exit(f"{folder / order['run']} does not exist.")
    with TemporaryDirectory() as root:
        report = play(Path(root), task, folder, order)
    show(report, order)
    sys.exit(report["verdict"] != "scored")


if __name__ == "__main__":
    if len(sys.argv) > 2 or sys.argv[-1] in ("-h", "--help"):
        sys.exit(__doc__)
    if INSIDE_A_RUN not in os.environ:  # A notebook with a cell `!judge` would never end.
        try:
            main(sys.argv[1] if sys.argv[1:] else None)
        except KeyboardInterrupt:
            sys.exit("Stopped.")
