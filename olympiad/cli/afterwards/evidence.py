from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.day.orders import DiscardTime
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, plain_console, print_json, warn
from olympiad.prose import counted, listed

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The collection's folder.")]


def collect(
    event_folder: EventFolder,
    folder: Folder,
    round: Annotated[str | None, typer.Option(help="The round. By default, the latest.")] = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Name folders by ids, and write DIR.key.csv.")
    ] = False,
    as_json: Json = False,
    seat: Annotated[
        list[str] | None, typer.Option(help="Collect only this seat. It may be repeated.")
    ] = None,
    discard_time: DiscardTime = False,
) -> None:
    """Fetch each seat's work as of its deadline, with checksums and the journal.

    It exits with 1 if the collection lacks anything. If it is interrupted, run it again to go on.
    """
    import asyncio

    from olympiad.staff.collect.anonymous import key_file
    from olympiad.staff.collect.collect import collect
    from olympiad.views import collection
    from olympiad.views.progress import collecting

    plan, access = event_folder.cluster()
    keyring = event_folder.workspace().keyring() if anonymous else None
    people, only = event_folder.people(), seat or ()
    try:
        with collecting(plain_console(stderr=True)) as progress:
            given = plan, access, people, folder.absolute(), round, keyring
            done = asyncio.run(collect(*given, *progress, only=only, discard_time=discard_time))
    except KeyboardInterrupt:
        typer.echo("Stopped. Run the same command to go on.", err=True)
        raise
    entrants = done.manifest.entrants
    if as_json:
        print_json(
            {
                "round": done.manifest.round,
                "receipt": done.receipt,
                "flags": {name: each.flags for name, each in entrants.items() if each.flags},
                "lacks": {name: each.lacks for name, each in entrants.items() if each.lacks},
                "errors": {name: each.error for name, each in entrants.items() if each.error},
                "journal": list(map(str, done.flaws)),
            }
        )
    else:
        typer.echo("\n".join(collection.of_collection(done.manifest, done.flaws)))
        if anonymous:
            typer.echo(f"Keep {key_file(folder)} from the jury.")
        typer.echo(f"Keep its receipt elsewhere: {done.receipt}")
    if done.unrecorded:
        typer.echo(f"The hall may not know that it was collected: {done.unrecorded}", err=True)
    raise typer.Exit(not done.is_whole or bool(done.unrecorded))


def verify(
    folder: Folder,
    receipt: Annotated[
        str | None, typer.Option(help="The receipt from `collect`, or its first 12 digits.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Check that a collection is as it was collected. Needs no cluster."""
    from dataclasses import asdict

    from olympiad.staff.collect.verify import verify
    from olympiad.views import collection

    checked = verify(folder, receipt)
    if as_json:
        print_json({"ok": not checked.faults, "intact": checked.is_intact, **asdict(checked)})
    else:
        typer.echo("\n".join(collection.of_verification(checked)))
    raise typer.Exit(bool(checked.faults))


def report(
    folder: Folder,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder. By default, DIR-report.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Write a report on a collection, with a page for each seat. Needs no cluster."""
    from olympiad.marshal.journal.model.timeline import length
    from olympiad.staff.collect.report import make_report

    output = output or Path(f"{folder.resolve()}-report")
    made, index = make_report(folder, output), output / "index.html"
    seats = made.seats.items()
    if as_json:
        print_json(
            {
                "index": str(index),
                "secondsLost": {seat: length(each.lost) for seat, each in seats},
                "secondsHad": {seat: each.had for seat, each in seats},
                "secondsSlowed": {seat: each.had_slowed for seat, each in seats},
                "secondsExtra": {seat: each.extra for seat, each in seats},
                "secondsHallDown": {seat: length(each.blackouts) for seat, each in seats},
                "restarts": {seat: each.restarts for seat, each in seats},
                "cautions": made.cautions,
            }
        )
    else:
        wrote = f"Wrote {index} and {counted(len(seats), 'page')} for seats"
        typer.echo("\n".join([*made.cautions, wrote]))


def hand_back(
    event_folder: EventFolder,
    collections: Annotated[list[Path], typer.Argument(metavar="DIR", help="The collections.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the zips.")] = Path(
        "hand-back"
    ),
) -> None:
    """Write a zip for each person, with their work, hand-ins and results. Needs no cluster."""
    from olympiad.config.languages.language_files import read_languages
    from olympiad.staff.collect.hand_back import hand_back

    archives, unfinished = hand_back(collections, output, read_languages(event_folder.path))
    if unfinished:
        warn(
            f"{listed(unfinished)} had not all been graded or marked at the last collection, so "
            "some points are missing. Collect again afterwards, and name that collection too."
        )
    typer.echo(f"Wrote {counted(len(archives), 'archive')} to {output}")
