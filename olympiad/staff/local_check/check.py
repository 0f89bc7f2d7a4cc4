"""Grading each task's starter, its solutions and some bad outputs, one after another."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub.constants import HF_HUB_CACHE
from rich.console import Console

from olympiad.deploy.downloads.cache import cache_folder
from olympiad.errors import file_errors
from olympiad.marshal.grading.model.grading_entries import TASK_CHECK, TRIALS, HandedIn, Verdict
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.job_plan import VIEWS, Views
from olympiad.marshal.grading.model.replies import Trial
from olympiad.marshal.grading.model.task_trials import (
    Evidence,
    as_invalid,
    require_acceptable,
    start_trials,
    with_results,
)
from olympiad.marshal.hall.model.protocol import HAND_INS, RUNS
from olympiad.marshal.tasks.model.pushed import MODELS, TASK_SOFTWARE, TASKS
from olympiad.marshal.tasks.model.solutions import Solution, hidden_files, solutions_of
from olympiad.staff.grading.task_check import judge
from olympiad.staff.local_check.interpreter import Interpreter, interpreter
from olympiad.staff.local_check.local_task import LocalTask
from olympiad.staff.local_check.processes import Machine
from olympiad.staff.push.software.on_a_laptop import lay_out_software


def check_here(tasks: Sequence[LocalTask], python: str | None, console: Console) -> list[Trial]:
    """The judged trials of the tasks. `python` names the interpreter, if it is not the default."""
    runs = (
        it.run or task.rules.run for task in tasks for it in solutions_of(task.rules, task.files)
    )
    used = interpreter(python, console, runs_notebooks=any(it.endswith(".ipynb") for it in runs))
    console.print(f"Grading with the packages of {used.authors}")
    found: list[Trial] = []
    for task in tasks:
        # Not in /tmp, which may be in memory and too small for the data.
        with file_errors(f"cannot lay out {task.rules.name} in {(cache := cache_folder())}"):
            cache.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix="check-", dir=cache) as share:
                machine = _prepared(task, Path(share), used, console)
                found += judge(list(_tried(task, machine, console.print)))
    return found


def _prepared(task: LocalTask, share: Path, used: Interpreter, console: Console) -> Machine:
    """Lay out a task's files and software, and return the `Machine` that runs its programs.

    The author's own cache of Hugging Face models stands in for the event's models.
    """
    task.make_views(views := share / VIEWS)
    if software := Views.of(task.rules).software:
        lay_out_software(task.rules, task.folder, share, used.authors, console)
        (share / TASK_SOFTWARE).mkdir(exist_ok=True)
        (views / software).symlink_to(share / TASK_SOFTWARE)
    mounts = {"/opt/olympiad/hub": Path(HF_HUB_CACHE)}
    if (tasks := task.folder.parent.parent).name == TASKS:
        mounts[f"/{MODELS}"] = tasks.with_name(MODELS)
    (machine := Machine(share, used.python, mounts)).install_programs()
    return machine


def _tried(task: LocalTask, machine: Machine, say: Callable[[str], None]) -> Iterator[Trial]:
    rules, made = task.rules, dict[str, HandIn]()
    hidden = hidden_files(rules, task.files, task.are_alike)
    take = partial(_take, task, machine.share, made)
    trials = [*start_trials(rules, solutions_of(rules, task.files), hidden, take)]
    for each in made.values():
        say(f"{rules.round}/{rules.name}: {each.receipt.trial}")
        while step := each.next_step(rules):
            (machine.share / RUNS / step.name).mkdir(parents=True)
            end = machine.carry_out(step)
            is_deliberate = end.verdict is Verdict.INVALID_OUTPUT
            end = as_invalid(end) if is_deliberate and end.fields.get("rejection") else end
            each.add({"id": step.name, **step.entry(end.verdict, end.fields).stored()})
    for data_set in rules.hidden_sets:
        if Evidence.of(made.values(), rules, data_set).shows_that_it_works:
            for each in made.values():
                if "rejection" in (fault := each.on(rules, data_set).result or {}):
                    each.add(
                        {**fault, "verdict": Verdict.INVALID_OUTPUT, "message": fault["rejection"]}
                    )
    return (with_results(it, made[it.id], rules) if it.id else it for it in trials)


def _take(
    task: LocalTask,
    share: Path,
    made: dict[str, HandIn],
    solution: Solution,
    hidden: list[str] | None,
) -> str:
    rules, files, id = task.rules, solution.handed_in(task.rules), f"hand-in-{len(made)}"
    size = sum(task.files[it].size for it in files.values() if isinstance(it, str))
    require_acceptable(rules, solution, size)
    (folder := share / HAND_INS / id).mkdir(parents=True)
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        task.copy(file, folder / name) if isinstance(file, str) else (folder / name).write_bytes(
            file
        )
    receipt = HandedIn(
        seat=TASK_CHECK,
        home=TRIALS,
        round=rules.round,
        task=rules.name,
        number=len(made) + 1,
        sha256="",
        size=size,
        hidden=hidden,
        **solution.on_its_receipt,
    )
    made[id] = HandIn(id, 0, receipt)
    return id
