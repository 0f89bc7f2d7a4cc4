from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, Seat, print_json


def restore(
    event_folder: EventFolder,
    seat: Seat,
    path: Annotated[
        str | None, typer.Argument(metavar="FILE", help="The file's path in the home.")
    ] = None,
    version: Annotated[
        str | None, typer.Argument(metavar="VERSION", help="The version to restore, from the list.")
    ] = None,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """List a seat's saved files or one file's versions, or restore a version.

    The restored version is written beside the original, which is not changed.
    """
    import asyncio

    from olympiad.staff.collect.names import legible
    from olympiad.staff.rounds import history
    from olympiad.views.history import describe, is_checkpoint, restored

    plan, access = event_folder.cluster()
    chosen, zone = plan.seat(seat), plan.event.about.timezone
    if path and version:
        copy, is_late = asyncio.run(history.restore(access, chosen, path, version, reason))
        if as_json:
            return print_json({"restored": copy, "late": is_late})
        return typer.echo(restored(copy, seat, is_late))
    files = asyncio.run(history.versions(access, chosen, path))
    if as_json:
        return print_json(files)
    for name, versions in files.items():
        if path:
            typer.echo("\n".join(describe(each, zone) for each in versions))
        elif not is_checkpoint(name):
            typer.echo(describe(versions[-1], zone, f"{legible(name)} ({len(versions)})"))
    return None
