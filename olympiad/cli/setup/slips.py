from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Seats, warn
from olympiad.errors import BadInput, OlympiadError
from olympiad.prose import counted

if TYPE_CHECKING:
    from olympiad.config.plan.seat_plan import Plan
    from olympiad.marshal.clock.model.clock import Clock

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="The file. By default, slips.pdf or slips-ROUND.pdf."),
]


Resets = Annotated[
    int | None,
    typer.Option(min=0, help="Print the passwords that will apply after this many resets."),
]


def slips(
    event_folder: EventFolder,
    seats: Seats = None,
    output: Output = None,
    resets: Resets = None,
    round: Annotated[str | None, typer.Option(help="Write only the slips of this round.")] = None,
    staff: Annotated[
        bool, typer.Option("--staff", help="Write the staff's slips instead, to staff-slips.pdf.")
    ] = False,
    door_list: Annotated[
        bool, typer.Option("--door-list", help="Write a list to sign instead, with no passwords.")
    ] = False,
) -> None:
    """Write a PDF of slips to print, each with one person's seat, address and password.

    Each later round that has new passwords gets a PDF of its own.
    """
    if staff:
        if seats or round or door_list or resets is not None:
            raise BadInput("--staff takes no seats, --round, --resets or --door-list")
        return _staff_slips(event_folder, output or event_folder.path / "staff-slips.pdf")
    if round and resets is not None:
        raise BadInput("give --round or --resets, not both")
    from olympiad.staff.rounds.passwords import Pile, pile_for, piles_from_now
    from olympiad.views.slips import write_door_list, write_slips

    plan, clock, now, is_outdated = _hall_as_it_is(event_folder)
    chosen = plan.chosen(seats)
    later: list[Pile]
    if round:
        first, later = pile_for(round, clock), []
    elif resets is not None:
        first, later = Pile(None, clock.after_resets(resets)), []
    else:
        first, *later = piles_from_now(clock, now, chosen if seats else ())
    some = [seat.id for seat in chosen] if seats else []
    file = output or event_folder.path / _file_name(
        "door-list" if door_list else "slips", round, some
    )
    if door_list:
        write_door_list(plan, [s for s in chosen if s.name or s.spec.timed], file, round)
        return typer.echo(f"Wrote the door list to {file}")
    keys = event_folder.workspace().keyring().logins
    if is_outdated:
        first, *later = (replace(each, has_own_passwords=False) for each in (first, *later))
        warn("An earlier release deployed this hall. After `olympiad up`, print later slips anew.")
    # A reprint is for someone who is waiting for it, so it leaves out the later rounds.
    beside = {file.with_name(f"{file.stem}-{each.round}.pdf"): each for each in later if not seats}
    for path, pile in {file: first, **beside}.items():
        write_slips(plan, pile.passwords(chosen, keys), path, pile.round)
        purpose = f" for {pile.round}" if pile.round else ""
        typer.echo(f"Wrote {counted(len(chosen), 'slip')}{purpose} to {path}")
    if later and seats:
        warn(f"{later[0].round} will have new passwords: print them with --round.")
    elif later:
        typer.echo("The passwords change between these rounds, so print every one of the files.")
    return None


def _file_name(kind: str, round: str | None, seats: list[str]) -> str:
    """Name a file after its slips, so that reprinting one slip does not overwrite them all."""
    some = seats if len(seats) <= 3 else [seats[0], f"and-{len(seats) - 1}-more"]
    return "-".join([kind, *filter(None, [round]), *some]) + ".pdf"


def _staff_slips(event_folder: EventFolder, file: Path) -> None:
    """Write the staff's slips to a file of their own, so that no contestant is handed one."""
    from olympiad.views.slips import write_staff_slips

    plan, clock = event_folder.plan(), _hall_as_it_is(event_folder)[1]
    write_staff_slips(plan, event_folder.workspace().keyring().logins, file, clock)
    typer.echo(f"Wrote {counted(len(plan.event.staff), 'slip')} to {file}")


def _hall_as_it_is(event_folder: EventFolder) -> "tuple[Plan, Clock, float, bool]":
    """The seats, the clock, the time, and whether the hall is too old for a round's own passwords.

    Slips may be printed before there is a hall.
    """
    import asyncio

    from olympiad.cluster import marshal
    from olympiad.staff.rounds.passwords import clock_before_deployment

    try:
        plan, access = event_folder.cluster()
        state, now = asyncio.run(marshal.clock_of(access))
    except OlympiadError as error:
        plan = event_folder.plan()
        typer.echo(
            "Taking it that no password has been reset or reissued, and that the seats are as in "
            f"the stack file, since {error}",
            err=True,
        )
        return plan, clock_before_deployment(plan.event), 0, False
    return plan, state.clock(now), now, not state.spec.round_passwords
