from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, print_json, warn
from olympiad.errors import BadInput

if TYPE_CHECKING:
    from olympiad.staff.results.folders import Folders
    from olympiad.staff.results.from_sheet import SheetFile
    from olympiad.staff.results.table import Results
    from olympiad.staff.results.writing import AddFiles

    Ranked = tuple[Results, AddFiles | None]


def results(
    event_folder: EventFolder,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
    more: Annotated[list[Path] | None, typer.Argument(metavar="COLLECTION", hidden=True)] = None,
    round: Annotated[
        list[str] | None,
        typer.Option(help="A round to rank. It may be repeated. By default, all but practice."),
    ] = None,
    collections: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="COLLECTION...", help="Rank these, with no cluster."),
    ] = None,
    scores: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Rank a CSV or xlsx of raw scores, with no cluster."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="Which sheet of that xlsx to read.")] = None,
    encoding: Annotated[str, typer.Option(help="The text encoding of that CSV.")] = "utf-8",
    seal: Annotated[
        bool, typer.Option("--seal", help="Record the table's checksum in the journal.")
    ] = False,
    adopt_rules: Annotated[
        bool,
        typer.Option("--adopt-rules", help="Apply olympiad:results to rounds that have ended."),
    ] = False,
    reason: Reason = "",
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Show ids for names, and write DIR.key.csv.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the ranked table to DIR, as a web page, a PDF, a CSV and an xlsx.

    DIR is meant for publishing. DIR.jury gets the hand-ins behind the scores, for the jury only.
    It exits with 1 if the table is not final.
    """
    from olympiad.staff.results import cautions
    from olympiad.staff.results.folders import INDEX, Folders
    from olympiad.staff.results.from_sheet import SheetFile
    from olympiad.staff.results.writing import write_results
    from olympiad.views import results as view

    if more and not collections:
        raise BadInput(f"{more[0]}: give one DIR. Collections go after --from")
    if reason and not (seal or adopt_rules):
        raise BadInput("--reason goes with --seal or --adopt-rules")
    folders, rounds = Folders.at(folder), round or []
    if not (collections or scores):
        made, add_files = _of_the_hall(event_folder, rounds, anonymous, adopt_rules, seal, reason)
    elif seal or adopt_rules:
        raise BadInput(
            "--seal and --adopt-rules write in the hall's journal; drop --from and --scores"
        )
    else:
        file = SheetFile(scores, encoding, sheet) if scores else None
        sources = [*(collections or ()), *(more or ())]
        made, add_files = _without_a_hall(event_folder, folders, sources, file, rounds, anonymous)
    made.cautions += cautions.of_the_seal(made)
    write_results(made, folders, add_files)
    written = ["results.pdf"] * _add_pdf(made, folders) + ["results.csv and results.xlsx"]
    if as_json:
        print_json(view.as_json(made))
    else:
        typer.echo("\n".join(view.lines(made)))
        typer.echo(f"\nTo post: {folder / INDEX}, {', '.join(written)}")
        typer.echo(f"For the jury alone: {folders.jury / INDEX}")
        if anonymous:
            typer.echo(f"Keep {folders.key} apart from both.")
    warn(*made.remarks, *(f"not final: {each}" for each in made.cautions if not as_json))
    raise typer.Exit(bool(made.cautions))


def _of_the_hall(
    event_folder: EventFolder,
    rounds: list[str],
    anonymous: bool,
    adopt: bool,
    seal: bool,
    reason: str,
) -> "Ranked":
    import asyncio
    from contextlib import suppress
    from functools import partial

    from olympiad.config.plan.without_a_hall import Contest
    from olympiad.staff.push.compare import tasks_that_differ
    from olympiad.staff.results import from_hall

    warn(*(hall := event_folder.hall()).warnings)
    event, access = hall.plan.event, hall.access
    rulebook = hall.wanted.rulebook if hall.wanted else None
    if not hall.wanted:  # The columns to post may have been narrowed since the deployment.
        with suppress(BadInput):
            settings = Contest.read(event_folder.path, event_folder.stack).settings
            event = event.model_copy(update={"results": settings.results})
    rank = partial(
        from_hall.rank,
        event,
        access,
        event_folder.people(),
        rounds=rounds,
        anonymous=event_folder.workspace().keyring() if anonymous else None,
        edited=asyncio.run(tasks_that_differ(event_folder.path, access)),
        practice=[each.name for each in event.rounds if each.practice],
        rulebook=rulebook,
    )
    made = asyncio.run(rank())
    if adopt:
        # With no rulebook, the stack file has a mistake, and `plan` raises it.
        rulebook = rulebook or event_folder.plan().rulebook
        if asyncio.run(from_hall.adopt(access, made, rulebook, reason)):
            made = asyncio.run(rank())
    if seal:
        asyncio.run(from_hall.seal(access, made, reason))
        made = made if made.seal else asyncio.run(rank())
    return made, partial(from_hall.add_files, access)


def _without_a_hall(
    event_folder: EventFolder,
    folders: "Folders",
    collections: list[Path],
    scores: "SheetFile | None",
    rounds: list[str],
    anonymous: bool,
) -> "Ranked":
    from functools import partial

    from olympiad.config.plan.without_a_hall import Contest
    from olympiad.staff.results import from_collections, from_sheet
    from olympiad.staff.results.collected import Collected

    folders.require_nothing_from_a_hall()
    contest = Contest.read(event_folder.path, event_folder.stack)
    collected = Collected.open(collections, event_folder.path) if collections else None
    keyring = folders.keyring() if anonymous else None
    if scores:
        folders.require_apart_from(scores.path)
        return from_sheet.rank(scores, contest, collected, rounds=rounds, anonymous=keyring), None
    assert collected
    made = from_collections.rank(collected, contest, rounds=rounds, anonymous=keyring)
    return made, partial(from_collections.add_files, collected)


def _add_pdf(made: "Results", folders: "Folders") -> bool:
    """Add the PDF, and return whether that worked.

    If no font has one of its letters, that is only a remark, so that the other files can still be
    posted.
    """
    from olympiad.staff.results.folders import PDF
    from olympiad.staff.results.public_table import public_table
    from olympiad.views.results_pdf import write_pdf

    try:
        write_pdf(public_table(made, made.columns), folders.public / PDF)
    except BadInput as error:
        made.remarks.append(f"There is no {PDF}, since {error}")
        return False
    return True
