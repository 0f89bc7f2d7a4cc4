from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, plain_console, print_json
from olympiad.errors import BadInput, file_errors

Picture = Annotated[
    Path | None, typer.Option(metavar="FILE.svg", help="Also draw the hall into this file.")
]


def plan(event_folder: EventFolder, as_json: Json = False, picture: Picture = None) -> None:
    """Check the stack file, the roster and the tasks, and show the hall. Touches no host."""
    from olympiad.config.tasks.task_folders import with_tasks
    from olympiad.views import overview
    from olympiad.views.picture import as_svg

    if picture and picture.suffix.lower() != ".svg":
        raise BadInput(f"--picture: {picture} must end in .svg")
    planned = with_tasks(event_folder.plan(), event_folder.path)
    if planned.servers:
        from olympiad.staff.push.software.event_software import require_room_for_the_model
        from olympiad.staff.push.software.lock import Lock

        require_room_for_the_model(Lock.read(event_folder.stack_file), planned)
    if picture:
        with file_errors(f"cannot write {picture}"):
            picture.write_text(as_svg(planned), encoding="utf-8")
    if as_json:
        print_json(overview.as_json(planned))
    else:
        overview.show(planned, plain_console())
