"""The programs that carry out a step: what each is told, and the folders that it sees. Pure.

The steward makes a container of each, and `olympiad task check --local` a process. The programs are
in olympiad/runner, whose docstrings describe their orders.
"""

from typing import Any, NamedTuple

from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.hall.model.protocol import HAND_INS, RUNS
from olympiad.marshal.tasks.model.data_sets import DATA, PUBLIC_FOLDER, DataSet
from olympiad.marshal.tasks.model.pushed import TASK_SOFTWARE, within
from olympiad.marshal.tasks.model.task_rules import TaskRules, hash_of_files

RUN, JUDGE, KEEP, SCORE = "run", "judge", "keep", "score"
VIEWS = "views"
KEPT, SOCKETS = "/run/kept", "/run/judge"
"""The one folder of the share that a program may write, and the folder of a judge's socket."""


class Views(NamedTuple):
    """The names of a task's views. A view is a folder with some of the round's files."""

    round: str
    """What a seat has in /tasks/<round>, without the large data folders or any task's software."""
    large_data: dict[str, str]
    """The large data folders of the round as seats have them, by task."""
    data: dict[DataSet, str]
    """The task's data/ with each hidden set laid over it."""
    jury: dict[DataSet, str]
    """The task's jury/ as the scorer or the judge of each hidden set has it."""
    software: str | None
    """The task's own packages and models."""

    @classmethod
    def of(cls, rules: TaskRules) -> "Views":
        def name(kind: str, *digests: str) -> str:
            return f"{kind}-{hash_of_files({rules.round: repr(digests)})[:20]}"

        sets = {each: rules.digests(each) for each in rules.hidden_sets}
        end = {each: "" if each is DataSet.HIDDEN else f"-{each}" for each in sets}
        return cls(
            name("public", rules.files.partition("/")[0]),
            {task: name("data", digest) for task, digest in rules.large_data.items()},
            {at: name("input", rules.name, it.inputs) + end[at] for at, it in sets.items()},
            {at: name("jury", rules.name, it.data, it.scorer) + end[at] for at, it in sets.items()},
            name("software", rules.software) if rules.software else None,
        )

    @property
    def names(self) -> set[str]:
        own = *self.data.values(), *self.jury.values(), *filter(None, [self.software])
        return {self.round, *self.large_data.values(), *own}


class Program(NamedTuple):
    file: str
    order: dict[str, Any]
    mounts: dict[str, str]
    """Folders below grading's own on the share, by the paths at which the program has them."""


def is_judged(step: Step) -> bool:
    """Whether it is a run beside a judge. On public data, only a public judge can be that."""
    rules = step.rules
    has_one = rules.public_program if step.data_set is DataSet.PUBLIC else True
    return bool(rules.has_a_judge and has_one and not step.scores)


def judges_seconds(step: Step) -> float:
    return step.rules.scorer_limit * step.stretch


def programs_of(step: Step) -> dict[str, Program]:
    """The programs by name. Only `RUN` has the contestant's code, and it never has /jury."""
    rules, receipt, judged = step.rules, step.hand_in.receipt, is_judged(step)
    order = {
        "round": rules.round,
        "task": rules.name,
        "run": receipt.run or rules.run or None,
        "output": rules.output or [*rules.outputs] or None,
        "data": rules.data_name,
        "driver": rules.has_a_driver,
        "judged": judged,
        "trial": step.data_set is DataSet.PUBLIC,
        "parts": [part.name for part in rules.parts],
    }
    task, jury = _mounts(rules, step.data_set)
    handed_in, for_the_jury = f"{HAND_INS}/{step.hand_in.id}", {"gpu": rules.scorer_gpu}
    if step.scores:
        of_a_run = step.scores != step.hand_in.id
        output = f"{RUNS}/{step.scores}/output" if of_a_run else handed_in
        order |= for_the_jury | {"of_a_run": of_a_run, "endpoint": bool(rules.scorer_allow)}
        return {SCORE: Program("score_output.py", order, task | jury | {"/output": output})}

    timed, hidden = order | {"seconds": step.seconds}, receipt.hidden or []
    watched = {"hidden": within(step.data_set, hidden) if rules.has_two_sets else hidden}
    own = timed | watched | {"unjudged": rules.has_a_judge and not judged}
    programs = {RUN: Program("run_hand_in.py", own, task | {"/run/hand-in": handed_in})}
    if judged:
        each_call = rules.call_seconds and rules.call_seconds * step.stretch
        timed |= for_the_jury | {"call_seconds": each_call, "judge_seconds": judges_seconds(step)}
        programs[JUDGE] = Program("judge_hand_in.py", timed, task | jury)
    sized = order | {"largest": rules.output_size}
    return programs | {KEEP: Program("keep_output.py", sized, {KEPT: f"{RUNS}/{step.name}"})}


def _mounts(rules: TaskRules, data_set: DataSet) -> tuple[dict[str, str], dict[str, str]]:
    """The folders that every program of one set has, and those that only the jury's have."""
    views, round = Views.of(rules), f"/tasks/{rules.round}"
    own = {rules.name: views.data[data_set]} if data_set in views.data else {}
    mounts = {round: views.round}
    mounts |= {f"{round}/{task}/{DATA}": it for task, it in (views.large_data | own).items()}
    if views.software:
        mounts[f"{round}/{rules.name}/{TASK_SOFTWARE}"] = views.software
    jury = views.jury.get(data_set, f"{views.round}/{rules.name}/{PUBLIC_FOLDER}")
    return {path: f"{VIEWS}/{it}" for path, it in mounts.items()}, {"/jury": f"{VIEWS}/{jury}"}
