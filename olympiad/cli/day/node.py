from typing import Annotated

import typer

from olympiad.cli.day.orders import aside
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, print_json
from olympiad.prose import listed

Worker = Annotated[
    str,
    typer.Argument(metavar="WORKER", help="The worker, as the stack file or `status` names it."),
]
Off = Annotated[
    bool,
    typer.Option("--off", help="The worker is switched off, so move its seats without waiting."),
]


def evacuate(
    event_folder: EventFolder,
    worker: Worker,
    off: Off = False,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Move a worker's seats to spare places. They keep their files, and lose their kernels."""
    import asyncio

    from olympiad.cluster.readiness.diagnosis import CHOICES
    from olympiad.staff.repair import evacuation

    plan, access = event_folder.cluster()
    begun = asyncio.run(evacuation.begin(access, plan, worker, reason, off=off))
    if begun.staying:
        typer.echo(f"Stranded, for lack of room: {listed(begun.staying, most=50)}", err=True)
        typer.echo(f"They stay on {begun.node}, and work as long as it does.\n{CHOICES}", err=True)
    if begun.moving:
        typer.echo(f"Fencing {begun.node}, and moving {listed(begun.moving)}", err=True)
    moved, displaced = asyncio.run(evacuation.finish(access, begun))
    if as_json:
        print_json({"moved": moved, "stranded": begun.staying, "displaced": displaced})
    else:
        for seat, node in moved.items():
            typer.echo(f"{seat} is ready on {node}.")
        if displaced:
            typer.echo(f"Gave way, until there is room: {listed(displaced)}")
        if moved:
            typer.echo("Their kernels are lost. In a round, `round status` proposes extra time.")
        typer.echo(f"{begun.node} takes no seats until `olympiad node admit {begun.node}`.")
    raise typer.Exit(1 if begun.staying else 0)


def admit(event_folder: EventFolder, worker: Worker, reason: Reason = "") -> None:
    """Let an evacuated worker take seats again, and wait until it offers its slices.

    Seats that have moved do not move back.
    """
    import asyncio

    from olympiad.staff.repair import evacuation

    plan, access = event_folder.cluster()
    node = asyncio.run(evacuation.admit(access, plan, worker, reason, aside))
    typer.echo(f"{node} may take seats.")
