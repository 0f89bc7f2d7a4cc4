"""This program calls a task's score.py on one output. It runs in the seats' image.

usage: score_output.py JSON

If the scorer raises an exception, one call cannot show whether the output or the scorer is at
fault. The report then has a `rejection`, and marshal/grading/runs/blame.py decides.
"""

import builtins
import dis
import errno
import json
import os
import re
import sys
import time
import traceback
from collections.abc import Mapping
from importlib import import_module
from math import isfinite
from pathlib import Path
from typing import Any

from seat_environment import at_home, given, link_models

ROOT = Path(os.environ.get("SEAT_MOUNTS", "/"))
JURY, OUTPUT, REPORT = ROOT / "jury", ROOT / "output", ROOT / "dev/termination-log"
_LONGEST, _MOST_NUMBERS = 200, 3
_PYTHONS_OWN = ("could not convert string to float", "invalid literal for int()")
_WORD = re.compile(r"['\"]|\w+|[^\w\s'\"]+")
_OF_THE_MACHINE = (errno.EIO, errno.ENOSPC, errno.ESTALE)


def score(order: dict[str, Any]) -> dict[str, Any]:
    output = OUTPUT / order["output"]
    if order.get("of_a_run") and not output.exists():
        return {"verdict": "fault", "detail": "its output is missing on the share; `rerun` it"}
    try:
        function = import_module("score").score
    except BaseException:
        return fault()
    try:
        scores = function(output, JURY / "answers")
    except BaseException as error:
        if isinstance(error, OSError) and error.errno in _OF_THE_MACHINE:
            return fault()
        if not (source := source_that_refused(error)):
            return fault() | {"rejection": summary(error)}
        message = censored(str(error), source) if order["run"] else str(error)[:_LONGEST]
        return fault() | {"verdict": "invalid output", "rejection": message}
    try:
        parts = dict(scores) if isinstance(scores, Mapping) else {"final": scores}
        numbers = {name: float(parts[name]) for name in {"final"} | ({"live"} & parts.keys())}
    except (KeyError, TypeError, ValueError):
        said = f"score() must return a number, or a dict of `live` and `final`: {scores!r:.200}"
        return {"verdict": "fault", "detail": said}
    if not all(map(isfinite, numbers.values())):
        said = "its score is not a finite number; look for NaN"
        return {"verdict": "invalid output", "rejection": said, "detail": repr(numbers)}
    return {"verdict": "scored", **numbers}


def source_that_refused(error: BaseException) -> str | None:
    """The text of the jury's file, if this is a ValueError that a `raise` in that file raised."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not (last and isinstance(error, ValueError)):
        return None
    code = last.tb_frame.f_code
    is_raise = dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    file = Path(code.co_filename)
    return file.read_text(errors="replace") if is_raise and JURY in file.parents else None


def summary(error: BaseException) -> str:
    """What a contestant is told of an exception whose message the jury did not write for them.

    That message may quote the answers, so nothing is taken from it but text that is fixed anyway.
    """
    kind = next(it for it in type(error).__mro__ if vars(builtins).get(it.__name__) is it)
    frames = traceback.extract_tb(error.__traceback__)
    line = [it.line or "" for it in frames if JURY in Path(it.filename).parents][-1:]
    keys = map(repr, re.findall(r"""\[["']([^"']+)["']\]""", "".join(line)))
    fixed = next((it for it in (*keys, *_PYTHONS_OWN) if str(error).startswith(it)), None)
    return f"the scorer could not read it: {kind.__name__}" + (f": {fixed}" if fixed else "")


def censored(message: str, source: str) -> str:
    """A message, less any word that is not in the jury's source, and all but a few numbers.

    The output was written by code that had the hidden data, and a message may quote the output.
    """
    own, numbers = set(_WORD.findall(source)), [0] * _MOST_NUMBERS

    def shown(word: re.Match[str]) -> str:
        if word[0] in own or (len(word[0]) == 1 and word[0] in ".,:;()'\"-"):
            return word[0]
        if numbers and re.fullmatch("[0-9]{1,7}", word[0]):
            numbers.pop()
            return word[0]
        return "…"

    return re.sub(r"…(\W*…)+", "…", _WORD.sub(shown, " ".join(message[:_LONGEST].split())))


def fault() -> dict[str, Any]:
    kind, error, trace = sys.exc_info()
    lines = traceback.format_exception(kind, error, trace and trace.tb_next)
    detail = "".join(line[:300] for line in lines)[-700:]
    # A control character takes six bytes in JSON, and a termination message is cut at 4,096.
    return {"verdict": "fault", "detail": re.sub(r"[\x00-\x09\x0b-\x1f]", " ", detail)}


if __name__ == "__main__":
    if len(sys.argv) == 2:  # Python reads where its packages are only as it starts.
        os.environ |= given()
        link_models()
        os.execve(sys.executable, [sys.executable, *sys.argv, "again"], os.environ | at_home())
    os.chdir(JURY)
    sys.path.insert(0, str(JURY))
    began = time.monotonic()
    report = score(json.loads(sys.argv[1])) | {"seconds": round(time.monotonic() - began, 1)}
    REPORT.write_text(json.dumps(report, ensure_ascii=False), encoding="utf-8", errors="replace")
    os._exit(0)  # A thread of score.py's must not keep the pod.
