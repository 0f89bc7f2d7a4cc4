import re
from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Seats, counting, plain_console, print_json
from olympiad.config.stack.values.quantities import seconds_in
from olympiad.errors import BadInput, file_errors
from olympiad.prose import listed


def rehearse(
    event_folder: EventFolder,
    seats: Seats = None,
    length: Annotated[
        str, typer.Option("--for", metavar="TIME", help="How long, like 30s.")
    ] = "5m",
    plot: Annotated[Path, typer.Option(help="The SVG file to write.")] = Path("rehearsal.svg"),
    as_json: Json = False,
    task: Annotated[
        str | None,
        typer.Option(metavar="ROUND/NAME", help="Only execute that task's starter notebook once."),
    ] = None,
) -> None:
    """Have every seat log in, compute, write and save at once. Exits with 0 if nothing failed."""
    import asyncio

    from olympiad.staff.rehearsal import run, stage
    from olympiad.views import rehearsal

    seconds = seconds_in(length)
    if plot.suffix.lower() != ".svg" or plot.is_dir() or not plot.parent.is_dir():
        raise BadInput(f"--plot: {plot} must be an .svg file in a folder that exists")
    if task is not None and not re.fullmatch(r"[^/.][^/]*/[^/.][^/]*", task):
        raise BadInput("--task: give a round and a name, like practice/spirals")
    plan, access = event_folder.cluster()
    practices = [each.name for each in plan.event.rounds if each.practice]
    casting = stage.cast(access, plan.chosen(seats), seconds, practices)
    clock, playing, waiting = asyncio.run(casting)
    if waiting:
        typer.echo(f"Waiting for spare room, and left out: {listed(waiting)}", err=True)
    keyring = event_folder.workspace().keyring()
    with counting("Rehearsing", round(seconds)) as tick:
        results = run.rehearse_at(playing, plan.event, keyring, clock, seconds, tick, task)
    if as_json:
        print_json(results.as_json())
    else:
        rehearsal.show(results, plain_console())
    with file_errors(f"cannot write {plot}"):
        plot.write_text(rehearsal.plot(results, plan.event.about.name), encoding="utf-8")
    typer.echo(f"The plot is in {plot}.", err=True)
    raise typer.Exit(1 if results.errors else 0)
