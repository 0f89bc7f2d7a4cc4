"""A step's programs as processes of this machine, each in a folder that stands for its pod's /."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.grading.model.job_plan import KEEP, RUN, SOCKETS, Program, programs_of
from olympiad.marshal.grading.model.job_reports import (
    Interruption,
    Outcome,
    outcome_of,
    overdue_scorer,
    parsed,
)
from olympiad.runner import grading_programs

_REPORT, _PRINTED, _RECORD = "dev/termination-log", "printed.txt", "run/record"
_LOG_LINES = 15


@dataclass(frozen=True)
class Machine:
    share: Path
    """The folder that stands for grading's own on the share."""
    python: Path
    mounts: dict[str, Path]
    """What every program has besides its own folders, by path."""

    def install_programs(self) -> None:
        (self.share / "programs/site").mkdir(parents=True)
        for path, text in grading_programs().items():
            (self.share / "programs" / path).write_text(text, "utf-8")
        (self.share / "environment").write_text("{}")

    def carry_out(self, step: Step) -> Outcome:
        """Run the step's programs, as a kubelet would its pod."""
        programs, began = programs_of(step), time.time()
        with ExitStack() as stack:
            pod = Path(stack.enter_context(TemporaryDirectory(dir=self.share)))
            started = {}
            for name in (each for each in programs if each != KEEP):
                started[name] = self._start(step, pod, name, programs[name])
                stack.callback(_kill, started[name])
            for name, process in reversed(started.items()):  # A run ends soon after its judge.
                try:
                    status = process.wait(step.seconds if step.scores else None)
                except psutil.TimeoutExpired:
                    return overdue_scorer(step, began)
                if status:
                    said = f"the program `{name}` ended with the status {status}"
                    return _fault(f"{said}\n{_end_of(pod / name / _PRINTED)}", began)
            if KEEP in programs and self._start(step, pod, KEEP, programs[KEEP]).wait():
                return _fault(_end_of(pod / KEEP / _PRINTED), began)
            reports = {name: parsed((pod / name / _REPORT).read_text("utf-8")) for name in programs}
            end = outcome_of(step, reports, began)
            if isinstance(end, Interruption):
                return _fault(end.why, began)
            return _explained(end, pod)

    def _start(self, step: Step, pod: Path, name: str, program: Program) -> psutil.Popen:
        root, own = pod / name, pod / (RUN if name == KEEP else name)
        for folder in (root / "dev", own / "home", own / "tmp", own / _RECORD, pod / "sockets"):
            folder.mkdir(parents=True, exist_ok=True)
        (root / _REPORT).touch()
        mounts = {path: self.share / folder for path, folder in program.mounts.items()}
        mounts |= {f"/{_RECORD}": own / _RECORD} if name == KEEP else {}
        for path, folder in (self.mounts | mounts | {SOCKETS: pod / "sockets"}).items():
            _mount(root, path, folder)
        variables = {
            "SEAT_MOUNTS": root,
            "SEAT_LOGIN": self.share,
            "PATH": f"{self.python.parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
            **dict.fromkeys(("SEAT_HOME", "HOME"), own / "home"),
            **dict.fromkeys(("JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), own / "tmp"),
        }
        has_the_gpu = step.rules.gpu if name == RUN else step.rules.scorer_gpu
        variables |= {} if has_the_gpu else {"CUDA_VISIBLE_DEVICES": ""}
        with (root / _PRINTED).open("wb") as printed:
            return psutil.Popen(
                [self.python, self.share / "programs" / program.file, json.dumps(program.order)],
                env=os.environ | {name: str(value) for name, value in variables.items()},
                cwd=root,
                stdin=subprocess.DEVNULL,
                stdout=printed,
                stderr=printed,
                start_new_session=True,
            )


def _kill(process: psutil.Popen) -> None:
    """End a process with all that it started, as a container's end would."""
    with suppress(psutil.NoSuchProcess):
        for each in (*process.children(recursive=True), process):
            with suppress(psutil.NoSuchProcess):
                each.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _mount(root: Path, path: str, folder: Path) -> None:
    """Link a folder in. One that is linked above it becomes a folder of links to what it holds."""
    place = root
    for name in path.strip("/").split("/")[:-1]:
        if (place := place / name).is_symlink():
            beneath = place.readlink()
            place.unlink()
            place.mkdir()
            for each in beneath.iterdir():
                (place / each.name).symlink_to(each)
        place.mkdir(exist_ok=True)
    (link := root / path.strip("/")).unlink(missing_ok=True)
    link.symlink_to(folder)


def _explained(end: Outcome, pod: Path) -> Outcome:
    """The outcome with the end of the run's log after a failure, and with paths as in a pod."""
    detail = (end.fields.get("detail") or "").strip()
    if end.verdict.is_a_failure and (log := _end_of(pod / RUN / _RECORD / "log.txt")):
        is_repeated = detail.rpartition("\n")[2] in log  # The log ends with the traceback.
        detail = ("" if is_repeated else f"{detail}\n") + f"Its log ends:\n{log}"
    detail = re.sub(rf"{re.escape(str(pod))}/\w+", "", detail)
    return Outcome(end.verdict, end.began, end.fields | {"detail": detail or None})


def _end_of(file: Path) -> str:
    text = file.read_text("utf-8", "replace") if file.exists() else ""
    return "\n".join(line[:300] for line in text.strip().splitlines()[-_LOG_LINES:])


def _fault(detail: str, began: float) -> Outcome:
    return Outcome(Verdict.FAULT, began, {"detail": detail})
