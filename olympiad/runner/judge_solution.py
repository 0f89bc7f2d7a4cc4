"""The `solution` that a task's judge.py is given. This file runs in the seats' image.

docs/judge.md describes it for authors. Nothing that arrives from the contestant's side is trusted.
"""

from collections.abc import Callable
from pathlib import Path
from socket import SHUT_WR
from typing import Any

from judge_link import LONGEST_TEXT, Link, Packed, pack
from judge_runner import Failed, Runner
from plain_data import Reference, TooLarge
from run_record import failure

_FORGED = "it sent the judge a malformed message"


class CallFailed(Failed, Exception):  # type: ignore[misc]
    """One call went wrong, and the solution can still answer others."""


class Misuse(Exception):
    """The judge used `solution` wrongly, so no hand-in is to blame."""


class _Kept:
    """The key of an object on the contestant's side.

    When the judge drops this key, the object is queued to be dropped on that side too.
    """

    def __init__(self, key: int, unused: list[int]) -> None:
        self.key, self._unused = key, unused

    def __del__(self) -> None:
        self._unused.append(self.key)


class Remote(Reference):  # type: ignore[misc]
    """A function, class or object on the contestant's side. It and its methods can be called."""

    def __init__(self, solution: "Solution", kept: _Kept | None, name: str) -> None:
        self._solution, self._kept, self._name = solution, kept, name

    def __call__(self, /, *arguments: Any, **options: Any) -> Any:
        return self._solution.call(self, *arguments, **options)

    def __getattr__(self, name: str) -> "Remote":
        if name.startswith("_"):
            raise AttributeError(name)
        return Remote(self._solution, self._kept, f"{self._name}.{name}".lstrip("."))

    def call(self, name: str, /, *arguments: Any, **options: Any) -> Any:
        return self.__getattr__(name)(*arguments, **options)

    def _key(self) -> list[Any]:
        self._solution._named.add(self._name)
        return [self._kept and self._kept.key, self._name]


class Solution:
    Failed = Failed

    def __init__(self, runner: Runner, data: Path, shown: Callable[[str], str]) -> None:
        """`shown` is the function that censors a name before the contestant is shown it."""
        self.data = data
        self.largest = 512 * 2**20
        """The most bytes that the arrays of one reply may take."""
        self._runner, self._shown = runner, shown
        self._mode, self._is_busy, self._has_spoken = "", False, False
        self._link: Link
        self._offers: dict[str, Callable[..., Any]] = {}
        self._pins: dict[str, Any] = {}
        self._unused: list[int] = []
        self._named: set[str] = set()
        """The names of the handles that have been sent. The code may say that it lacks one."""
        self._number = 0

    def call(self, name: str | Remote, /, *arguments: Any, **options: Any) -> Any:
        """Call a function, a method or a class. A class gives a `Remote` for the new object."""
        return self._request("call", name, options or None, arguments)

    def keep(self, name: str | Remote, /, *arguments: Any, **options: Any) -> Any:
        """Call a function, leave its result on the contestant's side, and return a `Remote`."""
        return self._request("keep", name, options or None, arguments)

    def get(self, name: str | Remote) -> Any:
        """The value of a variable or an attribute."""
        return self._request("get", name, None, ())

    def find(self, name: str) -> Remote:
        return Remote(self, None, name)

    def offer(self, name: str, function: Callable[..., Any]) -> Remote:
        """Let the contestant's code call a function of the judge's by this name."""
        if not (isinstance(name, str) and name.isidentifier() and callable(function)):
            raise Misuse("offer() takes a name and a function")
        is_new, self._offers[name] = name not in self._offers, function
        if self._mode and is_new:
            self._request("offer", name, None, ())
        return self.find(name)

    def pin(self, name: str, value: str | float | None) -> None:
        """Make each top-level assignment to a variable give it this value."""
        if self._mode or not isinstance(value, str | int | float | None):
            raise Misuse("pin() takes a number, text, a bool or None, before the solution starts")
        self._pins[name] = value

    def start(self) -> None:
        """Run the contestant's code to its end, as the first call would."""
        if self._start("calls"):
            self._exchange([], 0, "", None)

    def send(self, line: str | float) -> None:
        """Write a line to the standard input."""
        if not isinstance(line, str | int | float):
            raise TypeError(f"send() takes text, not {type(line).__name__}")
        data = f"{line}".removesuffix("\n").encode(errors="replace") + b"\n"
        self._start("lines")
        self._runner.wait(self._runner.call_seconds if self._has_spoken else None)
        try:
            self._link.socket.sendall(data)
        except OSError:
            # The solution may already have written all its output. If not, `receive` reports that.
            pass
        finally:
            self._runner.stop_waiting()

    def end_input(self) -> None:
        self._start("lines")
        self._link.hang_up(SHUT_WR)

    def receive(self) -> str:
        """Read a line from the standard output. The first may take all of the time."""
        self._start("lines")
        self._runner.wait(self._runner.call_seconds if self._has_spoken else None)
        try:
            line = self._link.read_line()
        except TooLarge:
            raise self._runner.refuse(
                f"it printed a line of over {LONGEST_TEXT >> 20} MiB"
            ) from None
        except (EOFError, OSError):
            raise self._runner.how_it_ended() from None
        finally:
            self._runner.stop_waiting()
        self._has_spoken = True
        return str(line.decode(errors="replace").removesuffix("\r"))

    def _start(self, mode: str) -> bool:
        """Start the contestant's code unless it has started, and return whether this did."""
        if self._mode == mode:
            return False
        if self._mode or (mode == "lines" and self._offers):
            raise Misuse("a judge uses either call() and offer(), or send() and receive()")
        self._mode = mode
        self._link = self._runner.start(mode=mode, offers=[*self._offers], pins=self._pins)
        return True

    def _request(
        self, kind: str, name: str | Remote, options: Any, arguments: tuple[Any, ...]
    ) -> Any:
        key, path = (None, name) if type(name) is str else name._key()  # type: ignore[union-attr]
        if self._is_busy:
            raise Misuse("the solution is in a call, so no offered function or thread can call it")
        if self._mode != "calls":
            self.start()
        if self._unused and kind != "forget":
            unused, self._unused[:] = tuple(self._unused), []
            self._request("forget", "", None, unused)
        self._number = number = self._number + 1
        request = pack([kind, number, key, path, options, *arguments])
        return self._exchange(request, number, path, self._runner.call_seconds)

    def _exchange(self, message: Packed, number: int, name: str, limit: float | None) -> Any:
        """Send a request, and answer the solution's questions until its reply comes."""
        runner, refusal = self._runner, None
        self._is_busy = True
        try:
            while True:
                runner.wait(limit)
                try:
                    self._link.write(message)
                    kind, about, value, *arguments = self._link.receive(self.largest)
                except (EOFError, OSError):
                    raise runner.how_it_ended() from None
                except TooLarge:
                    raise runner.refuse("its reply is too large, or nested too deeply") from None
                except Exception as error:
                    raise runner.refuse(_FORGED, repr(error)) from None
                finally:
                    limit = runner.stop_waiting()
                if type(kind) is not str or type(about) not in (int, str):
                    raise runner.refuse(_FORGED)
                if kind == "returned" and about == number:
                    return value
                # The judge refused a question, so what the solution then raised is not its own
                # failure.
                if kind != "ask" and refusal:
                    raise refusal
                if kind != "ask":
                    return self._other_reply(kind if about == number else "", name, value)
                if about not in self._offers or type(value) not in (dict, type(None)):
                    raise runner.refuse(_FORGED)
                runner.check_the_judges_time()
                message = pack(["refused", None])
                try:
                    if not refusal:
                        message = pack(["answer", self._offers[about](*arguments, **value or {})])
                except Exception as error:
                    refusal = self._runner.refusal = error
        finally:
            self._is_busy = False
            if refusal:  # A refusal is raised whatever the solution did next.
                raise refusal

    def _other_reply(self, kind: str, name: str, value: Any) -> Remote:
        if kind == "kept":
            return Remote(self, _Kept(self._number, self._unused), "")
        is_of_a_handle = kind == "missing" and isinstance(value, str) and value in self._named
        shown = self._shown(value if is_of_a_handle else name) or "its object"
        if kind == "raised" and isinstance(value, list) and [*map(type, value)] == [str] * 3:
            error, said, trace = value
            report = failure(error, None, f"{error}: {said}") | {"detail": trace[-2000:]}
        elif kind == "missing":
            report = Failed.invalid(f"it does not define {shown}")
        elif kind == "not plain" and isinstance(value, str):
            report = Failed.invalid(f"what {shown} gave is not plain data", value[:200])
        else:
            raise self._runner.refuse(_FORGED)
        raise self._runner.note(CallFailed(report))
