from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Stack,
    chosen_hall,
    chosen_materials,
    chosen_plan,
    plain_console,
    print_json,
    warn,
)
from olympiad.errors import OlympiadError


def check(
    place: Annotated[
        str, typer.Argument(metavar="[ROUND[/NAME]]", help="By default, all.", show_default=False)
    ] = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Grade each task's starter and reference solutions, as a hand-in would be.

    It exits with 1 if one of them gets no score.
    """
    import asyncio
    from dataclasses import asdict

    from olympiad.config.tasks import require_round
    from olympiad.grading.task_check import check_tasks
    from olympiad.materials.lock import Lock
    from olympiad.views.grading import progress_bar
    from olympiad.views.task_check import show_trials

    hall = chosen_hall(cwd, stack)
    plan, access = hall.wanted or chosen_plan(cwd, stack), hall.access
    warn(*hall.warnings)
    round, _, task = place.removeprefix("tasks/").rstrip("/").partition("/")
    if round:
        require_round(plan.event, round)
    materials = chosen_materials(cwd, stack, plan.event)
    if lag := asyncio.run(materials.compare(access, Lock.read(materials.stack_file))).lag:
        raise OlympiadError(f"{lag}; run `olympiad push` first")
    with progress_bar(plain_console(stderr=True)) as show:
        trials = asyncio.run(check_tasks(access, round, task, show))
    has_failed = any(each.has_failed for each in trials)
    if as_json:
        print_json({"ok": not has_failed, "trials": [asdict(each) for each in trials]})
    else:
        show_trials(trials, plain_console())
    raise typer.Exit(has_failed)
