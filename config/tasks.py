"""The event folder's `tasks/`: a folder for each round, and in that one for each task."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from olympiad.config import yaml_text
from olympiad.config.event import Event
from olympiad.config.explain import explain
from olympiad.config.fields import Count, Duration, Section, Several, written
from olympiad.config.local_files import Guard, LocalFile, files_in, is_clutter
from olympiad.config.plan import Plan, Task
from olympiad.errors import BadInput
from olympiad.marshal.model.push import TASKS, is_the_jurys
from olympiad.prose import listed

SETTINGS = "task.yaml"
_MOST_BYTES = 2**16
_STATEMENTS = (".md", ".pdf", ".html", ".ipynb")


class TaskSettings(Section):
    """A task's `task.yaml`."""

    title: str | None = None
    submit: Several[str] = ()
    run: str | None = None
    output: str | None = None
    time: Duration = written("10m")
    attempts: Count | None = None
    better: Literal["higher", "lower"] = "higher"


def with_tasks(plan: Plan, folder: Path) -> Plan:
    """The plan, with the folder's tasks and what is odd about them."""
    tasks, doubts = read_tasks(plan.event, folder, task_files(plan.event, folder))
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
    tasks = (_task(folder, *place, inside) for place, inside in contents.items())
    doubts = _doubts(order, {parts[0] for parts in paths}, contents)
    return tuple(sorted(tasks, key=lambda task: order.index(task.round))), list(doubts)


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
    if is_graded := (SETTINGS,) in inside:
        _read_settings(folder / place / SETTINGS, f"{place}/{SETTINGS}")
    return Task(round, name, is_graded)


def _read_settings(file: Path, name: str) -> TaskSettings:
    if file.stat().st_size > _MOST_BYTES:
        raise BadInput(f"{name} is larger than 64 KiB, which is the limit")
    try:
        settings = yaml_text.load(file.read_bytes()) or {}
        if not isinstance(settings, dict):
            raise BadInput(f"{name} must hold `key: value` settings")
        return TaskSettings.model_validate(settings)
    except ValidationError as error:
        raise BadInput(f"{name}: {'; '.join(map(str, explain(error, TaskSettings)))}") from None
    except (yaml_text.YAMLError, ValueError, RecursionError) as error:
        raise BadInput(
            f"{name} is not YAML saved as UTF-8: {' '.join(str(error).split())}"
        ) from None


def _doubts(
    rounds: list[str], filled: set[str], contents: dict[tuple[str, str], set[tuple[str, ...]]]
) -> Iterator[str]:
    if filled and (empty := [name for name in rounds if name not in filled]):
        yield f"tasks/ has nothing for the round {listed(empty)}, though it has for others."
    for (round, name), inside in contents.items():
        tops = [parts[0].lower() for parts in inside]
        if not any(top.startswith("statement.") and top.endswith(_STATEMENTS) for top in tops):
            yield f"tasks/{round}/{name} has no statement.md, .pdf, .html or .ipynb to open."
