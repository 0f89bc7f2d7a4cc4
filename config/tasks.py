"""The event folder's `tasks/`: a folder for each round, and in that one for each task."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from olympiad.config.event import Event
from olympiad.config.local_files import Guard, LocalFile, files_in, is_clutter
from olympiad.config.plan import Plan, Task
from olympiad.config.task_settings import SETTINGS, read_settings
from olympiad.errors import BadInput
from olympiad.marshal.model.push import JURY_FOLDER, TASKS, is_the_jurys
from olympiad.prose import listed

_STATEMENTS = (".md", ".pdf", ".html", ".ipynb")


def with_tasks(plan: Plan, folder: Path) -> Plan:
    """The plan, with the folder's tasks and what is odd about them."""
    tasks, doubts = read_tasks(plan.event, folder, task_files(plan.event, folder))
    timed = {seat.pool for seat in plan.seats if seat.spec.timed}
    full = [pool.room.name for pool in plan.pools if pool.room.name in timed and not pool.free]
    if full and any(task.rules and task.rules.run for task in tasks):
        doubts.append(
            f"Pool {listed(full)} has no spare place that no seat borrows, so there are no live "
            "scores: hand-ins wait for `olympiad grade`, after the round."
        )
    return replace(plan, tasks=tasks, remarks=(*plan.remarks, *doubts))


def read_tasks(
    event: Event, folder: Path, files: Iterable[str]
) -> tuple[tuple[Task, ...], list[str]]:
    """The tasks that `task_files` make up, and warnings. What is wrong is refused."""
    paths = [path.split("/", 5)[1:] for path in files]
    contents: dict[tuple[str, str], set[tuple[str, ...]]] = {}
    for round, name, *rest in paths:
        if rest and not is_the_jurys(name):
            contents.setdefault((round, name), set()).add(tuple(rest[:2]))
    order = [each.name for each in event.rounds]
    tasks = [_task(folder, *place, inside) for place, inside in contents.items()]
    doubts = [
        *_doubts(order, {parts[0] for parts in paths}, contents),
        *_of_grading(tasks, contents),
    ]
    return tuple(sorted(tasks, key=lambda task: order.index(task.round))), doubts


def task_files(event: Event, folder: Path) -> dict[str, LocalFile]:
    """The files of every round. Those that lie loose in `tasks/` belong to none."""
    files: dict[str, LocalFile] = {}
    guard = leak_guard(folder)
    for each in _rounds_in(folder):
        require_round(event, each.name)
        files |= files_in(each, f"{TASKS}/{each.name}", guard)
    return {path: file for path, file in files.items() if not path.split("/")[2].startswith(".")}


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
    all_rounds = {each.resolve() for each in rounds}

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


def _task(folder: Path, round: str, name: str, inside: set[tuple[str, ...]]) -> Task:
    place = f"{TASKS}/{round}/{name}"
    if name == TASKS:
        raise BadInput(f"{place}: every home has a link of that name; call the task something else")
    if ("starter", "data") in inside and any(parts[0] == "data" for parts in inside):
        raise BadInput(f"{place} has both data and starter/data; keep one")
    if (SETTINGS,) not in inside:
        return Task(round, name)
    if ("data",) in inside:
        raise BadInput(f"{place}/data must be a folder")
    if {("starter", "data"), (JURY_FOLDER, "data")} <= inside:
        raise BadInput(f"{place}: jury/data is laid over data, so move starter/data there")
    settings = read_settings(folder / place / SETTINGS, f"{place}/{SETTINGS}")
    return Task(round, name, settings.rules(round, name))


def _doubts(
    rounds: list[str], filled: set[str], contents: dict[tuple[str, str], set[tuple[str, ...]]]
) -> Iterator[str]:
    if filled and (empty := [name for name in rounds if name not in filled]):
        yield f"tasks/ has nothing for the round {listed(empty)}, though it has for others."
    for (round, name), inside in contents.items():
        tops = [parts[0].lower() for parts in inside]
        if not any(top.startswith("statement.") and top.endswith(_STATEMENTS) for top in tops):
            yield f"tasks/{round}/{name} has no statement.md, .pdf, .html or .ipynb to open."


def _of_grading(
    tasks: list[Task], contents: dict[tuple[str, str], set[tuple[str, ...]]]
) -> Iterator[str]:
    graded = [task.rules for task in tasks if task.rules]
    for rules in graded:
        place = f"{TASKS}/{rules.round}/{rules.name}"
        if not rules.submit:
            yield f"{place}/{SETTINGS} has no submit, run or output, so nothing can be handed in."
        elif (JURY_FOLDER, "score.py") not in contents[rules.key]:
            yield f"{place} has no jury/score.py, so its hand-ins cannot be scored."
        elif rules.target is None and any(it.round == rules.round and it.target for it in graded):
            yield f"{place} has no baseline and target, so its raw score is added to others' 0-100."
