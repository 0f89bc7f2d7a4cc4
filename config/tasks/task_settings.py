"""A task's `task.yaml`: how it is handed in, run and scored."""

import re
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal
from unicodedata import normalize

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from olympiad.config.stack import yaml_text
from olympiad.config.stack.explain import explain
from olympiad.config.stack.values.fields import Bytes, Count, Duration, Section, Several, written
from olympiad.config.stack.yaml_limits import checked_yaml
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.task_rules import MOST_ATTEMPTS, TaskRules

_MOST_BYTES = 2**16
_GLOB = re.compile(r"[*?]")
_TWO_NAMES = re.compile(r"[,;]|\.[A-Za-z]\w*\s+\S")
_UNIT = re.compile(r"(?i)(?<![a-z])(h(ours?|rs?)?|m(in(ute)?s?)?|s(ec(ond)?s?)?)(?![a-z])")
_NEEDS_QUOTES = re.compile(r"""\s*(\w+): +([^\s"'\[{].*:(\s.*)?|[*&@`%].*?)\s*""")


def _inside(text: str) -> str:
    path = PurePosixPath(normalize("NFC", text))
    if "\\" in text or not text.isprintable():
        raise ValueError(f"{text!r} must have / between folders, and only printable characters")
    if path.is_absolute() or not path.parts or {"..", "~"} & {*path.parts}:
        raise ValueError(f"'{text}' must be a path inside the task's folder, like solution.ipynb")
    if path.parts[0] == "data":
        raise ValueError(f"'{text}' is in data/, which is read-only")
    return str(path)


def _one_file(value: object) -> object:
    """Refuse several names where one is wanted. A name with a comma is given as a list of one."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    elif isinstance(value, list) or _TWO_NAMES.search(str(value)):
        raise ValueError("must name one file, not several")
    if _GLOB.search(str(value)):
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


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


TaskPath = Annotated[str, AfterValidator(_inside)]
OneFile = Annotated[TaskPath, BeforeValidator(_one_file)]
Score = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_a_boolean)]
TimeLimit = Annotated[Duration, BeforeValidator(_short_units), AfterValidator(_some_time)]
Direction = Annotated[Literal["higher", "lower"], BeforeValidator(lambda it: str(it).lower())]


class TaskSettings(Section):
    title: str | None = None
    submit: Annotated[Several[TaskPath], BeforeValidator(_in_brackets)] = ()
    run: OneFile | None = None
    output: OneFile | None = None
    time: TimeLimit = written("10m")
    attempts: Annotated[Count, Field(le=MOST_ATTEMPTS)] = MOST_ATTEMPTS
    size: Bytes = written("100Mi")
    better: Direction = "higher"
    baseline: Score | None = None
    target: Score | None = None

    def contradiction(self) -> str | None:
        rules = self.rules("", "")
        if self.run and not self.run.endswith((".ipynb", ".py")):
            return f"run: '{self.run}' must be a notebook or a .py file"
        if self.run and self.output in (None, self.run):
            return f"output: name the file that {self.run} must write"
        if (main := self.run or self.output) and not rules.select([main]):
            return f"submit: it must include {main}"
        if (self.baseline is None) != (self.target is None):
            return "give both baseline and target, or neither"
        if self.baseline is not None and rules.sign * ((self.target or 0) - self.baseline) <= 0:
            return f"target: it must be {self.better} than baseline, as `better` says"
        return None

    def rules(self, round: str, name: str) -> TaskRules:
        """The task's rules. If one file is all that is handed in, it need be named only once."""
        submit = self.submit or tuple(filter(None, [self.run or self.output]))
        is_one_file = len(submit) == 1 and not {*"*?["} & {*submit[0]}
        return TaskRules(
            round=round,
            name=name,
            title=self.title or "",
            submit=submit,
            run=self.run or "",
            output=self.output or (submit[0] if is_one_file else ""),
            seconds=self.time.total_seconds(),
            **self.model_dump(include={"attempts", "size", "better", "baseline", "target"}),
        )


def read_settings(file: Path, name: str) -> TaskSettings:
    if file.stat().st_size > _MOST_BYTES:
        raise BadInput(f"{name} is larger than 64 KiB, which is the limit")
    try:
        settings = checked_yaml().load(file.read_bytes()) or {}
        if not isinstance(settings, dict):
            raise BadInput(f"{name} must hold `key: value` settings")
        read = TaskSettings.model_validate(settings)
    except ValidationError as error:
        raise BadInput(f"{name}: {'; '.join(map(str, explain(error, TaskSettings)))}") from None
    except (yaml_text.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(f"{name} is not YAML{_why_not(file, error)}") from None
    if why := read.contradiction():
        raise BadInput(f"{name}: {why}")
    return read


def _why_not(file: Path, error: Exception) -> str:
    """Advice for a value that needs quotes, like a title with a colon. YAML's own is unclear."""
    if not (mark := getattr(error, "problem_mark", None)):
        return f" saved as UTF-8: {' '.join(str(error).split())}"
    text = file.read_text("utf-8-sig", "replace")
    line = "".join(text.splitlines()[mark.line : mark.line + 1])
    if found := _NEEDS_QUOTES.fullmatch(line):
        return f': the value on line {mark.line + 1} needs quotes, like {found[1]}: "{found[2]}"'
    if re.search(r"[\[,-]\s*\*", line):
        return f': on line {mark.line + 1}, a pattern that starts with * needs quotes, like "*.py"'
    if ":\N{NO-BREAK SPACE}" in text:
        return ": a colon is followed by a no-break space, as in text from a web page; retype it"
    return f": line {mark.line + 1}: {getattr(error, 'problem', error)}"
