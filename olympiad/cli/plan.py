from pathlib import Path

import typer

from olympiad.cli.options import Cwd, Json, Stack, chosen_plan, plain_console


def plan(stack: Stack = None, cwd: Cwd = Path(), as_json: Json = False) -> None:
    """Check the stack file and show the hall that it describes. Touches nothing."""
    from olympiad import overview

    planned = chosen_plan(cwd, stack)
    if as_json:
        typer.echo(overview.as_json(planned))
    else:
        overview.show(planned, plain_console())
