import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.day.orders import aside
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Reason, Yes, confirm
from olympiad.cli.setup.deploy import down
from olympiad.errors import OlympiadError
from olympiad.prose import counted, listed

if TYPE_CHECKING:
    from olympiad.cluster.kube import Access
    from olympiad.config.stack.event import Event

_FORCE = "--force wipes all that it can reach without asking this"


def wipe(
    event_folder: EventFolder,
    collections: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DIR", help="Collections that are not in the event's folder."),
    ] = None,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Wipe even if work is not collected or graded, or the hall is gone."
        ),
    ] = False,
    reason: Reason = "",
    yes: Yes = False,
) -> None:
    """Remove the hall, and delete the homes, tasks, journal and keys from the hosts for good.

    First it verifies a collection of each round, and writes the final results beside them.
    """
    import asyncio

    from olympiad.cluster.marshal import clock_of
    from olympiad.staff.wipe.results import keep_the_results
    from olympiad.staff.wipe.safety import require_safe

    try:
        plan, access = event_folder.cluster()
        asyncio.run(clock_of(access))
        if not force:
            folders = [*(collections or ()), *event_folder.path.glob("*/"), *Path().glob("*/")]
            for folder in asyncio.run(require_safe(access, folders)):
                aside(f"Verified {folder}")
            people, kept = event_folder.people(), event_folder.path / "results-at-wipe"
            if keep_the_results(plan.event, access, people, kept):
                aside(f"Kept the results in {kept}")
        reached: Access | None = access
    except OlympiadError as error:
        if not force:
            raise OlympiadError(f"{error}\nNothing was wiped. {_FORCE}") from None
        plan, reached = event_folder.plan(), None
        if not plan.event.logins:
            raise
        aside(f"Going on with the hosts alone, since {error}")
    if not yes:
        hosts = f", and clear {listed(plan.event.logins)}" * bool(plan.event.logins)
        confirm(f"Nothing can be graded afterwards. Delete all of {plan.event.about.name}{hosts}?")
    if reached:
        _wipe_the_hall(reached, event_folder, reason)
    _wipe_the_hosts(plan.event)


def _wipe_the_hall(access: "Access", event_folder: EventFolder, reason: str) -> None:
    import asyncio

    from olympiad.config.stack.stackfile import stack_name
    from olympiad.staff.wipe.share import empty_the_share, keep_the_journal

    name = stack_name(stack_file := event_folder.stack_file)
    journal = stack_file.with_name(f"{name}.journal-{time.strftime('%Y%m%d-%H%M%S')}.jsonl")
    if asyncio.run(keep_the_journal(access, journal, reason)):
        typer.echo(f"Kept the whole journal in {journal}")
    emptied = asyncio.run(empty_the_share(access, event_folder.people()))
    typer.echo("\n  ".join(["Emptied on the share:", *emptied]))
    down(force=True, event_folder=event_folder, yes=True)


def _wipe_the_hosts(event: "Event") -> None:
    import asyncio

    from olympiad.staff.wipe.hosts import wipe_hosts

    told = asyncio.run(wipe_hosts(event))
    for host, removed in told.items():
        if isinstance(removed, list):
            typer.echo("\n  ".join([f"Removed from {host}:", *(removed or ["nothing was left"])]))
    if failures := [str(each) for each in told.values() if isinstance(each, OlympiadError)]:
        again = f"{counted(len(failures), 'host')} not wiped. Run `olympiad wipe --force` again."
        raise OlympiadError("\n".join([*failures, again]))
    if not event.cluster.rke2:
        typer.echo("The cluster is not ours, so its images, logs and own backups were left.")
