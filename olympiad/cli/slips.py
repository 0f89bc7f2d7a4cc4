from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Seats,
    Stack,
    chosen_cluster,
    chosen_plan,
    chosen_workspace,
    warn,
)
from olympiad.errors import BadInput, OlympiadError
from olympiad.prose import counted

if TYPE_CHECKING:
    from olympiad.config.plan import Plan
    from olympiad.marshal.model.clock import Clock

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="By default, slips.pdf in the event's folder.")
]


Resets = Annotated[
    int | None,
    typer.Option(
        min=0, help="The passwords after this many runs of `round reset`. By default, today's."
    ),
]


def slips(
    seats: Seats = None,
    output: Output = None,
    resets: Resets = None,
    stack: Stack = None,
    cwd: Cwd = Path(),
    round: Annotated[
        str | None, typer.Option(help="The passwords of that round, after the resets it asks for.")
    ] = None,
    staff: Annotated[
        bool, typer.Option("--staff", help="Those of the desk instead, to staff-slips.pdf.")
    ] = False,
) -> None:
    """Write a PDF with each seat's name, address and password."""
    if staff:
        if seats or round or resets is not None:
            raise BadInput("--staff takes no seats, --round or --resets")
        return _staff_slips(cwd, stack, output or cwd / "staff-slips.pdf")
    if round and resets is not None:
        raise BadInput("give --round or --resets, not both")
    (plan, clock), file = _hall_as_it_is(cwd, stack), output or cwd / "slips.pdf"
    chosen, keys = plan.chosen(seats), chosen_workspace(cwd, stack).keyring().logins
    from olympiad.contest.passwords import passwords
    from olympiad.views.slips import write_slips

    printed, warnings = passwords(chosen, keys, clock, round=round, resets=resets)
    warn(*warnings)
    write_slips(plan.event, printed, file)
    typer.echo(f"Wrote {counted(len(chosen), 'slip')} to {file}")
    return None


def _staff_slips(cwd: Path, stack: str | None, file: Path) -> None:
    """They are kept apart, so that none is handed to a contestant."""
    from olympiad.views.slips import write_staff_slips

    event = chosen_plan(cwd, stack).event
    write_staff_slips(event, chosen_workspace(cwd, stack).keyring().logins, file)
    typer.echo(f"Wrote {counted(len(event.staff), 'slip')} to {file}")


def _hall_as_it_is(cwd: Path, stack: str | None) -> "tuple[Plan, Clock]":
    """Slips may be printed before there is one."""
    import asyncio

    from olympiad.cluster import marshal
    from olympiad.contest.passwords import clock_before_deployment

    try:
        plan, access = chosen_cluster(cwd, stack)
        state, now = asyncio.run(marshal.clock_of(access))
        return plan, state.clock(now)
    except OlympiadError as error:
        plan = chosen_plan(cwd, stack)
        typer.echo(
            "Taking it that no password has been reset or reissued, and that the seats are as in "
            f"the stack file, since {error}",
            err=True,
        )
        return plan, clock_before_deployment(plan.event)
