from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import Cwd, Seats, Stack, chosen_cluster, chosen_plan, chosen_workspace
from olympiad.errors import OlympiadError
from olympiad.prose import counted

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
) -> None:
    """Write a PDF with each seat's name, address and password."""
    plan, file = chosen_plan(cwd, stack), output or cwd / "slips.pdf"
    chosen, keys = plan.chosen(seats), chosen_workspace(cwd, stack).keyring().logins
    import asyncio
    from dataclasses import replace

    from olympiad.contest import marshal
    from olympiad.marshal.clock import Clock
    from olympiad.slips import write_slips

    try:
        clock = asyncio.run(marshal.state_of(chosen_cluster(cwd, stack)[1])).recorded
    except OlympiadError as error:
        clock = Clock(())
        typer.echo(
            f"Taking it that no password has been reset or reissued, since {error}", err=True
        )
    clock = clock if resets is None else replace(clock, resets=resets)
    passwords = {
        seat: keys.password(seat.home, clock.issue(seat.home, seat.terms.timed)) for seat in chosen
    }
    write_slips(plan.event, passwords, file)
    typer.echo(f"Wrote {counted(len(chosen), 'slip')} to {file}")
