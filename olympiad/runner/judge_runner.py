"""The run, as the judge's program sees it. This file runs in the seats' image.

The contestant's time is the time for which the judge waits for their code. It is measured here,
where that code cannot reach.
"""

import math
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from select import select
from time import monotonic, sleep
from typing import Any

from judge_link import PATIENCE, Link, at, pack
from run_record import Report

_TICK, _LAST_WORDS, _STUCK = 0.02, 0.25, 5
"""In seconds: how often the limits are looked at, how long a crash may take to be noticed, and how
long the runner may take to say how the code ended.
"""
_OF_A_RUN = ("error", "out of memory")
_MOST_FAILURES = 8


class Failed(BaseException):
    """The solution failed. `except Exception` does not catch it once the solution has ended."""

    def __init__(self, report: Report) -> None:
        super().__init__(report.get("message") or report["verdict"])
        self.report = report

    @property
    def kind(self) -> str:
        """The verdict or, for an error, the exception's type in a few bytes."""
        if self.report["verdict"] != "error":
            return str(self.report["verdict"])
        name = str(self.report.get("error"))[:30]
        return name if name.isascii() and name.isidentifier() else "Exception"

    @staticmethod
    def invalid(message: str, detail: str = "") -> Report:
        """A report whose `message` is shown to the contestant, and so holds nothing of theirs."""
        return {"verdict": "invalid output", "message": message, "detail": detail or message}


class Runner:
    def __init__(
        self, path: Path, order: dict[str, Any], give_up: Callable[[Report], None]
    ) -> None:
        """Wait for the runner to connect. `give_up` must end the process, with that report."""
        self.call_seconds: float | None = order.get("call_seconds")
        self.seconds = 0.0
        """The contestant's time so far."""
        self.ended: Failed | None = None
        """Why the solution can answer no more."""
        self.failed_call: Failed | None = None
        """The last call that failed and left the solution able to answer."""
        self._kinds: list[str] = []
        self.refusal: Exception | None = None
        """The last exception that an offered function raised."""
        self.has_begun = False
        self._limit, self._judges_limit = order["seconds"], order["judge_seconds"]
        self._give_up, self._link = give_up, None
        self._since = self._allowed = self._deadline = math.inf
        self._is_late = False
        self._listener = socket.socket(socket.AF_UNIX)
        path.unlink(missing_ok=True)
        at(path, self._listener.bind)
        self._listener.listen()
        if not select([self._listener], [], [], PATIENCE)[0]:
            raise Failed({"verdict": "interrupted", "detail": "the run never reached its judge"})
        self._control = Link(self._listener.accept()[0])
        self._origin = monotonic()
        threading.Thread(target=self._watch, daemon=True).start()

    def start(self, **how: Any) -> Link:
        """Have the contestant's code started, and return the link to it.

        The time that its kernel takes to start is charged to neither the contestant nor the judge.
        """
        origin, self._origin = self._origin - monotonic(), math.inf
        with suppress(OSError):
            self._control.write(pack([how]))
        ready = select([self._listener, self._control.socket], [], [], PATIENCE)[0]
        if self._listener in ready:
            self._link, self.has_begun = Link(self._listener.accept()[0]), True
        elif (report := self._last_words()).get("verdict") in ("fault", *_OF_A_RUN):
            # None of the contestant's code has run yet, so this report cannot be forged.
            self.ended = Failed(report)
        else:
            self.ended = Failed({"verdict": "interrupted", "detail": "the run did not start"})
        self._listener.close()
        self._origin = origin + monotonic()
        if self.ended:
            raise self.ended
        return self._link

    def wait(self, seconds: float | None) -> None:
        """Start the contestant's time, for a wait of at most `seconds`."""
        if self.ended:
            raise self.ended
        left = self._limit - self.seconds
        self._allowed = allowed = left if seconds is None or seconds > left else seconds
        self._since = now = monotonic()
        self._deadline = now + allowed

    def stop_waiting(self) -> float:
        """Stop the contestant's time, and return what is left of the time for this wait."""
        self._deadline = math.inf
        took = monotonic() - self._since
        self.seconds += took
        self._since = math.inf
        if took > self._allowed and not self.ended:
            self.ended = Failed(self._timed_out())
            raise self.ended
        return self._allowed - took

    def how_it_ended(self) -> Failed:
        """Why the connection to the contestant's process has ended."""
        self._deadline = math.inf
        report = self._timed_out() if self._is_late else self._last_words()
        verdict = report.get("verdict")
        if verdict == "ran":
            report = Failed.invalid("it ended before it had answered the judge")
        elif not self._is_late:
            kinds = {"error": str, "cell": int, "detail": str}
            report["detail"] = report.get("traceback") or report.get("detail")
            report = {it: report[it] for it in kinds if type(report.get(it)) is kinds[it]}
            lost: Report = {"error": "DeadKernelError", "detail": "it was killed, or hung up"}
            report = lost | report | {"verdict": verdict if verdict in _OF_A_RUN else "error"}
            report |= {"error": report["error"][:100], "detail": report["detail"][-2000:]}
            if not 0 < report.get("cell", 0) < 10**6:
                report["cell"] = None
        self.ended = Failed(report)
        return self.ended

    def refuse(self, message: str, detail: str = "") -> Failed:
        """End a solution that has broken the protocol."""
        self.ended = Failed(Failed.invalid(message, detail[:300]))
        return self.ended

    def note(self, failed_call: Failed) -> Failed:
        self.failed_call = failed_call
        if failed_call.kind not in self._kinds and len(self._kinds) < _MOST_FAILURES:
            self._kinds.append(failed_call.kind)
        return failed_call

    def failures(self) -> list[str]:
        """The kinds of failure that the code has had, other than an invalid reply."""
        kinds = [self.ended.kind, *self._kinds] if self.ended else self._kinds
        return [each for each in kinds if each != "invalid output"] if self.has_begun else []

    def check_the_judges_time(self) -> None:
        """A solution that keeps asking questions uses up the judge's time long before its own."""
        if self._judges_seconds() > self._judges_limit:
            detail = "it called the judge's functions until the judge's own time ran out"
            self.ended = Failed({"verdict": "timed out", "detail": detail})
            raise self.ended

    def hang_up(self) -> None:
        """End the run, even if a process that the judge started still holds the connections."""
        for link in filter(None, (self._link, self._control)):
            link.hang_up()

    def _judges_seconds(self) -> float:
        now = min(monotonic(), self._since)
        return now - self.seconds - self._origin

    def _timed_out(self) -> Report:
        taken = self.seconds + max(0, monotonic() - self._since)
        is_of_a_call = self.call_seconds and taken < self._limit
        limit = self.call_seconds if is_of_a_call else self._limit
        what = "one call" if is_of_a_call else "it"
        return {"verdict": "timed out", "detail": f"{what} took more than {limit:g} s"}

    def _last_words(self) -> Report:
        """The runner's report. Once the contestant's code has begun, it may be forged."""
        alarm = threading.Timer(_STUCK, self._control.hang_up)
        alarm.start()
        try:
            (report,) = self._control.receive(0)
        except Exception:
            return {}
        finally:
            alarm.cancel()
        return report if type(report) is dict and type(report.get("verdict")) is str else {}

    def _watch(self) -> None:
        """Wake the judge when the contestant's time is up, or when their code has ended."""
        while True:
            sleep(_TICK)
            now, deadline = monotonic(), self._deadline
            if self._link and deadline < math.inf and now > min(deadline, self._since + _TICK):
                grace = _LAST_WORDS if now > deadline else 0
                if select([self._control.socket], [], [], grace)[0]:
                    self._link.hang_up()  # A process that it left behind may hold the connection.
                elif now > deadline:
                    self._is_late = True
                    self._link.hang_up()
            if now > deadline + _STUCK:  # It is still reading a reply that was made to be slow.
                self._give_up(self._timed_out())
            if self._judges_seconds() > 1.1 * self._judges_limit + 1:
                said = f"judge.py did not end within its {self._judges_limit:g} s"
                blame = {"rejection": "the judge ran out of time on it"} if self.has_begun else {}
                self._give_up({"verdict": "fault", "detail": said, "is_overdue": True, **blame})
