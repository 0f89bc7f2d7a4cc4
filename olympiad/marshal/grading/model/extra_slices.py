"""Which outcomes on an extra slice might be different on a seat's own kind of slice. Pure.

An extra slice is slower, and its place may have less memory. Its time limits are longer.
"""

from collections.abc import Mapping
from typing import Any

from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.tasks.model.task_rules import TaskRules

_FOR_LACK_OF_ROOM = Verdict.TIMED_OUT, Verdict.OUT_OF_MEMORY
_ON_ANY_SLICE = {
    *("AssertionError", "AttributeError", "FileNotFoundError", "ImportError", "IndentationError"),
    *("IndexError", "KeyError", "LinAlgError", "ModuleNotFoundError", "NameError", "NotANotebook"),
    *("NotImplementedError", "StdinNotImplementedError", "SyntaxError", "TabError", "TypeError"),
    *("UnboundLocalError", "UsageError", "ValueError", "ZeroDivisionError"),
}
"""The errors that do not come from a lack of time or memory. A RuntimeError may, in torch."""


def doubtful_failure(verdict: Verdict, fields: Mapping[str, Any]) -> Verdict | None:
    """How a Job failed, if a full slice might not have failed so."""
    if verdict is Verdict.ERROR:
        return None if fields.get("error") in _ON_ANY_SLICE else verdict
    if verdict is Verdict.FAULT and (rejection := fields.get("rejection")):
        # The rejection names an exception in the jury's code, which also had only the extra place's
        # memory.
        return None if _ON_ANY_SLICE.intersection(rejection.split(": ")) else verdict
    return verdict if verdict in (*_FOR_LACK_OF_ROOM, Verdict.FAULT) else None


def may_be_too_slow(rules: TaskRules, run: Entry | None, result: Entry | None) -> bool:
    """Whether it scored on an extra slice, and is not known to fit the limits as they were set."""
    if not (run and result and "on_extra" in run and result["verdict"] == Verdict.SCORED):
        return False
    return run.get("seconds", 0) > rules.seconds or bool(rules.call_seconds)
