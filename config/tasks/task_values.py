"""The kinds of value in a `task.yaml`, each read as authors write it."""

import re
from datetime import timedelta
from pathlib import PurePosixPath
from typing import Annotated, Literal, TypeVar
from unicodedata import normalize

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from olympiad.config.stack.values.fields import Bytes, Duration, Several
from olympiad.marshal.tasks.model.data_sets import TWO_SETS
from olympiad.marshal.tasks.model.task_rules import is_a_pattern

T = TypeVar("T")
GLOB = re.compile(r"[*?]")
_TWO_NAMES = re.compile(r"[,;]|\.[A-Za-z]\w*\s+\S")
_UNIT = re.compile(r"(?i)(?<![a-z])(h(ours?|rs?)?|m(in(ute)?s?)?|s(ec(ond)?s?)?)(?![a-z])")
_SHORT_TIME = re.compile(r"(?i)(\d{1,6}(?:\.\d+)?) *(ms|s|sec|secs|seconds?)")


def _inside(text: str) -> str:
    path = PurePosixPath(normalize("NFC", text))
    if "\\" in text or not text.isprintable():
        raise ValueError(f"{text!r} must have / between folders, and only printable characters")
    if path.is_absolute() or not path.parts or {"..", "~"} & {*path.parts}:
        raise ValueError(f"'{text}' must be a path inside the task's folder, like solution.ipynb")
    return str(path)


def _folder_name(text: str) -> str:
    if "/" in text or text.startswith(".") or is_a_pattern(text):
        raise ValueError(f"'{text}' must be the plain name of one folder, like dataset")
    return text


def _part_name(text: str) -> str:
    if not re.fullmatch(r"\w[\w .+@-]{0,39}", text):
        raise ValueError("a part's name must be at most 40 letters, digits, spaces and . + @ - _")
    if text in TWO_SETS:
        raise ValueError(f"'{text}' is the name of a score; call the part something else")
    return text


def _one_file(value: object) -> object:
    """Refuse several names where one is wanted. A name with a comma is given as a list of one."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    elif isinstance(value, list) or _TWO_NAMES.search(str(value)):
        raise ValueError("must name one file, not several")
    if GLOB.search(str(value)):
        raise ValueError(f"must be the exact name of one file, and '{value}' is a pattern")
    return value


def _in_brackets(value: object) -> object:
    if isinstance(value, str) and _TWO_NAMES.search(value):
        names = ", ".join(filter(None, re.split(r"[,;\s]+", value)))
        raise ValueError(f"several names go in brackets, like [{names}]")
    return value


def _short_units(value: object) -> object:
    return _UNIT.sub(lambda unit: unit[0][0].lower(), value) if isinstance(value, str) else value


def _some_time(time: timedelta) -> timedelta:
    if not time:
        raise ValueError("must be at least 1s; every run has a limit")
    return time


def _fractions(value: object, as_usual: ValidatorFunctionWrapHandler) -> object:
    """Also read a time like `0.5s` or `200ms`."""
    found = _SHORT_TIME.fullmatch(str(value).strip())
    if found and (seconds := float(found[1]) / (1000 if found[2].lower() == "ms" else 1)) >= 0.001:
        return timedelta(seconds=seconds)
    try:
        return as_usual(value)
    except ValidationError:
        raise ValueError("must be a time like 200ms, 1.5s or 2m, and at least 1ms") from None


def _with_points(value: object) -> object:
    if not isinstance(value, dict):
        raise ValueError("give each part its points, like {easy: 40, hard: 60}")
    return value


def _some_gibibytes(size: int) -> int:
    if size > 4 * 2**30:
        raise ValueError("must be at most 4Gi")
    return size


def _only_points(value: object) -> object:
    return value if isinstance(value, dict) else {"points": value}


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


TaskPath = Annotated[str, AfterValidator(_inside)]
Names = Annotated[Several[T], BeforeValidator(_in_brackets)]
FolderName = Annotated[TaskPath, AfterValidator(_folder_name)]
OneFile = Annotated[TaskPath, BeforeValidator(_one_file)]
PartName = Annotated[str, AfterValidator(_part_name)]
Score = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_a_boolean)]
TimeLimit = Annotated[Duration, BeforeValidator(_short_units), AfterValidator(_some_time)]
CallLimit = Annotated[TimeLimit, WrapValidator(_fractions)]
OutputSize = Annotated[Bytes, AfterValidator(_some_gibibytes)]
Parts = Annotated[
    dict[PartName, Annotated[T, BeforeValidator(_only_points)]], BeforeValidator(_with_points)
]
Points = Annotated[Score, Field(ge=0, le=10**6)]
_AnyCase = BeforeValidator(lambda it: str(it).lower())
Direction = Annotated[Literal["higher", "lower"], _AnyCase]
Counts = Annotated[Literal["chosen", "best", "last"], _AnyCase]
Marking = Annotated[Literal["automatic", "hand"], _AnyCase]
