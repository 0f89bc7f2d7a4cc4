"""The event folder's `tasks/`: a folder for each round, and in that one for each task."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from olympiad.config.languages.translations import as_seats_get, doubts_about, read_statements
from olympiad.config.plan.seat_plan import Plan, Task
from olympiad.config.references.folder import read_references
from olympiad.config.stack.event import Event
from olympiad.config.tasks.hidden_data import hidden_data_problems, open_questions
from olympiad.config.tasks.local_files import Guard, LocalFile, files_in
from olympiad.config.tasks.task_layout import (
    clashes,
    composed,
    layout_problems,
    misspelt_starters,
    outline,
    refuse_leaks,
)
from olympiad.config.tasks.task_settings import read_settings
from olympiad.errors import BadInput
from olympiad.marshal.assistant.model.settings import PROXY
from olympiad.marshal.tasks.model.data_sets import (
    DRIVER,
    JUDGE,
    PUBLIC_FOLDER,
    SCORER,
    SEATS_DRIVER,
)
from olympiad.marshal.tasks.model.ended_rounds import by_task, path_of
from olympiad.marshal.tasks.model.public_files import is_clutter
from olympiad.marshal.tasks.model.pushed import (
    DATASETS,
    JURY_FOLDER,
    MODELS,
    REFERENCES,
    TASKS,
    is_the_jurys,
)
from olympiad.marshal.tasks.model.task_rules import (
    RULES_FILE,
    SEATS_RULES_FILE,
    SETTINGS,
    TaskKey,
    TaskRules,
)
from olympiad.prose import in_order, listed

_STATEMENTS = (".md", ".pdf", ".html", ".ipynb")


class Contents(NamedTuple):
    """What the event folder has for the share."""

    files: dict[str, LocalFile]
    tasks: tuple[Task, ...]
    doubts: list[str]


def with_tasks(plan: Plan, folder: Path) -> Plan:
    """The plan, with the folder's tasks and what is odd about them."""
    files, tasks, doubts = read_contents(plan.event, folder)
    refuse_leaks(files, None)
    _require_no_question(tasks, files)
    if unscaled := lacking_a_scale(plan.event, tasks):
        raise BadInput(unscaled)
    plan.event.results.require_tie_breaks([task.rules.key for task in tasks if task.rules])
    timed = {seat.pool for seat in plan.seats if seat.spec.timed}
    full = [
        it.room.name
        for it in plan.pools
        if it.room.name in timed and not plan.has_room_for_grading(it)
    ]
    if full and any(task.rules and task.rules.is_run for task in tasks):
        cause = " The assistant's servers take what there is." if plan.servers else ""
        doubts.append(
            f"Pool {listed(full)} has no extra slice, and no spare place that no seat borrows, so "
            f"there are no live scores: hand-ins wait for `olympiad grade`, after the round.{cause}"
        )
    _require_a_steady_assistant(plan, tasks)
    plan = replace(plan, tasks=tasks)
    return replace(plan, remarks=(*plan.remarks, *doubts, *_of_readers(plan)))


def _of_readers(plan: Plan) -> Iterator[str]:
    lacking = {each.label: seats for each in plan.statements if (seats := plan.lacking(each))}
    if people := in_order({seat.id for seats in lacking.values() for seat in seats}):
        yield (
            f"In {listed(lacking)}, there is no statement in the language of {listed(people)}, so "
            "the official one opens for them."
        )


def read_contents(event: Event, folder: Path) -> Contents:
    """The tasks, datasets, models and references, with warnings. What is wrong is refused.

    No data file is opened. `refuse_leaks` does that, to find copies of the jury's files.
    """
    files, guard = task_files(event, folder), leak_guard(folder)
    every = by_task(outline(files))
    contents = {task: it for task, it in every.items() if task[1] and not is_the_jurys(task[1])}
    tasks = [_task(task, inside, files) for task, inside in contents.items()]
    _require_destinations(event, tasks)
    order = [each.name for each in event.rounds]
    doubts = [
        *_doubts(order, {round for round, _ in every}, contents),
        *_of_grading(tasks, contents),
    ]
    statements = read_statements(event.about, folder, files)
    of_task = {each.task: each for each in statements}
    tasks = [replace(task, statement=of_task.get((task.round, task.name))) for task in tasks]
    doubts += (doubt for each in statements for doubt in doubts_about(each, files))
    for area in sorted((areas := areas_in(folder)) - {TASKS, REFERENCES}):
        files |= files_in(folder / area, area, guard)
    if REFERENCES in areas:
        references, left_out = read_references(folder / REFERENCES, guard)
        files |= references
        doubts += left_out
    _as_pushed(tasks, files)
    files |= as_seats_get(statements, files)
    tasks.sort(key=lambda task: order.index(task.round))
    return Contents(files, tuple(tasks), doubts)


def read_task(folder: Path, round: str) -> tuple[dict[str, LocalFile], TaskRules]:
    """One task's files as a push would send them, and its rules. It needs no event."""
    place = path_of(key := (round, normalize("NFC", folder.resolve().name)))
    jurys = {each.resolve() for each in folder.glob("*") if is_the_jurys(each.name)}
    files = composed(files_in(folder, place, _guard(jurys, set())))
    if not (rules := (task := _task(key, by_task(outline(files))[key], files)).rules):
        raise BadInput(f"{folder} has no {SETTINGS}, so it is not a graded task")
    _as_pushed([task], files)
    refuse_leaks(files, None)
    _require_no_question([task], files)
    return files, rules


def questions_about(tasks: Iterable[Task], files: Collection[str]) -> dict[TaskKey, str]:
    """For each task whose hidden data can be read in two ways, a message that asks which."""
    contents = by_task(outline(files))
    graded = (task.rules for task in tasks if task.rules and task.rules.submit)
    asked = ((it.key, open_questions(path_of(it.key), it, contents[it.key])) for it in graded)
    return {key: first for key, questions in asked if (first := next(questions, None))}


def generated_files(rules: TaskRules, files: Mapping[str, LocalFile]) -> dict[str, LocalFile]:
    """What a push adds to a graded task: its rules as JSON, and the seats' copy of its driver."""
    text = json.dumps(rules.stored()).encode()
    made = dict.fromkeys(
        [RULES_FILE, SEATS_RULES_FILE][: 1 + rules.has_options], LocalFile(text, len(text), 0)
    )
    if rules.has_a_driver:
        made[SEATS_DRIVER] = files[path_of(rules.key, f"{JURY_FOLDER}/{DRIVER}")]
    return {path_of(rules.key, name): file for name, file in made.items()}


def lacking_a_scale(event: Event, tasks: tuple[Task, ...]) -> str | None:
    """A message that asks for `baseline` and `target`, if a task lacks them and needs them.

    A task needs them when its points are added to those of another task.
    """
    graded = [task.rules for task in tasks if task.rules and task.rules.is_ranked]
    practice = {each.name for each in event.rounds if each.practice}
    tables = [rules.round if rules.round in practice else "" for rules in graded]
    sizes = Counter(tables)
    lacking = [
        path_of(rules.key)
        for rules, table in zip(graded, tables, strict=True)
        if rules.target is None and not rules.parts and sizes[table] > 1
    ]
    if not lacking:
        return None
    return (
        f"Give `baseline` and `target` in the {SETTINGS} of {listed(lacking, most=100)}. They are "
        "the raw scores that are worth 0 and 100 points, and `olympiad results` adds up no task "
        "without them. After `olympiad push`, `olympiad task check` shows the starter's score and "
        "the reference solutions'."
    )


def areas_in(folder: Path) -> set[str]:
    return {each.name for each in folder.iterdir()} & {TASKS, DATASETS, MODELS, REFERENCES}


def task_files(event: Event, folder: Path) -> dict[str, LocalFile]:
    """The files of every round. Those that lie loose in `tasks/` belong to none."""
    files: dict[str, LocalFile] = {}
    guard = leak_guard(folder)
    for each in _rounds_in(folder):
        require_round(event, each.name)
        files |= files_in(each, f"{TASKS}/{each.name}", guard)
    for path in [it for it in files if "/." in it and it.split("/")[2].startswith(".")]:
        del files[path]
    return composed(files)


def require_round(event: Event, name: str) -> None:
    if name in (names := [each.name for each in event.rounds]):
        return
    if not names:
        raise BadInput(f"tasks/{name} matches no round: add one of that name to olympiad:rounds")
    (nearest,) = get_close_matches(name.lower(), names, n=1, cutoff=0)
    raise BadInput(
        f"tasks/{name} matches no round; did you mean '{nearest}'? The rounds are {listed(names)}"
    )


def leak_guard(folder: Path) -> Guard:
    """Refuses a link by which seats would read the jury's files, or tasks outside their round."""
    rounds = _rounds_in(folder)
    inner = (each for round in rounds for pattern in ("*", "*/*") for each in round.glob(pattern))
    jurys = {each.resolve() for each in inner if is_the_jurys(each.name)}
    return _guard(jurys, {each.resolve() for each in rounds})


def _guard(jurys: set[Path], all_rounds: set[Path]) -> Guard:
    def guard(path: str, real: Path) -> None:
        area, *_, in_round = (*path.split("/", 2), "")[:3]
        if area == TASKS and is_the_jurys(in_round):
            return
        if not jurys.isdisjoint(places := (real, *real.parents)):
            raise BadInput(f"{path} leads by a link to the jury's {real}, which seats must not see")
        if area != TASKS and not all_rounds.isdisjoint(places):
            raise BadInput(f"{path} leads by a link to {real}, which seats would see too early")

    return guard


def _rounds_in(folder: Path) -> list[Path]:
    entries = (each for each in sorted((folder / TASKS).glob("[!.]*")) if not is_clutter(each.name))
    return [each for each in entries if not each.is_file()]


def _task(task: TaskKey, inside: set[str], files: Mapping[str, LocalFile]) -> Task:
    place = path_of(task)
    if task[1] == TASKS:
        raise BadInput(f"{place}: every home has a link of that name; call the task something else")
    if problem := next(layout_problems(place, inside), None):
        raise BadInput(problem)
    if SETTINGS not in inside:
        if problem := next(clashes(place, TaskRules(*task), inside), None):
            raise BadInput(problem)
        return Task(*task)
    file = f"{place}/{SETTINGS}"
    source = Path(f"{files[file].source!s}{files[file].rest}")
    rules = read_settings(source, file, inside).rules(*task, inside)
    if problem := next(misspelt_starters(rules, inside), None):
        raise BadInput(f"{file}: {problem}")
    problems = chain(clashes(place, rules, inside), hidden_data_problems(place, rules, inside))
    if problem := next(problems, None):
        raise BadInput(problem)
    return Task(*task, rules)


def _as_pushed(tasks: Iterable[Task], files: dict[str, LocalFile]) -> None:
    """Add the generated files, and take out those that are not sent as they are."""
    unsent = []
    for task in tasks:
        files.pop(path_of((task.round, task.name), SEATS_RULES_FILE), None)
        if rules := task.rules:
            files |= generated_files(rules, files)
            own = (name for name in rules.models if name.startswith(f"{MODELS}/"))
            unsent += [path_of(rules.key, name) for name in (rules.requirements, *own) if name]
            # Nor are the task's own wheels and included requirements files sent as they are.
            if rules.packages or rules.requirements:
                unsent += (path_of(rules.key, name) for name in ("wheels", "requirements"))
    for hidden in refuse_leaks(files, (), tuple(unsent)):
        del files[hidden]


def _require_destinations(event: Event, tasks: Iterable[Task]) -> None:
    known = [each.name for each in event.network.allow] + [PROXY] * bool(event.assistant)
    for rules in (task.rules for task in tasks if task.rules):
        for name in {*rules.scorer_allow} - {*known}:
            raise BadInput(
                f"{path_of(rules.key, SETTINGS)}: scorer.allow: the stack file's network.allow has "
                f"no destination called {name}" + f"; it has {listed(known)}" * bool(known)
            )


def _require_a_steady_assistant(plan: Plan, tasks: Iterable[Task]) -> None:
    asking = (it.rules.key for it in tasks if it.rules and PROXY in it.rules.scorer_allow)
    if any(not each.is_extra for each in plan.servers) and (key := next(asking, None)):
        raise BadInput(
            f"{path_of(key, SETTINGS)}: scorer.allow: the assistant runs on spare slices, which "
            "`olympiad grade` takes for its runs. Give it extra slices, or set assistant.url"
        )


def _require_no_question(tasks: Iterable[Task], files: Collection[str]) -> None:
    if questions := questions_about(tasks, files):
        raise BadInput("\n".join(questions.values()))


def _doubts(
    rounds: list[str], filled: set[str], contents: Mapping[TaskKey, set[str]]
) -> Iterator[str]:
    if filled and (empty := [name for name in rounds if name not in filled]):
        yield f"tasks/ has nothing for the round {listed(empty)}, though it has for others."
    for task, inside in contents.items():
        tops = [path.lower() for path in inside if "/" not in path]
        if not any(top.startswith("statement.") and top.endswith(_STATEMENTS) for top in tops):
            yield f"{path_of(task)} has no statement.md, .pdf, .html or .ipynb to open."


def _of_grading(tasks: list[Task], contents: Mapping[TaskKey, set[str]]) -> Iterator[str]:
    for task in tasks:
        place = path_of(key := (task.round, task.name))
        programs = [it for it in (SCORER, JUDGE) if f"{JURY_FOLDER}/{it}" in contents[key]]
        if not task.rules:
            if programs:
                yield f"{place} has a jury/{programs[0]} but no {SETTINGS}, so it is not graded."
        elif task.rules.is_marked_by_hand:
            if programs:
                yield f"{place} is marked by hand, so jury/{programs[0]} is not called."
        elif not task.rules.submit:
            yield f"{place}/{SETTINGS} has no submit, run or output, so nothing can be handed in."
        elif not programs:
            yield f"{place} has no jury/{SCORER} or {JUDGE}, so its hand-ins cannot be scored."
        elif JUDGE in programs and not task.rules.has_a_judge:
            yield f"{place} has an output and a jury/{SCORER}, so jury/{JUDGE} is not called."
        elif not task.rules.public_program:
            for name in (it for it in (SCORER, JUDGE) if f"{PUBLIC_FOLDER}/{it}" in contents[key]):
                yield f"{place} is not graded by a {name}, so trials do not use public/{name}."
