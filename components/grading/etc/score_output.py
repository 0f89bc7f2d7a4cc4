"""Calls a task's score.py on one output. This file runs in the seats' image.

usage: score_output.py JSON
"""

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

from seat_environment import given, link_models

ROOT = Path(os.environ.get("SEAT_MOUNTS", "/"))
JURY, OUTPUT, REPORT = ROOT / "jury", ROOT / "output", ROOT / "dev/termination-log"
_LONGEST, _MOST_NUMBERS = 200, 3
_PYTHONS_OWN = "could not convert string to float; invalid literal for int() with base"
_WORD = re.compile(r"['\"]|\w+|[^\w\s'\"]+")


def score(order: dict[str, Any]) -> dict[str, Any]:
    try:
        function = import_module("score").score
    except BaseException:
        return fault()
    try:
        scores = function(OUTPUT / order["output"], JURY / "answers")
    except ValueError as error:
        message = censored(error) if order["run"] else str(error)[:_LONGEST]
        return fault() | {"verdict": "invalid output", "message": message}
    except BaseException:
        return fault()
    try:
        parts = dict(scores) if isinstance(scores, Mapping) else {"live": scores, "final": scores}
        numbers = {name: float(parts[name]) for name in {"final"} | ({"live"} & parts.keys())}
    except (KeyError, TypeError, ValueError):
        said = f"score() must return a number, or a dict of `live` and `final`: {scores!r:.200}"
        return {"verdict": "fault", "detail": said}
    if not all(map(isfinite, numbers.values())):
        said = "its score is not a finite number; look for NaN"
        return {"verdict": "invalid output", "message": said, "detail": repr(numbers)}
    return {"verdict": "scored", **numbers}


def censored(error: ValueError) -> str | None:
    """An error's message, less any word that is not the jury's own, and all but a few numbers.

    The output was written by code that had the hidden data, and a message may quote the output.
    """
    raiser = Path(traceback.extract_tb(error.__traceback__)[-1].filename)
    if JURY not in raiser.parents:
        return None
    own = set(_WORD.findall(f"{raiser.read_text(encoding='utf-8')} {_PYTHONS_OWN}"))
    numbers = [0] * _MOST_NUMBERS

    def shown(word: re.Match[str]) -> str:
        if word[0] in own or (len(word[0]) == 1 and word[0] in ".,:;()'\"-"):
            return word[0]
        if numbers and re.fullmatch("[0-9]{1,7}", word[0]):
            numbers.pop()
            return word[0]
        return "…"

    return re.sub(r"…(\W*…)+", "…", _WORD.sub(shown, " ".join(str(error)[:_LONGEST].split())))


def fault() -> dict[str, Any]:
    kind, error, trace = sys.exc_info()
    lines = traceback.format_exception(kind, error, trace and trace.tb_next)
    return {"verdict": "fault", "detail": "".join(line[:300] for line in lines)[-700:]}


if __name__ == "__main__":
    os.environ |= given()
    link_models()
    os.chdir(JURY)
    sys.path.insert(0, str(JURY))
    began = time.monotonic()
    report = score(json.loads(sys.argv[1])) | {"seconds": round(time.monotonic() - began, 1)}
    REPORT.write_text(json.dumps(report, ensure_ascii=False), encoding="utf-8", errors="replace")
    os._exit(0)  # A thread of score.py's must not keep the pod.
