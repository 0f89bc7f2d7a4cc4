"""When a run begins, and when it must end. This file runs in the seats' image."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from judge_link import PATIENCE, Link, connect, pack
from run_record import Report

_TO_FINISH = 0.5
"""The seconds in which code may finish printing, once its judge has ended."""


class Clock:
    """The clock of a run that keeps its own time limit."""

    def __init__(self, seconds: float, on_start: Callable[[], None] = lambda: None) -> None:
        self._seconds, self._on_start = seconds, on_start
        self._began, self.deadline = time.monotonic(), math.inf

    def start(self) -> None:
        """Start the time. Call this just before the contestant's first line runs."""
        self._on_start()
        self._began = time.monotonic()
        self.deadline = min(self.deadline, self._began + self._seconds)

    def stop(self, report: Report) -> Report:
        """Return the report of the contestant's code, with the seconds that it took added."""
        return report | {"seconds": time.monotonic() - self._began}

    def is_over(self) -> bool:
        return time.monotonic() >= self.deadline


class JudgedClock(Clock):
    """The clock of a run whose judge keeps the time. The run ends when the judge hangs up."""

    def __init__(self, socket: Path, on_start: Callable[[], None] = lambda: None) -> None:
        super().__init__(math.inf, on_start)
        self._socket, end = socket, time.monotonic() + PATIENCE
        while True:
            try:
                self._link = Link(connect(socket))
                return
            except (FileNotFoundError, ConnectionRefusedError):
                if time.monotonic() > end:
                    raise SystemExit("the judge did not start") from None
                time.sleep(0.02)

    def ask(self) -> dict[str, Any] | None:
        """Wait for the judge to say how the code is to be started. It may never want that."""
        try:
            (how,) = self._link.receive()
        except (EOFError, OSError):
            return None
        threading.Thread(target=self._await_the_end, daemon=True).start()
        return {**how, "socket": str(self._socket)}

    def stop(self, report: Report) -> Report:
        with suppress(OSError):
            self._link.write(pack([report]))
        return super().stop(report)

    def _await_the_end(self) -> None:
        with suppress(EOFError, OSError):
            self._link.receive()
        self.deadline = time.monotonic() + _TO_FINISH
