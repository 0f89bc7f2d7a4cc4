from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import Cwd, Stack, chosen_plan
from olympiad.prose import counted


def render(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
    stack: Stack = None,
    cwd: Cwd = Path(),
) -> None:
    """Write what would be deployed to DIR, with secrets redacted. Needs no cluster."""
    planned = chosen_plan(cwd, stack)  # First, so that a mistake is reported at once.
    from olympiad.deploy.program.tuning import collect_less_garbage

    collect_less_garbage()  # Before the SDK is imported, which is when most objects are made.
    from olympiad.deploy.program.render import render

    files = render(planned, folder)
    typer.echo(f"Wrote {counted(len(files), 'file')} to {folder}")
