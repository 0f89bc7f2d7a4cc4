import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import Cwd, Json, Stack, chosen_cluster, plain_console

Watch = Annotated[bool, typer.Option("--watch", "-w", help="Go on, until Ctrl-C.")]
PAUSE_SECONDS = 3


def status(
    watch: Watch = False, stack: Stack = None, cwd: Cwd = Path(), as_json: Json = False
) -> None:
    """Show each seat's worker, state, restarts, memory and disk."""
    import asyncio

    from olympiad import status
    from olympiad.kube import ClusterAway

    (plan, access), console = chosen_cluster(cwd, stack), plain_console()
    with suppress(KeyboardInterrupt):
        while True:
            try:
                seats = asyncio.run(status.hall_status(access, plan))
            except ClusterAway as error:
                if not watch:
                    raise
                typer.echo(f"{time.strftime('%X')} {error}", err=True)
            else:
                if as_json:  # One line for each look.
                    typer.echo(json.dumps(status.as_json(seats), indent=None if watch else 2))
                else:
                    status.show(seats, console, afresh=watch)
            if not watch:
                return
            time.sleep(PAUSE_SECONDS)
