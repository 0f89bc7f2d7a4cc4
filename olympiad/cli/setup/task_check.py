from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, plain_console, print_json, warn
from olympiad.errors import BadInput, OlympiadError

if TYPE_CHECKING:
    from olympiad.marshal.grading.model.replies import Trial


def check(
    event_folder: EventFolder,
    place: Annotated[
        str,
        typer.Argument(
            metavar="[ROUND[/NAME]]", help="The tasks. By default, all.", show_default=False
        ),
    ] = "",
    local: Annotated[
        bool,
        typer.Option(
            "--local", help="Grade on this machine, with no hall. Any task's folder can be named."
        ),
    ] = False,
    python: Annotated[
        str | None,
        typer.Option(
            metavar="PATH",
            help="With --local, the Python whose packages are used. By default, python3.",
            show_default=False,
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Grade each task's starter and reference solutions, and some bad outputs, as hand-ins.

    It exits with 1 if a solution gets no score, scores worse than the starter or does not use the
    hidden data, or if a missing, an empty or a malformed output would do harm.
    """
    from dataclasses import asdict

    from olympiad.views.task_check import show_trials

    if python and not local:
        raise BadInput("--python is for --local; the hall runs the seats' own Python")
    trials = _here(event_folder, place, python) if local else _in_the_hall(event_folder, place)
    has_failed = any(each.problem for each in trials)
    if as_json:
        rows = [asdict(it) | {"parts": [part._asdict() for part in it.parts]} for it in trials]
        solutions, bad = ([it for it in rows if it["is_bad_output"] is b] for b in (False, True))
        print_json({"ok": not has_failed, "trials": solutions, "badOutputs": bad})
    else:
        show_trials(trials, plain_console())
    raise typer.Exit(has_failed)


def _here(event_folder: EventFolder, place: str, python: str | None) -> "list[Trial]":
    from olympiad.staff.local_check.check import check_here
    from olympiad.staff.local_check.local_task import find_tasks

    return check_here(find_tasks(event_folder.path, place), python, plain_console(stderr=True))


def _in_the_hall(event_folder: EventFolder, place: str) -> "list[Trial]":
    import asyncio

    from olympiad.config.tasks.task_folders import require_round
    from olympiad.staff.grading.task_check import check_tasks
    from olympiad.staff.push.software.lock import Lock
    from olympiad.views.grading import progress_bar

    hall = event_folder.hall()
    plan, access = hall.wanted or event_folder.plan(), hall.access
    warn(*hall.warnings)
    round, _, task = place.removeprefix("tasks/").rstrip("/").partition("/")
    if round:
        require_round(plan.event, round)
    materials = event_folder.materials(plan.event)
    if lag := asyncio.run(materials.compare(access, Lock.read(materials.stack_file))).lag:
        raise OlympiadError(f"{lag}; run `olympiad push` first")
    with progress_bar(plain_console(stderr=True)) as show:
        return asyncio.run(check_tasks(access, round, task, show))
