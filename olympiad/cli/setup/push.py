import shlex
from enum import StrEnum, auto
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, plain_console, print_json, warn

if TYPE_CHECKING:
    from olympiad.cluster.kube import Access
    from olympiad.staff.push.send import Difference, Materials


def push(
    event_folder: EventFolder,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the changes.")] = False,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Send tasks, datasets, models, packages and references to the share.

    In a round, this corrects its tasks. A change that could alter the points of a round that has
    ended needs --reason.
    """
    import asyncio

    from olympiad.views import push_progress

    hall = event_folder.hall()
    plan = hall.wanted or event_folder.plan()
    materials = event_folder.materials(plan.event)
    if dry_run:
        lock = materials.lock(hall.access, save=False)
        found = asyncio.run(materials.compare(hall.access, lock, reason, by_content=True))
    else:
        found = pushed(materials, hall.access, reason)
    warn(*hall.warnings, *found.wanted.doubts)
    if as_json:
        print_json(push_progress.as_json(found))
    else:
        push_progress.show(found, plain_console(), done=not dry_run)


def pushed(materials: "Materials", access: "Access", reason: str) -> "Difference":
    from olympiad.views.push_progress import sending

    aside = plain_console(stderr=True)
    return materials.push(access, reason, aside, partial(sending, aside))


class Kind(StrEnum):
    PREDICTIONS = auto()
    FUNCTION = auto()
    INTERACTIVE = auto()
    MODEL = auto()


def new(
    event_folder: EventFolder,
    place: Annotated[
        str,
        typer.Argument(
            metavar="ROUND/NAME",
            help="The task, like day-1/spirals. Outside an event's folder, a name is enough.",
        ),
    ],
    kind: Annotated[
        Kind,
        typer.Option(
            help="What is scored: a file that a notebook writes, a function that a judge calls, "
            "a game over standard input and output, or a saved model."
        ),
    ] = Kind.PREDICTIONS,
) -> None:
    """Write a small working task, which you can edit into your own."""
    from olympiad.staff.push.new_task import new_task

    event = event_folder.plan().event if any(event_folder.path.glob("Pulumi.*.yaml")) else None
    folder = new_task(event, event_folder.path, place, kind)
    check = shlex.join(["olympiad", "task", "check", "--local", str(folder)])
    then = " Send it to the hall with `olympiad push`." * bool(event)
    typer.echo(f"Wrote {folder}. Make it yours, and grade it with `{check}`.{then}")
