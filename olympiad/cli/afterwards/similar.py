from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.afterwards.evidence import Folder
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, print_json, warn
from olympiad.prose import counted, listed


def similar(
    event_folder: EventFolder,
    folder: Folder,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The page. By default, DIR-similar.html.")
    ] = None,
    pairs: Annotated[
        int, typer.Option(min=1, max=200, help="The most pairs to show for each task.")
    ] = 10,
    as_json: Json = False,
) -> None:
    """Write a page of the most alike hand-ins in a collection, side by side. Needs no cluster.

    The starters in the event folder are left out. It shows where to look, and gives no verdict.
    """
    from dataclasses import asdict

    from olympiad.staff.collect.verify import require_outside_collections
    from olympiad.staff.similar.compare import compare
    from olympiad.staff.similar.page import write_page

    require_outside_collections(output := output or Path(f"{folder.resolve()}-similar.html"))
    write_page(found := compare(folder, event_folder.path, pairs), output)
    if lacking := [each.task for each in found.tasks if each.task and not each.has_a_starter]:
        warn(
            f"tasks/{found.manifest.round}/ has no starter or statement of {listed(lacking)}, so "
            "the pairs may share only that. Run this in the event folder, or name it with --cwd."
        )
    if not as_json:
        total = sum(len(each.pairs) for each in found.tasks)
        typer.echo(f"Wrote {output}, with {counted(total, 'pair')} to look at")
        return
    tasks = {
        each.task: {
            "compared": len(each.origins),
            "pairs": [
                {"who": it.who, "shares": it.shares, "lines": it.lines}
                | {"seatsApart": found.seats.apart(*it.who)}
                for it in each.pairs
            ],
            "sameFiles": [*map(asdict, each.same_files)],
            "leftOut": each.left_out,
        }
        for each in found.tasks
    }
    print_json({"page": str(output), "tasks": tasks})
