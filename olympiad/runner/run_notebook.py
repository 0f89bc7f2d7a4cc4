"""Runs a notebook as Restart and Run All does on a seat. This file runs in the seats' image.

The kernel is started and shut down by the same library calls that a seat's server makes. It does
not use nbclient, which adds arguments to the kernel and refuses outputs that JupyterLab shows.
"""

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from run_clock import Clock
from run_record import MOST_PRINTED, RECORD, Log, Report, failure

MOST_SHOWN = 2**24
_LEAST_TO_EXIT, _MOST_TO_EXIT = 3, 20
"""The kernel gets the rest of the time limit to close its files, but no less and no more than these
seconds.
"""
_FIELDS = {
    "stream": ("name", "text"),
    "display_data": ("data", "metadata"),
    "execute_result": ("data", "metadata", "execution_count"),
    "error": ("ename", "evalue", "traceback"),
}
_CUT = "\n[The rest of what was printed is left out.]\n"
_LIMIT_PRINTING = f"""
import sys, IPython
def limit(_, left=[{MOST_PRINTED}], streams=(sys.stdout, sys.stderr)):
    for stream in streams:
        def limited(text, write=stream.write):
            if not isinstance(text, str):
                return write(text)
            if left[0] > 0:
                left[0] -= len(text)
                write(text if left[0] > 0 else text[:1000] + {_CUT!r})
            return len(text)
        if getattr(stream.write, "__name__", "") != "limited":
            stream.write = limited
IPython.get_ipython().events.register("pre_run_cell", limit)
"""
"""Runs in the kernel, which would otherwise hold all that is printed and fill its memory. It limits
only the kernel's own two streams, so that printing to a file or into `%%capture` stays whole.
IPython puts its own `write` in place for each cell, so it is applied again for each."""
_BEGIN = """
import sys, IPython
sys.path.insert(0, {programs!r})
import run_solution
del sys.path[0]
run_solution.begin({setup!r}, IPython.get_ipython())
"""
_FINISH = """# The task's driver and its judge take over here.
__import__("run_solution").finish()"""
_PROGRAMS = Path(__file__).parent
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class Kernel:
    def __init__(
        self, name: str, file: Path, folder: Path, environment: dict[str, str], log: Log
    ) -> None:
        self._manager = KernelManager(kernel_name=name)
        self._manager.start_kernel(
            cwd=str(folder),
            env=environment | {"JPY_SESSION_NAME": str(file)},
            stdout=log.pipe,
            stderr=log.pipe,
        )
        self._client = self._manager.blocking_client()
        self._client.start_channels()
        self._client.wait_for_ready()
        self._outputs: dict[str, list[dict[str, Any]]] = {}
        self._shown = 0
        spec = self._manager.kernel_spec
        if spec and spec.language == "python":
            self.prepare(_LIMIT_PRINTING)

    def prepare(self, code: str) -> dict[str, Any]:
        """Execute code of ours, which leaves no output and no variable."""
        reply = self._client.execute(f"exec({code!r}, {{}})", silent=True, reply=True)
        return dict(reply["content"])

    def execute(self, cell: Any, clock: Clock) -> dict[str, Any]:
        """Return the kernel's reply, or a `status` of `timed out` or `died`.

        It does not wait for the cell's outputs, so that storing them takes none of the run's time.
        """
        request = self._client.execute(cell["source"], allow_stdin=False, stop_on_error=False)
        self._outputs[request] = cell["outputs"]
        while not clock.is_over():
            is_busy = self._store_an_output(0)
            with suppress(Empty):
                reply = self._client.get_shell_msg(timeout=0 if is_busy else 0.05)
                if reply["parent_header"].get("msg_id") == request:
                    return dict(reply["content"])
            if not is_busy and not self._manager.is_alive():
                process = self._manager.provisioner.process  # type: ignore[union-attr]
                return {"status": "died", "code": process.returncode}
        return {"status": "timed out"}

    def stop(self, deadline: float) -> None:
        """Let Python exit in order, which is what writes out a file that was never closed."""
        if (left := deadline - time.monotonic()) > 0:
            # Not `shutdown_kernel`, which begins with an interrupt that could cut an exit short.
            self._manager.request_shutdown()
            seconds = min(max(left, _LEAST_TO_EXIT), _MOST_TO_EXIT)
            # The manager sends SIGTERM after half of `waittime`.
            self._manager.finish_shutdown(waittime=2 * seconds)
        else:
            self._manager.shutdown_kernel(now=True)
        end = time.monotonic() + _LEAST_TO_EXIT
        while time.monotonic() < end and self._store_an_output(0.1):
            pass
        self._client.stop_channels()

    def _store_an_output(self, timeout: float) -> bool:
        """Store the kernel's next output in its cell, and return whether there was a message."""
        try:
            message = self._client.get_iopub_msg(timeout=timeout)
        except Empty:
            return False
        kind, content = message["msg_type"], message["content"]
        outputs = self._outputs.get(message["parent_header"].get("msg_id"))
        if outputs is not None and kind == "clear_output":
            outputs.clear()
        elif outputs is not None and kind in _FIELDS:
            output = {"output_type": kind} | {name: content.get(name) for name in _FIELDS[kind]}
            size = len(json.dumps(output))
            if self._shown + size < MOST_SHOWN + 2**20 * (kind == "error"):
                self._shown += size
                outputs.append(output)
        return True


def run_notebook(
    file: Path, environment: dict[str, str], clock: Clock, log: Log, setup: dict[str, Any] | None
) -> Report:
    """Run all of a notebook's code cells, and return the report.

    `setup` is passed to run_solution.py, and is given only for a task with a judge or a driver.
    """
    try:
        notebook = nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4)
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        for cell in cells:
            cell.update(outputs=[], execution_count=None, source="".join(cell.source))
        name = str(notebook.metadata.get("kernelspec", {}).get("name")).lower()
    except OSError:
        raise
    # A file that a contestant handed in can make the parser raise anything.
    except Exception as error:
        return clock.stop(failure("NotANotebook", None, f"{type(error).__name__}: {error}"))

    spec = KernelSpecManager().get_all_specs().get(name, {}).get("spec")
    is_fit = spec and (not setup or spec["language"] == "python")
    # A file in the kernel's first folder can stand in for a module that starts it. A judge must
    # know that no code of the contestant's runs before their time begins.
    folder = _PROGRAMS if setup else file.parent
    kernel = Kernel(name if is_fit else "python3", file, folder, environment, log)
    log.clear()  # A kernel that has started has printed only warnings about itself.
    if setup:
        notebook.cells.append(last := nbformat.v4.new_code_cell(_FINISH))
        cells.append(last)
    try:
        report = clock.stop(_run_cells(kernel, cells, clock, setup))
    except BaseException:  # Such as Ctrl-C, in a seat.
        kernel.stop(0)
        raise
    kernel.stop(clock.deadline)

    for output in (output for cell in cells for output in cell.outputs):
        text = f"{output.get('text', '')}" + "".join(
            f"{it}\n" for it in output.get("traceback", ())
        )
        log.add(_COLOUR.sub("", text).encode(errors="replace"))
    with suppress(OSError):
        (RECORD / "executed.ipynb").write_text(json.dumps(notebook, indent=1))
    return report


def _run_cells(
    kernel: Kernel, cells: list[Any], clock: Clock, setup: dict[str, Any] | None
) -> Report:
    clock.start()
    if setup:
        reply = kernel.prepare(_BEGIN.format(programs=str(_PROGRAMS), setup=setup))
        if reply["status"] != "ok":
            raise SystemExit(f"the kernel could not be prepared: {reply.get('evalue')}")
    for number, cell in enumerate(cells, 1):
        if cell.source.strip():
            reply = kernel.execute(cell, clock)
            cell.execution_count = reply.get("execution_count")
            if report := _ending(reply, cell, None if cell.source == _FINISH else number):
                return report
    return {"verdict": "ran"}


def _ending(reply: dict[str, Any], cell: Any, number: int | None) -> Report | None:
    """The run's report, if it ends at this cell. As in a script, exit status 0 is success."""
    if reply["status"] == "ok":
        exits = (each for each in reply.get("payload", ()) if each.get("source") == "ask_exit")
        return {"verdict": "ran"} if any(not each.get("keepkernel") for each in exits) else None
    if reply["status"] == "timed out":
        return {"verdict": "timed out"}
    if reply["status"] == "died":
        died = failure("DeadKernelError", number, f"the kernel died, exit status {reply['code']}")
        return {"verdict": "ran"} if reply["code"] == os.EX_OK else died
    error, message = str(reply.get("ename")), reply.get("evalue")
    if error == "SystemExit" and message in ("", "0", "False", "None"):
        return {"verdict": "ran"}
    if "raises-exception" in (cell.get("metadata", {}).get("tags") or ()):
        return None
    trace = _COLOUR.sub("", "\n".join(map(str, reply.get("traceback") or ())))
    return failure(error, number, f"{error}: {message}", trace)
