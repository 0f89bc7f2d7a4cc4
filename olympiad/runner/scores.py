"""The report on what a scorer or a judge returns or raises. This file runs in the seats' image.

If the jury's code raises an exception, one call cannot show whether the hand-in or that code is at
fault. The report then has a `rejection`, and marshal/grading/runs/blame.py decides.
"""

import builtins
import dis
import errno
import json
import os
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from math import isfinite
from pathlib import Path
from types import FrameType
from typing import Any

from run_record import ROOT, Report
from seat_environment import TASKS, in_task

JURY = Path(os.environ.get("SEAT_JURY", ROOT / "jury"))
_LONGEST_TRACEBACK = 700
_LONGEST, _MOST_NUMBERS = 200, 3
_ROOM_FOR_PARTS = 3500
"""A termination message is cut at 4,096 bytes."""
_PYTHONS_OWN = ("could not convert string to float", "invalid literal for int()")
_OF_JSON = (
    "Expecting value, property name enclosed in double quotes, delimiter. Extra data. "
    "Unterminated string starting at line column char"
)
"""The words of Python's errors for bad JSON, which many published metrics pass on."""
_WORD = re.compile(r"['\"]|\w+|[^\w\s'\"]+")
_OF_THE_MACHINE = (errno.EIO, errno.ENOSPC, errno.ESTALE)
_OF_THE_GPU = re.compile("CUDA|CUBLAS|CUDNN|NVML|RESOURCE_EXHAUSTED")
_NOT_FINITE = "its score is not a finite number; look for NaN"


def enter(order: dict[str, Any]) -> None:
    """Go on in the task's environment, and in the jury's folder.

    The program starts again first, since Python reads where its packages are only as it starts.
    """
    if sys.argv[-1] != "again":
        variables = os.environ | in_task(order["round"], order["task"])
        variables["TASK_DATA"] = str(TASKS / order["round"] / order["task"] / "data")
        os.execve(sys.executable, [sys.executable, *sys.argv, "again"], variables)
    os.chdir(JURY)
    sys.path.insert(0, str(JURY))


def report_of(call: Callable[[], object], order: dict[str, Any]) -> Report:
    """Call the jury's function, and report on whatever comes of it."""
    try:
        returned = call()
    except BaseException as error:
        return _of_an_exception(error, order)
    try:
        is_named = isinstance(returned, Mapping) and "final" in returned
        given: Any = returned if is_named else {"final": returned}
        scores = {which: given[which] for which in ("live", "final") if which in given}
        return _of_parts(scores, order) if order.get("parts") else _of_numbers(scores)
    except (KeyError, OverflowError, TypeError, ValueError):
        names = ", ".join(order.get("parts") or ())
        one = f"a dict with a number for each part ({names:.400})" if names else "a number"
        function = "judge()" if order.get("judged") else "score()"
        said = f"{function} must return {one}, or a dict of `live` and `final`: {returned!r:.200}"
        return {"verdict": "fault", "detail": said}


def _of_numbers(scores: dict[str, Any]) -> Report:
    numbers = {which: float(score) for which, score in scores.items()}
    if not all(map(isfinite, numbers.values())):
        return {"verdict": "invalid output", "rejection": _NOT_FINITE, "detail": repr(numbers)}
    return {"verdict": "scored", **numbers}


def _of_parts(scores: dict[str, Any], order: dict[str, Any]) -> Report:
    """The report for a task with parts. Each part has a number, or a text on why it is invalid."""
    parts: dict[str, dict[str, float | str]] = {which: {} for which in scores}
    failures = []
    for which, given in scores.items():
        for name in order["parts"]:
            part = _of_a_part(dict(given)[name], order)
            if not (is_scored := part["verdict"] == "scored") and "rejection" not in part:
                return part
            parts[which][name] = part["final" if is_scored else "rejection"]
            failures += [part] if which == "final" and not is_scored else []
    if len(failures) == len(order["parts"]):
        return failures[0]
    for longest in range(_LONGEST, 0, -10):
        for each in parts.values():
            each |= {name: it[:longest] for name, it in each.items() if isinstance(it, str)}
        if len(json.dumps(parts, ensure_ascii=False).encode(errors="replace")) < _ROOM_FOR_PARTS:
            break
    return {"verdict": "scored", "parts": parts}


def _of_a_part(value: Any, order: dict[str, Any]) -> Report:
    """A part is invalid if it is None, NaN, or the exception that scoring it raised."""
    if value is None:
        return {"verdict": "invalid output", "rejection": "it is invalid"}
    if not isinstance(value, BaseException):
        return _of_numbers({"final": value})
    # The exception is a judge's failed call to the solution, whose text is safe to show.
    if hasattr(value, "report"):
        return {"verdict": "invalid output", "rejection": str(value)}
    return _of_an_exception(value, order)


def _of_an_exception(error: BaseException, order: dict[str, Any]) -> Report:
    report = fault(error)
    is_public = order.get("trial")
    if source := source_that_refused(error):
        has_met_hidden_data = any(map(order.get, ("run", "driver", "judged"))) and not is_public
        message = censored(str(error), source) if has_met_hidden_data else str(error)[:_LONGEST]
        return report | {"verdict": "invalid output", "rejection": message}
    if _may_be_the_halls(error, order):
        return report
    whole = f"{type(error).__name__}: {error}"[:_LONGEST]
    return report | {"rejection": whole if is_public else summary(error)}


def _may_be_the_halls(error: BaseException, order: dict[str, Any]) -> bool:
    """Whether the share, a GPU or an endpoint may have failed a scorer that is sound.

    An endpoint that is down or overloaded can cause an exception of any type.
    """
    if isinstance(error, OSError) and error.errno in _OF_THE_MACHINE:
        return True
    is_of_the_gpu = isinstance(error, RuntimeError) and _OF_THE_GPU.search(str(error))
    return bool(order.get("endpoint") or (order.get("gpu") and is_of_the_gpu))


def source_that_refused(error: BaseException) -> str | None:
    """The text of the jury's files that led to a ValueError, if their own code raised it.

    A published metric often words its own messages, which a few lines in score.py then raise.
    """
    # An error with no traceback was never raised: the scorer returned it as one part's score.
    if not (last := error.__traceback__) and isinstance(error, ValueError):
        return "".join(file.read_text(errors="replace") for file in JURY.glob("*.py"))
    while last and last.tb_next:
        last = last.tb_next
    if not (last and isinstance(error, ValueError)):
        return None
    code = last.tb_frame.f_code
    is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    if not (is_raise and JURY in Path(code.co_filename).parents):
        return None
    files = {Path(frame.filename) for frame in traceback.extract_tb(error.__traceback__)}
    return "\n".join(file.read_text(errors="replace") for file in files if JURY in file.parents)


def summary(error: BaseException) -> str:
    """What a contestant is told of an exception whose message the jury did not write for them.

    That message may quote the answers, so nothing is taken from it but text that is fixed anyway.
    """
    kind = next(it for it in type(error).__mro__ if vars(builtins).get(it.__name__) is it)
    kind = type(error) if kind is Exception else kind  # Such as BadZipFile.
    frames = traceback.extract_tb(error.__traceback__)
    line = [it.line or "" for it in frames if JURY in Path(it.filename).parents][-1:]
    keys = map(repr, re.findall(r"""\[["']([^"']+)["']\]""", "".join(line)))
    fixed = next((it for it in (*keys, *_PYTHONS_OWN) if str(error).startswith(it)), None)
    return f"the scorer could not read it: {kind.__name__}" + (f": {fixed}" if fixed else "")


def censored(message: str, source: str) -> str:
    """A message, less any word that is not in the jury's source, and all but a few numbers.

    The output was written by code that had the hidden data, and a message may quote the output.
    """
    own, numbers = set(_WORD.findall(f"{source} {_OF_JSON}")), [0] * _MOST_NUMBERS

    def shown(word: re.Match[str]) -> str:
        if word[0] in own or (len(word[0]) == 1 and word[0] in ".,:;()'\"-"):
            return word[0]
        if numbers and re.fullmatch("[0-9]{1,7}", word[0]):
            numbers.pop()
            return word[0]
        return "…"

    return re.sub(r"…(\W*…)+", "…", _WORD.sub(shown, " ".join(message[:_LONGEST].split())))


def fault(error: BaseException | None = None) -> Report:
    """The report of an exception, by default of the one that is being handled."""
    error = error or sys.exc_info()[1]
    trace = error.__traceback__ if error else None
    while trace and _is_plumbing(trace.tb_frame):
        trace = trace.tb_next
    lines = traceback.format_exception(type(error) if error else None, error, trace)
    detail = "".join(line[:300] for line in lines)
    if error and len(detail) > _LONGEST_TRACEBACK:
        detail = _shortened(error)
    # A control character takes six bytes in JSON, and a termination message is cut at 4,096.
    return {"verdict": "fault", "detail": re.sub(r"[\x00-\x09\x0b-\x1f]", " ", detail)}


def _is_plumbing(frame: FrameType) -> bool:
    """Whether it is a frame of these programs', or of the import that they make."""
    is_ours = Path(frame.f_code.co_filename).resolve().parent == Path(__file__).resolve().parent
    return is_ours or frame.f_globals.get("__name__", "").partition(".")[0] == "importlib"


def _shortened(error: BaseException) -> str:
    """The jury's own last lines, and the exception. A library's frames would push those out."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [it for it in frames if JURY in Path(it.filename).parents] or frames
    places = (
        f'  File "{Path(it.filename).name[:30]}", line {it.lineno}, in {it.name[:30]}\n'
        f"    {(it.line or '')[:90]}\n"
        for it in own[-2:]
    )
    start = f"Traceback (shortened):\n{''.join(places)}"
    return (start + "".join(traceback.format_exception_only(error)))[:_LONGEST_TRACEBACK]
