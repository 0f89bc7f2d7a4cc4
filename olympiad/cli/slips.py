from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import Cwd, Seats, Stack, chosen_plan, chosen_workspace
from olympiad.prose import counted

Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="By default, slips.pdf in the event's folder.")
]


def slips(
    seats: Seats = None, output: Output = None, stack: Stack = None, cwd: Cwd = Path()
) -> None:
    """Write a PDF with each seat's name, address and password. Needs no cluster."""
    plan, file = chosen_plan(cwd, stack), output or cwd / "slips.pdf"
    chosen = plan.chosen(seats)
    from olympiad.slips import write_slips

    write_slips(plan, chosen, chosen_workspace(cwd, stack).keyring(), file)
    typer.echo(f"Wrote {counted(len(chosen), 'slip')} to {file}")
