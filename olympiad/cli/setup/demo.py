from typing import Annotated

import typer

from olympiad.cli.options import plain_console
from olympiad.errors import OlympiadError


def demo(
    seats: Annotated[int, typer.Option(min=1, help="The number of seats.")] = 3,
    down: Annotated[bool, typer.Option("--down", help="Remove the demo and its homes.")] = False,
) -> None:
    """Run a real hall on this machine, with simulated GPUs. Needs Linux and root."""
    from olympiad.lab import host

    if reason := host.obstacle():  # Before importing what only Linux has.
        raise OlympiadError(f"{reason}.\n\n{host.INSTEAD}")

    from olympiad.lab import demo

    console = plain_console()
    if down:
        demo.down(console)
    else:
        demo.up(seats, console)
