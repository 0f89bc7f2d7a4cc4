"""Runs one hand-in, in a home that is laid out as a seat's. This file runs in the seats' image.

usage: run_hand_in.py JSON

Its report is the container's termination message, which marshal/steward/grading/endings.py reads.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from seat_environment import HOME, TASKS, at_home, given, link_models
from seat_starters import hand_out
from seat_usage import memory_kills

ROOT = Path(os.environ.get("SEAT_MOUNTS", "/"))
HAND_IN, RECORD, REPORT = ROOT / "run/hand-in", ROOT / "run/record", ROOT / "dev/termination-log"
MOST_PRINTED, MOST_SHOWN = 2**20, 2**24
_CUT = "\n[The rest of what was printed is left out.]\n"
_FULL = re.compile(r"MemoryError|ResourceExhausted|(?i:out of memory)|NVML_SUCCESS == r INTERNAL")
_QUIETEN = f"""
def quieten(_, left=[{MOST_PRINTED}]):
    import sys
    for stream in (sys.stdout, sys.stderr):
        def limited(text, write=stream.write):
            if left[0] > 0:
                left[0] -= len(text)
                write(text if left[0] > 0 else text[:1000] + {_CUT!r})
            return len(text)
        if getattr(stream.write, "__name__", "") != "limited":
            stream.write = limited
get_ipython().events.register("pre_run_cell", quieten)
del quieten
"""
"""In the kernel, which would otherwise hold all that is printed, and fill its memory. IPython puts
its own `write` in place for each cell."""
Report = dict[str, Any]


class Log:
    """What was printed: its beginning and its end."""

    def __init__(self) -> None:
        self._head, self._tail = bytearray(), b""
        self._reading, self.pipe = os.pipe()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def add(self, data: bytes) -> None:
        if len(self._head) < MOST_PRINTED:
            self._head += data
        else:
            self._tail = (self._tail + data)[-(2**14) :]

    def close(self) -> str:
        os.close(self.pipe)
        self._reader.join(timeout=1)  # A process that was left behind may hold the pipe.
        return (self._head + (self._tail and b"\n[...]\n" + self._tail)).decode(errors="replace")

    def _read(self) -> None:
        while data := os.read(self._reading, 2**16):
            self.add(data)


class Client(NotebookClient):  # type: ignore[misc]
    shown = 0

    def output(self, outs: Any, msg: Any, display_id: Any, cell_index: int) -> Any:
        self.shown += len(repr(msg["content"]))
        if self.shown < MOST_SHOWN or msg["msg_type"] == "error":
            return super().output(outs, msg, display_id, cell_index)
        return None


def lay_out(order: dict[str, Any]) -> Path:
    """The starter, and over it the hand-in. An output that came with either is not this run's."""
    folder: Path = HOME / order["task"]
    (HOME / "tasks").symlink_to(TASKS)
    link_models()
    hand_out(TASKS / order["round"] / order["task"], folder)
    shutil.copytree(HAND_IN, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / order["output"]).unlink(missing_ok=True)
    return folder


def begin() -> float:
    """From here on, a container that dies is the contestant's doing."""
    REPORT.write_text('{"begun": true}')
    return time.monotonic()


def run_notebook(file: Path, folder: Path, limit: float, log: Log) -> Report:
    try:
        notebook = nbformat.read(file, as_version=4)
        code = [
            (place, cell) for place, cell in enumerate(notebook.cells) if cell.cell_type == "code"
        ]
        for _, cell in code:
            cell.update(outputs=[], execution_count=None, source="".join(cell.source))
        kernel = notebook.metadata.get("kernelspec", {}).get("name")
        is_known = kernel in KernelSpecManager().find_kernel_specs()
    except Exception as error:  # It is whatever they handed in.
        return failure("NotANotebook", None, f"{type(error).__name__}: {error}")

    client = Client(
        notebook, kernel_name=kernel if is_known else "python3", shutdown_kernel="immediate"
    )
    client.reset_execution_trackers()
    how = {"env": os.environ | given() | at_home(), "stdout": log.pipe, "stderr": log.pipe}
    report: Report = {"verdict": "ran"}
    with client.setup_kernel(cwd=str(folder), stdin=subprocess.DEVNULL, **how):
        if client.km.kernel_spec.language == "python":
            client.wait_for_reply(client.kc.execute(_QUIETEN, silent=True))
        began, number = begin(), None
        client.timeout_func = lambda _: max(0.01, began + limit - time.monotonic())
        try:
            for number, (place, cell) in enumerate(code, 1):
                client.execute_cell(cell, place, execution_count=number)
        except CellTimeoutError:
            report = {"verdict": "timed out"}
        except CellExecutionError as error:
            report = failure(error.ename, number, f"{error.ename}: {error.evalue}")
        except DeadKernelError:
            report = failure("DeadKernelError", number, "the kernel died")
        report["seconds"] = time.monotonic() - began
    for output in (output for _, cell in code for output in cell.outputs):
        text = output.get("text", "") + "\n".join([*output.get("traceback", ()), ""])
        log.add(re.sub(r"\x1b\[[\d;]*m", "", text).encode(errors="replace"))
    with suppress(OSError):
        (RECORD / "executed.ipynb").write_text(json.dumps(notebook, indent=1))
    return report


def run_script(file: Path, folder: Path, limit: float, log: Log) -> Report:
    streams = {"stdin": subprocess.DEVNULL, "stdout": log.pipe, "stderr": log.pipe}
    how: dict[str, Any] = {"cwd": folder, "env": os.environ | given() | at_home(), **streams}
    began = begin()
    script = subprocess.Popen([sys.executable, "-u", file], start_new_session=True, **how)
    try:
        status = script.wait(limit)
        report = {"verdict": "ran"} if status == 0 else {"verdict": "error", "status": status}
    except subprocess.TimeoutExpired:
        report = {"verdict": "timed out"}
    with suppress(ProcessLookupError):
        os.killpg(script.pid, signal.SIGKILL)
    return report | {"seconds": time.monotonic() - began}


def failure(error: str, cell: int | None, detail: str) -> Report:
    verdict = "out of memory" if _FULL.search(detail) else "error"
    return {"verdict": verdict, "error": error[:100], "cell": cell, "detail": detail[:500]}


def main(order: dict[str, Any]) -> None:
    folder, log, kills = lay_out(order), Log(), memory_kills()
    run = run_notebook if order["run"].endswith(".ipynb") else run_script
    report = run(folder / order["run"], folder, order["seconds"], log)
    printed = log.close()
    if status := report.pop("status", None):
        raised = re.findall(r"(?m)^(?:\w+\.)*(\w+(?:Error|Exception))\b(.*)", printed[-(2**14) :])
        error, said = raised[-1] if raised else ("SystemExit", f": exit status {status}")
        report |= failure(error, None, error + said)
    if memory_kills() > kills:  # Then the pod ends here, and the report is all that is kept.
        where = f" by code cell {cell}" if (cell := report.get("cell")) else ""
        detail = f"a process was killed{where}. The log ends:\n{printed[-500:]}"
        report |= {"verdict": "out of memory", "detail": detail}
    with suppress(OSError):
        (RECORD / "log.txt").write_text(printed, encoding="utf-8")
    REPORT.write_text(json.dumps(report, ensure_ascii=False), encoding="utf-8", errors="replace")


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
