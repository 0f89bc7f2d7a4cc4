"""The `seat` commands that are about a person rather than a machine."""

from contextlib import suppress
from typing import Annotated

import typer

from olympiad.cli.day.orders import give_and_show, seat_to_help
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Grounds, Json, Reason, Seat, Wait, Yes, confirm
from olympiad.errors import BadInput, InvalidRoster
from olympiad.marshal.clock.model.seat_orders import (
    Disqualify,
    Move,
    Reinstate,
    ResumeSeat,
    Suspend,
)
from olympiad.marshal.errors import Refused


def rename(
    event_folder: EventFolder,
    seat: Seat,
    name: Annotated[str, typer.Argument(help="The corrected name.")],
) -> None:
    """Correct someone's name. They keep their seat, home and password."""
    from olympiad.config.people import renaming
    from olympiad.config.people.seating import seat_id
    from olympiad.config.stack.stackfile import stack_name

    with suppress(InvalidRoster):  # The roster may be refused for the very name that is corrected.
        event_folder.plan()  # Making the plan brings the seating up to date with the roster.
    file = event_folder.stack_file
    was = renaming.rename(file.parent, stack_name(file), seat, name)
    now = next(each for each in event_folder.plan().seats if each.home == was.home)
    moved = f", and is now at {now.id}" * (now.id != seat_id(was.seat))
    typer.echo(f"{was.name} ({seat_id(was.seat)}) is {now.name}{moved}.")


def move(
    event_folder: EventFolder,
    seat: Seat,
    location: Annotated[str, typer.Argument(help="Where they now sit, like 'spare 2'.")],
    ip: Annotated[
        str | None,
        typer.Option(help="The new laptop's address, or `any`. Needed if the seat has an ip."),
    ] = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Move someone to another laptop. They keep their slip, home, kernels and clock.

    The laptop at their old location is logged out.
    """
    plan, access = event_folder.cluster()
    try:
        order = Move.to(seat_to_help(plan, seat).id, location, ip, reason)
    except Refused as refusal:
        raise BadInput(str(refusal)) from None
    give_and_show(plan, access, order, as_json)


def suspend(
    event_folder: EventFolder,
    seat: Seat,
    reason: Grounds,
    stop_clock: Annotated[
        bool, typer.Option("--stop-clock", help="Stop the seat's clock, so that it loses no time.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Shut one seat and end its kernels, until `seat resume`."""
    plan, access = event_folder.cluster()
    order = Suspend(seat=seat_to_help(plan, seat).id, stop_clock=stop_clock, reason=reason)
    give_and_show(plan, access, order, as_json)


def resume(
    event_folder: EventFolder,
    seat: Seat,
    reason: Reason = "",
    as_json: Json = False,
    wait: Wait = True,
) -> None:
    """End a seat's suspension."""
    plan, access = event_folder.cluster()
    order = ResumeSeat(seat=seat_to_help(plan, seat).id, reason=reason)
    give_and_show(plan, access, order, as_json, wait=wait)


def disqualify(
    event_folder: EventFolder, seat: Seat, reason: Grounds, yes: Yes = False, as_json: Json = False
) -> None:
    """Shut one seat for the whole event. Its work is still collected, but is not ranked."""
    plan, access = event_folder.cluster()
    chosen = seat_to_help(plan, seat)
    if not yes:
        confirm(f"Disqualify {chosen.id}, and end its kernels?")
    give_and_show(plan, access, Disqualify(seat=chosen.id, reason=reason), as_json)


def reinstate(
    event_folder: EventFolder, seat: Seat, reason: Grounds, as_json: Json = False, wait: Wait = True
) -> None:
    """Undo a disqualification. It gives no time back; `seat extend` does."""
    plan, access = event_folder.cluster()
    order = Reinstate(seat=seat_to_help(plan, seat).id, reason=reason)
    give_and_show(plan, access, order, as_json, wait=wait)
