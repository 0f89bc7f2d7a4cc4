import time
from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import warn


def support(
    event_folder: EventFolder,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file. By default, support-<time>.zip."),
    ] = None,
) -> None:
    """Write a zip of logs and settings, to send to someone who can help.

    It holds the hosts' addresses, and no secret, name or contestant's file.
    """
    import json
    from dataclasses import asdict

    from olympiad.deploy.doctor.examine import examine
    from olympiad.staff.support.archive import write_archive

    plan, path = event_folder.plan(), output or Path(time.strftime("support-%Y%m%d-%H%M%S.zip"))

    def findings() -> str:
        return json.dumps([asdict(each) for each in examine(plan, trust_new=False)], indent=1)

    lacks = write_archive(path, plan, lambda: event_folder.hall().access, findings)
    warn(*(f"it lacks {each}" for each in lacks))
    typer.echo(f"Wrote {path}. Send it with what the command that failed printed.")
