"""A task's `task.yaml`: how it is handed in, run and scored."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, ValidationError

from olympiad.config import yaml_text
from olympiad.config.explain import explain
from olympiad.config.fields import Bytes, Count, Duration, Section, Several, written
from olympiad.config.yaml_limits import checked_yaml
from olympiad.errors import BadInput
from olympiad.marshal.model.task_rules import MOST_ATTEMPTS, TaskRules

SETTINGS = "task.yaml"
_MOST_BYTES = 2**16


def _inside(text: str) -> str:
    path = PurePosixPath(text)
    if "\\" in text or not text.isprintable():
        raise ValueError(f"{text!r} must have / between folders, and only printable characters")
    if path.is_absolute() or not path.parts or {"..", "~"} & {*path.parts}:
        raise ValueError(f"'{text}' must be a path inside the task's folder, like solution.ipynb")
    if path.parts[0] == "data":
        raise ValueError(f"'{text}' is in data/, which is read-only")
    return str(path)


TaskPath = Annotated[str, AfterValidator(_inside)]
Score = Annotated[float, Field(allow_inf_nan=False)]


class TaskSettings(Section):
    title: str | None = None
    submit: Several[TaskPath] = ()
    run: TaskPath | None = None
    output: TaskPath | None = None
    time: Duration = written("10m")
    attempts: Annotated[Count, Field(le=MOST_ATTEMPTS)] = MOST_ATTEMPTS
    size: Bytes = written("100Mi")
    better: Literal["higher", "lower"] = "higher"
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
        """Where one file is all that is handed in, it need be named only once."""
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
        raise BadInput(
            f"{name} is not YAML saved as UTF-8: {' '.join(str(error).split())}"
        ) from None
    if why := read.contradiction():
        raise BadInput(f"{name}: {why}")
    return read
