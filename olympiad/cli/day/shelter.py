"""The commands that put stranded seats on extra slices, and back."""

from typing import Annotated

import typer

from olympiad.cli.day.orders import aside, seat_to_help
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, print_json
from olympiad.marshal.clock.model.seat_orders import LeaveShelter, Shelter

Seats = Annotated[
    list[str], typer.Argument(metavar="SEAT...", help="The seats, each by its id or number.")
]


def shelter(
    event_folder: EventFolder, seats: Seats, reason: Reason = "", as_json: Json = False
) -> None:
    """Start stranded seats on extra slices, which are slower. They lose their kernels."""
    _move(event_folder, Shelter, seats, reason, as_json)


def unshelter(
    event_folder: EventFolder, seats: Seats, reason: Reason = "", as_json: Json = False
) -> None:
    """Move sheltered seats back to full places. They lose their kernels, so ask their people."""
    _move(event_folder, LeaveShelter, seats, reason, as_json)


def _move(
    event_folder: EventFolder,
    kind: type[Shelter | LeaveShelter],
    seats: list[str],
    reason: str,
    as_json: bool,
) -> None:
    import asyncio

    from olympiad.staff.repair.shelter import move

    plan, access = event_folder.cluster()
    chosen = [seat_to_help(plan, seat.id) for seat in plan.chosen(seats)]
    moved, refused = asyncio.run(move(access, kind, chosen, reason, aside))
    if as_json:
        print_json({"moved": moved, "refused": refused})
    else:
        where = "an extra slice" if kind is Shelter else "a full place"
        for seat, worker in moved.items():
            typer.echo(f"{seat} is ready on {where} of {worker}.")
        if moved:
            typer.echo("In a round, `olympiad round status` proposes extra time for the time lost.")
    raise typer.Exit(1 if refused else 0)
