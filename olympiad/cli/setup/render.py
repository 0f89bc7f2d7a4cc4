from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.prose import counted


def render(
    event_folder: EventFolder,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
) -> None:
    """Write what would be deployed to DIR, with secrets redacted. Needs no cluster."""
    planned = event_folder.plan()  # First, so that a mistake is reported at once.
    from olympiad.deploy.program.tuning import collect_less_garbage

    collect_less_garbage()  # Before the SDK is imported, which is when most objects are made.
    from olympiad.deploy.program.render import render

    files = render(planned, folder)
    typer.echo(f"Wrote {counted(len(files), 'file')} to {folder}")
