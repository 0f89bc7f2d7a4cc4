"""A task's `task.yaml`: how it is handed in, run and scored."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field, ValidationError
from pydantic.alias_generators import to_camel

from olympiad.config.stack import yaml_text
from olympiad.config.stack.explain import explain
from olympiad.config.stack.values.fields import Bytes, Count, Name, Section, Several, written
from olympiad.config.stack.values.software import Model, Packages
from olympiad.config.stack.yaml_limits import checked_yaml
from olympiad.config.tasks.task_values import (
    GLOB,
    CallLimit,
    Counts,
    Direction,
    FolderName,
    Marking,
    Names,
    OneFile,
    OutputSize,
    Parts,
    Points,
    Score,
    TaskPath,
    TimeLimit,
)
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.data_sets import (
    ANSWERS,
    DATA,
    DRIVER,
    JUDGE,
    PUBLIC_FOLDER,
    SCORER,
    TWO_SETS,
    DataSet,
)
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, MODELS, within
from olympiad.marshal.tasks.model.task_rules import (
    BEST,
    CHOSEN,
    HAND,
    MOST_ATTEMPTS,
    USUAL_POINTS,
    Part,
    TaskRules,
    is_a_pattern,
    matches,
)

_MOST_BYTES, _MOST_PARTS, _MOST_CHOSEN = 2**16, 20, 5
_OF_PROGRAMS = "run output output_size time time_per_call replace merge gpu scorer"
"""The keys that mean nothing unless a program grades the task."""
_NEEDS_QUOTES = re.compile(r"""\s*(\w+): +([^\s"'\[{].*:(\s.*)?|[*&@`%].*?)\s*""")


class Scale(Section):
    """Which way scores improve, and those that are worth no points and all of them."""

    better: Direction | None = None
    baseline: Score | None = None
    target: Score | None = None

    def ends(self, full_marks: float) -> tuple[float | None, float | None]:
        """The baseline and the target. If they are not given, 0 and any `full_marks` stand in."""
        is_filled_in = full_marks and self.target is None
        return (0, full_marks) if is_filled_in else (self.baseline, self.target)

    def scale_problem(self, better: str) -> str | None:
        if self.baseline is None or self.target is None:
            is_unset = self.baseline == self.target
            return None if is_unset else "give both baseline and target, or neither"
        if (self.target - self.baseline) * (1 if better == "higher" else -1) <= 0:
            return f"target: it must be {better} than baseline, as `better` says"
        return None


class PartSettings(Scale):
    points: Points


class ScorerSettings(Section):
    gpu: bool = False
    time: TimeLimit | None = None
    allow: Several[Name] = ()


class TaskSettings(Scale):
    title: str | None = None
    submit: Names[TaskPath] = ()
    run: OneFile | None = None
    output: Names[TaskPath] = ()
    output_size: OutputSize = written("256Mi")
    time: TimeLimit = written("10m")
    time_per_call: CallLimit | None = None
    attempts: Annotated[Count, Field(le=MOST_ATTEMPTS)] = MOST_ATTEMPTS
    size: Bytes = written("100Mi")
    data: FolderName = DATA
    replace: Names[TaskPath] = ()
    merge: Names[TaskPath] = ()
    parts: Parts[PartSettings] = written({})
    points: Points | None = None
    relative: bool = False
    counts: Counts = "chosen"
    choose: Annotated[Count, Field(le=_MOST_CHOSEN)] = 1
    marking: Marking = "automatic"
    gpu: bool = True
    scorer: ScorerSettings = written({})
    models: Names[Model] = ()
    packages: Packages = ()

    def contradictions(self, inside: Collection[str]) -> Iterator[str]:
        """Yield a message for each setting that contradicts another, or the files `inside`."""
        rules = self.rules("", "", inside)
        if rules.is_marked_by_hand:
            yield from self._of_marking_by_hand(rules)
        for key in ("submit", "run", "output"):
            names = (self.run or "",) if key == "run" else getattr(self, key)
            for name in (each for each in names if each.split("/")[0] == self.data):
                yield f"{key}: '{name}' is in {self.data}/, which is read-only"
        yield from self._of_the_jurys_programs(rules)
        if self.run and not self.run.endswith((".ipynb", ".py")):
            yield f"run: '{self.run}' must be a notebook or a .py file"
        if rules.is_run and not (self.output or rules.has_a_judge):
            writer = self.run or f"jury/{DRIVER}"
            yield f"output: name the file that {writer} must write, or write a jury/{JUDGE}"
        if self.run and any(matches(self.run, each) for each in self.output):
            yield f"output: name the file that {self.run} must write, and not {self.run} itself"
        for main in filter(None, [self.run]) if rules.is_run else self.output:
            if main not in rules.submit and not rules.select([main]):
                yield f"submit: it must include {main}"
        if why := self.scale_problem(rules.better):
            yield why
        yield from self._of_parts(rules)
        yield from self._of_ranking(rules)
        yield from self._of_running(rules)
        if both := {*self.replace} & {*self.merge}:
            yield f"{min(both)} is in both replace and merge; keep one"
        for outer in self.replace:
            for inner in (each for each in self.merge if each.startswith(f"{outer}/")):
                yield f"merge: {inner} is in {outer}, which is replaced whole"
        if self.data == MODELS and self.models:
            yield f"data: the task's own models are in {MODELS}/; call its data something else"
        if rules.requirements and rules.requirements not in inside:
            yield f"packages: the task's folder has no file {rules.requirements}"

    def _of_the_jurys_programs(self, rules: TaskRules) -> Iterator[str]:
        if rules.has_a_driver and DRIVER in (self.run, *self.submit):
            yield f"jury/{DRIVER} runs by itself and is not handed in; name the contestant's files"
        if rules.has_a_judge and not (self.run or rules.has_a_driver):
            yield f"run: name the notebook or .py file that jury/{JUDGE} talks to"
        if rules.has_a_judge and self.output:
            yield f"output: jury/{JUDGE} scores no file; drop this key, or write a jury/{SCORER}"
        if rules.has_a_driver and not rules.submit:
            yield f"submit: name the files that jury/{DRIVER} needs from the contestant"

    def _of_parts(self, rules: TaskRules) -> Iterator[str]:
        if len(self.parts) > _MOST_PARTS:
            yield f"parts: there may be at most {_MOST_PARTS}"
        if self.parts and not any(part.points for part in rules.parts):
            yield "parts: at least one must be worth some points"
        for part in rules.parts:
            if why := self.parts[part.name].scale_problem(part.better):
                yield f"parts.{part.name}: {why}"
            inherited = "higher" if self.target is None else rules.better
            if part.points and part.target is None and part.better != inherited:
                yield f"parts.{part.name}: give its baseline and target, as {part.better} is better"

    def _of_ranking(self, rules: TaskRules) -> Iterator[str]:
        if rules.target is None and not rules.parts:
            if self.points is not None:
                yield "points: also give baseline and target, the scores that earn none and all"
            if self.relative:
                yield "relative: also give baseline, and the target that is to rise"
        if self.choose > 1 and self.counts != CHOSEN:
            yield f"choose: contestants choose nothing if their {self.counts} hand-in counts"
        if self.choose > self.attempts:
            yield "choose: it is more than `attempts`, the number of hand-ins that there can be"

    def _of_marking_by_hand(self, rules: TaskRules) -> Iterator[str]:
        for key in (each for each in _OF_PROGRAMS.split() if each in self.model_fields_set):
            instead = "; name what is handed in with `submit`" * (key in ("run", "output"))
            yield f"{to_camel(key)}: nothing is run or scored with `marking: hand`{instead}"
        if self.counts == BEST or self.choose > 1:
            key = "counts" if self.counts == BEST else "choose"
            yield f"{key}: the jury marks only one hand-in by hand, the chosen one or the last"
        if self.better == "lower" and self.target is None:
            yield "better: also give baseline and target, or else the highest mark is the best"
        for part in (each for each in rules.parts if not each.points):
            yield f"parts.{part.name}: a part that is marked by hand must be worth some points"

    def _of_running(self, rules: TaskRules) -> Iterator[str]:
        if self.time_per_call and not rules.has_a_judge:
            yield f"timePerCall: only a jury/{JUDGE} makes calls, and none grades this task"
        if self.time_per_call and self.time_per_call > self.time:
            yield "timePerCall: it is longer than `time`, which is the limit for all calls together"
        if len(self.scorer.allow) > 1:
            yield "scorer.allow: a scorer may reach only one destination"
        if self.scorer.allow and rules.has_a_judge:
            yield "scorer.allow: a judge shares its network with the contestant's code, so has none"
        if self.scorer.gpu and self.gpu and rules.has_a_judge:
            yield "scorer.gpu: a judge and a contestant's code cannot both have it; add gpu: false"
        if not (self.gpu or rules.is_run):
            yield "gpu: it is about runs, and this task has neither `run` nor a driver"

    def rules(self, round: str, name: str, inside: Collection[str] = ()) -> TaskRules:
        """The rules of a task that has these files.

        If one file is all that is handed in, it need be named only once.
        """
        scorer, better = self.scorer, self.better or "higher"
        if is_by_hand := self.marking == HAND:
            inside = ()  # None of the jury's programs is called.
        is_driven = f"{JURY_FOLDER}/{DRIVER}" in inside
        has_an_output = self.output or not (self.run or is_driven)
        # Beside a score.py that has an output to score, judge.py is just a module of the jury's.
        is_scored = f"{JURY_FOLDER}/{SCORER}" in inside and has_an_output
        is_judged = f"{JURY_FOLDER}/{JUDGE}" in inside and not is_scored
        submit = self.submit or ((self.run,) if self.run else () if is_driven else self.output)
        as_handed_in = [it for it in submit if not (is_judged or is_driven or is_a_pattern(it))]
        named = self.output or (as_handed_in if len(submit) == 1 else ())
        is_one_file = len(named) == 1 and not GLOB.search(named[0])
        program = JUDGE if is_judged else SCORER
        # Unless the author gives a scale, a mark by hand is already in points.
        is_in_points = is_by_hand and self.target is None
        full_marks = is_in_points and not self.parts and (self.points or USUAL_POINTS)
        return TaskRules(
            round=round,
            name=name,
            title=self.title or "",
            submit=submit,
            run=self.run or "",
            output=named[0] if is_one_file else "",
            outputs=() if is_one_file else self.output,
            seconds=self.time.total_seconds(),
            better=better,
            data_name=self.data,
            parts=tuple(
                Part(name, it.points, it.better or better, *it.ends(is_in_points and it.points))
                for name, it in self.parts.items()
            ),
            baseline=self.ends(full_marks)[0],
            target=self.ends(full_marks)[1],
            call_seconds=self.time_per_call.total_seconds() if self.time_per_call else None,
            scorer_gpu=scorer.gpu,
            scorer_seconds=scorer.time.total_seconds() if scorer.time else None,
            scorer_allow=scorer.allow,
            packages=() if isinstance(self.packages, Path) else self.packages,
            requirements=self.packages.as_posix() if isinstance(self.packages, Path) else "",
            has_a_judge=is_judged,
            has_a_driver=is_driven,
            has_two_sets=[it for it in _HIDDEN_SETS if _has_files(inside, it)] == [*TWO_SETS],
            public_program=program if f"{PUBLIC_FOLDER}/{program}" in inside else "",
            **{key: getattr(self, key) for key in _AS_WRITTEN.split()},
        )


_HIDDEN_SETS = DataSet.HIDDEN, *TWO_SETS
_AS_WRITTEN = (
    "attempts size output_size replace merge gpu models points relative counts choose marking"
)


def _has_files(inside: Collection[str], data_set: DataSet) -> bool:
    starts = tuple(f"{data_set.folder}/{name}/" for name in (DATA, ANSWERS))
    return any(path.startswith(starts) for path in inside)


def read_settings(file: Path, name: str, inside: Collection[str] = ()) -> TaskSettings:
    """Read a `task.yaml`. `inside` are the paths of the files in its task."""
    if file.stat().st_size > _MOST_BYTES:
        raise BadInput(f"{name} is larger than 64 KiB, which is the limit")
    if re.search(r"(?m)^\s*\w+:\N{NO-BREAK SPACE}", file.read_text("utf-8-sig", "replace")):
        raise BadInput(
            f"{name}: a colon is followed by a no-break space, as on a web page; retype it"
        )
    try:
        settings = checked_yaml().load(file.read_bytes()) or {}
        if not isinstance(settings, dict):
            raise BadInput(f"{name} must hold `key: value` settings")
        read = TaskSettings.model_validate(settings, context={"folder": Path()})
    except ValidationError as error:
        raise BadInput(f"{name}: {'; '.join(map(str, explain(error, TaskSettings)))}") from None
    except (yaml_text.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(f"{name} is not YAML{_why_not(file, error)}") from None
    if why := next(read.contradictions(inside), None):
        has_no_jury = inside and not within(JURY_FOLDER, inside)
        raise BadInput(f"{name}: {why}" + f". The task has no {JURY_FOLDER}/" * bool(has_no_jury))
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
    if line.startswith("\t"):
        return f": line {mark.line + 1} is indented with a tab; use spaces"
    return f": line {mark.line + 1}: {getattr(error, 'problem', error)}"
