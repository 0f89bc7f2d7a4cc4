from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, plain_console, print_json, warn
from olympiad.errors import OlympiadError


def check(
    event_folder: EventFolder,
    place: Annotated[
        str,
        typer.Argument(
            metavar="[ROUND[/NAME]]", help="The tasks. By default, all.", show_default=False
        ),
    ] = "",
    as_json: Json = False,
) -> None:
    """Grade each task's starter and reference solutions, and some bad outputs, as hand-ins.

    It exits with 1 if a solution gets no score, scores worse than the starter or does not use the
    hidden data, or if a missing, an empty or a malformed output would do harm.
    """
    import asyncio
    from dataclasses import asdict

    from olympiad.config.tasks.task_folders import require_round
    from olympiad.staff.grading.task_check import check_tasks
    from olympiad.staff.push.software.lock import Lock
    from olympiad.views.grading import progress_bar
    from olympiad.views.task_check import show_trials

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
        trials = asyncio.run(check_tasks(access, round, task, show))
    has_failed = any(each.problem for each in trials)
    if as_json:
        solutions = [asdict(each) for each in trials if not each.is_bad_output]
        bad = [asdict(each) for each in trials if each.is_bad_output]
        print_json({"ok": not has_failed, "trials": solutions, "badOutputs": bad})
    else:
        show_trials(trials, plain_console())
    raise typer.Exit(has_failed)
