from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import Cwd, Stack, chosen_cluster

Seat = Annotated[str, typer.Argument(metavar="SEAT", help="Like 7 or seat-07.")]


def restart(seat: Seat, stack: Stack = None, cwd: Cwd = Path()) -> None:
    """End a seat's kernels and empty its /tmp. Its files and its login stay."""
    import asyncio

    from olympiad import repair

    plan, access = chosen_cluster(cwd, stack)
    chosen = plan.seat(seat)
    typer.echo(f"Restarting {chosen.id}", err=True)
    asyncio.run(repair.restart(access, chosen))
    typer.echo(f"{chosen.id} is ready.")


def reset(seat: Seat, stack: Stack = None, cwd: Cwd = Path()) -> None:
    """Restart a seat without the packages and settings in its home. Deletes nothing."""
    import asyncio

    from olympiad import repair

    plan, access = chosen_cluster(cwd, stack)
    chosen = plan.seat(seat)
    typer.echo(f"Resetting {chosen.id}", err=True)
    renamed = asyncio.run(repair.reset(access, chosen))
    typer.echo(f"{chosen.id} is ready. Set aside in its home: {', '.join(renamed) or 'nothing'}.")
