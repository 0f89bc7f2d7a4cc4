"""What runs in the contestant's own process, for a task with a judge or a driver. This file runs in
the seats' image.

usage: run_solution.py JSON

A script is run by this program. A notebook's kernel imports it, and calls `begin` before the first
cell and `finish` after the last. The contestant's code can change all of it, so the judge trusts
nothing that it says.

The JSON has `file` and `driver`, which are paths or null. With a judge it also has `socket`,
`offers`, `pins`, and a `mode`, which is `calls` or `lines`. In a trial that has no public judge,
the `mode` is `unjudged`: the code and the driver are loaded, and nothing is called.
"""

import ast
import builtins
import io
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from judge_link import Link, Packed, connect, pack
from plain_data import NotPlain

_PROGRAMS = str(Path(__file__).parent)


class Refused(Exception):
    """The judge would not answer a question. It does not say why, as that might tell a secret."""


class Missing(AttributeError):
    """The code has nothing of the name that is this exception's argument."""


class Server:
    """Carries out the judge's calls, and passes on the contestant's questions."""

    def __init__(self, link_to: Callable[[Callable[..., Any]], Link]) -> None:
        self._link, self._process = link_to(self._resolve), os.getpid()
        self._unresolved: Exception | None = None
        """Why a handle in the last message stands for nothing."""
        self._modules: list[ModuleType] = []
        self._kept: dict[int, Any] = {}
        self._offers: dict[str, Callable[..., Any]] = {}
        self._turn = threading.Lock()
        """Held by the thread that is using the link. Between calls it is the server that holds it,
        so a question from another thread waits for the next call.
        """

    def offer(self, name: str) -> None:
        def ask(*arguments: Any, **options: Any) -> Any:
            if os.getpid() != self._process:
                raise RuntimeError(f"{name}() can be called only from the main process")
            question = pack(["ask", name, options or None, *arguments])
            with self._turn:
                self._link.write(question)
                kind, answer = self._link.receive()
                self._require_the_handles()
            if kind == "refused":
                raise Refused(f"the judge refused this call of {name}()")
            return answer

        self._offers[name] = ask
        for module in (builtins, *self._modules):
            setattr(module, name, ask)

    def serve(self, modules: list[ModuleType]) -> None:
        """Answer until the judge hangs up. A name is looked for in each of `modules` in turn."""
        self._modules, link, turn = modules, self._link, self._turn
        for name in [*self._offers]:  # Each takes the place of a stand-in that the code defined.
            self.offer(name)
        with suppress(ImportError):  # Otherwise this would take the time of the first call.
            import numpy  # noqa: F401
        turn.acquire()
        with suppress(EOFError, ConnectionError):
            reply = pack(["returned", 0, None])
            while True:
                link.write(reply)
                request = link.receive()
                turn.release()
                reply = self._answer(*request)
                if os.getpid() != self._process:  # The function forked, and this is its child.
                    os._exit(0)
                turn.acquire()
        turn.release()

    def _answer(
        self, kind: str, number: int, key: int | None, name: str, options: Any, *arguments: Any
    ) -> Packed:
        try:
            if kind == "forget":
                for each in arguments:
                    self._kept.pop(each, None)
                return pack(["returned", number, None])
            if kind == "offer":
                self.offer(name)
                return pack(["returned", number, None])
            try:
                self._require_the_handles()
                value = target = self._find(key, name)
            except Missing as error:
                print(f"The judge looked for {error}: {error.__cause__}", file=sys.stderr)
                return pack(["missing", number, str(error)])
            if kind != "get":
                value = target(*arguments, **options) if options else target(*arguments)
                # A method such as a model's eval() returns the object itself.
                is_its_own = value is not None and value is getattr(target, "__self__", None)
                if kind == "keep" or is_its_own or isinstance(target, type):
                    self._kept[number] = value
                    return pack(["kept", number, None])
            try:
                return pack(["returned", number, value])
            except NotPlain as error:
                print(f"{name} gave the judge {error}, which is not plain data", file=sys.stderr)
                return pack(["not plain", number, str(error)])
        except BaseException as error:
            trace = _traceback(error)
            print(trace, end="", file=sys.stderr)
            last = "".join(traceback.format_exception_only(error)).partition(": ")[2]
            return pack(["raised", number, [type(error).__name__, last[:500], trace[-2000:]]])

    def _resolve(self, key: int | None, name: str) -> Any:
        """What a handle stands for. A failure waits until the rest of its message has been read."""
        try:
            return self._find(key, name)
        except Exception as error:
            self._unresolved = self._unresolved or error
            return None

    def _require_the_handles(self) -> None:
        error, self._unresolved = self._unresolved, None
        if error:
            raise error

    def _find(self, key: int | None, name: str) -> Any:
        """What a dotted name means, in the code or in an object that is kept."""
        try:
            if key is not None:
                return reduce(getattr, filter(None, name.split(".")), self._kept[key])
            if name in self._offers:
                return self._offers[name]
            first, _, rest = name.partition(".")
            for module in self._modules:
                if first in (names := module.__dict__):
                    return reduce(getattr, rest.split("."), names[first]) if rest else names[first]
            raise AttributeError(f"the code defines no {first}")
        except AttributeError as error:
            raise Missing(name) from error


class Pins(ast.NodeTransformer):
    """Changes the value in each top-level assignment to one of some variables."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def visit_Module(self, node: ast.Module) -> ast.Module:
        for line in node.body:
            if isinstance(line, ast.Assign | ast.AnnAssign):
                target = line.targets[0] if isinstance(line, ast.Assign) else line.target
                if isinstance(target, ast.Name) and target.id in self._values:
                    line.value = ast.copy_location(ast.Constant(self._values[target.id]), line)
        return node


class NoLines(io.RawIOBase):
    """The standard input of code that has no judge. Code that gets as far as reading it is done."""

    def readable(self) -> bool:
        return True

    def readinto(self, _: object) -> int:
        raise SystemExit(0)


class Session:
    def __init__(self, setup: dict[str, Any]) -> None:
        """Connect to the judge, if there is one. That starts the contestant's time."""
        self._setup, self._server = setup, None
        if (mode := setup.get("mode")) not in ("calls", "lines"):
            return
        self._socket = connect(Path(setup["socket"]))
        if mode == "calls":
            self._server = Server(lambda resolve: Link(self._socket, resolve))
            for name in setup["offers"]:
                self._server.offer(name)

    @property
    def is_the_player(self) -> bool:
        """Whether the contestant's own code has the judge on its standard input and output."""
        return self._setup.get("mode") == "lines" and not self._setup["driver"]

    def set_the_streams(self) -> Callable[..., None] | None:
        """Give the code the streams of its mode, if any. Return a function that does so again."""
        if self._setup.get("mode") != "unjudged":
            return self.take_over_streams() if self.is_the_player else None
        reading = io.TextIOWrapper(io.BufferedReader(NoLines()), "utf-8")

        def put_in_place(*_: object) -> None:
            sys.stdin, builtins.input = reading, _input

        put_in_place()
        return put_in_place

    def take_over_streams(self) -> Callable[..., None]:
        """Make the judge the standard input and output. Return a function that does so again."""
        sys.stdout.flush()
        for number in (0, 1):
            os.dup2(self._socket.fileno(), number)
        reading = os.fdopen(0, encoding="utf-8", closefd=False)
        writing = io.TextIOWrapper(io.FileIO(1, "w", closefd=False), "utf-8", line_buffering=True)

        def put_in_place(*_: object) -> None:
            sys.stdin, sys.stdout, builtins.input = reading, writing, _input

        put_in_place()
        return put_in_place

    def finish(self, solution: ModuleType | None) -> None:
        """Run the driver, and answer the judge's calls."""
        modules = [solution] if solution else []
        if driver := self._setup["driver"]:
            if solution:
                sys.modules["solution"] = solution
            if (mode := self._setup.get("mode")) == "lines":
                self.take_over_streams()
            # It is not the module __main__, where a saved model's classes may have to be found.
            modules.insert(0, _load(Path(driver), "driver", {}, as_main=mode in (None, "lines")))
        if self._server:
            self._server.serve(modules)


_session: Session


def begin(setup: dict[str, Any], shell: Any) -> None:
    global _session
    _session = Session(setup)
    os.chdir(folder := Path(setup["file"]).parent)
    shell.starting_dir, shell.user_ns["_dh"][:] = str(folder), [folder]
    shell.ast_transformers.append(Pins(setup.get("pins", {})))
    if again := _session.set_the_streams():  # The kernel puts its own `input` back for each cell.
        shell.events.register("pre_run_cell", again)
    if _session.is_the_player:
        shell.user_ns["__file__"] = setup["file"]


def finish() -> None:
    try:
        _session.finish(sys.modules["__main__"])
    except Exception as error:
        raise _trimmed(error) from error.__cause__


def _input(prompt: object = "") -> str:
    print(prompt, end="", file=sys.stderr)
    if not (line := sys.stdin.readline()):
        raise EOFError("the judge has sent its last line")
    return str(line.removesuffix("\n"))


def _load(file: Path, name: str, pins: dict[str, Any], *, as_main: bool = False) -> ModuleType:
    """Run a file as a module. `import` might find another file of that name, or a compiled one."""
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__name__ = str(file), "__main__" if as_main else name
    tree = compile(file.read_bytes(), file, "exec", ast.PyCF_ONLY_AST)
    exec(compile(Pins(pins).visit(tree), file, "exec"), vars(module))
    return module


def _trimmed(error: BaseException) -> BaseException:
    """An exception whose traceback begins at the first frame that is not this program's."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename == __file__:
        frames = frames.tb_next
    return error.with_traceback(frames)


def _traceback(error: BaseException) -> str:
    return "".join(traceback.format_exception(_trimmed(error)))


def main(setup: dict[str, Any]) -> None:
    session, file = Session(setup), setup["file"] and Path(setup["file"])
    session.set_the_streams()
    sys.path = [str(file.parent if file else Path.cwd()), *sys.path[1:], _PROGRAMS]
    sys.argv = [str(file or setup["driver"])]
    try:
        name = "__main__" if session.is_the_player else Path(file or "").stem
        session.finish(_load(file, name, setup.get("pins", {})) if file else None)
    except Exception as error:
        sys.exit(_traceback(error).rstrip())


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
