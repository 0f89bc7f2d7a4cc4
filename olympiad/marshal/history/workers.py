"""Worker processes, which do whatever takes longer when a home holds more files.

The threads of one Python process take turns, and one that computes makes the others wait up to 5 ms
after each of their system calls. A home with 300,000 files would so slow every other home's cut,
and grading would slow them all. A worker has one job at a time and shares nothing with the others.

A worker ends as soon as the process that started it ends or calls `exec`, so none can write to the
share after its steward has gone. The locks that it held are then free.
"""

import multiprocessing
import os
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from multiprocessing.connection import Connection
from typing import ParamSpec, TypeVar

from olympiad.marshal.journal import journal_queue

P = ParamSpec("P")
R = TypeVar("R")

_MOST_IDLE = 12
_BRIEF_SECONDS = 1
"""A worker ends after a job that took longer, which gives back the memory that the job took."""

_processes = multiprocessing.get_context("forkserver")
_is_enabled = False
_modules: list[str] = []
_idle: list[Connection] = []
_starting = threading.Lock()


def enable() -> None:
    """Use workers in this process from now on. The steward and the historian both do.

    Any other process, such as a worker or that of one request, is alone with its job already.
    """
    global _is_enabled
    _is_enabled = True
    tempfile.tempdir = str(journal_queue.SCRATCH)  # The fork server's socket needs a folder.


def in_a_worker(function: Callable[P, R]) -> Callable[P, R]:
    """Make a module's function run in a worker process, while its caller waits.

    Its arguments, and what it returns or raises, are pickled. If the worker is killed, the call
    raises ChildProcessError, which is an OSError.
    """

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        if not _is_enabled:
            return function(*arguments, **keywords)
        worker, began = _idle_worker() or _new_worker(), time.monotonic()
        try:
            worker.send((call, arguments, keywords))
            outcome: R | Exception = worker.recv()
        except (EOFError, OSError):
            raise ChildProcessError("one of the steward's worker processes was killed") from None
        if time.monotonic() < began + _BRIEF_SECONDS and len(_idle) < _MOST_IDLE:
            _idle.append(worker)
        else:
            worker.close()
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    _modules.append(function.__module__)
    return call


def _idle_worker() -> Connection | None:
    with suppress(IndexError):
        while (worker := _idle.pop()).poll():  # An idle worker sends nothing, so this one has died.
            worker.close()
        return worker
    return None


def _new_worker() -> Connection:
    """Fork one from a small server process that has imported the code, so all share its memory."""
    ours, theirs = _processes.Pipe()
    with _starting, theirs:
        _processes.set_forkserver_preload(_modules)
        _processes.Process(target=_work, args=[theirs], daemon=True).start()
    return ours


def _work(caller: Connection) -> None:
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    with suppress(EOFError):
        while True:
            function, arguments, keywords = caller.recv()
            try:
                outcome = function(*arguments, **keywords)
            except Exception as error:
                error.add_note(traceback.format_exc())
                outcome = error
            caller.send(outcome)


def _end_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
