from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, plain_console, print_json, warn
from olympiad.prose import listed


def grade(
    event_folder: EventFolder,
    round: Annotated[str, typer.Option(help="Grade only this round.", show_default=False)] = "",
    stop: Annotated[bool, typer.Option("--stop", help="Stop, and restart the seats.")] = False,
    wait: Annotated[bool, typer.Option(help="Show progress until it ends.")] = True,
    reason: Reason = "",
    as_json: Json = False,
) -> None:
    """Run and score all that the results still need, on the whole hall.

    Seats are stopped to make room, and start again afterwards. Grading goes on even if you end this
    command. It exits with 1 if anything is left for the jury, or if grading was stopped.
    """
    import asyncio

    from olympiad.cluster import marshal
    from olympiad.marshal.grading.model.requests import StopGrading
    from olympiad.staff.grading import grade
    from olympiad.views import grading

    _, access = event_folder.cluster()
    if stop:
        stopped = asyncio.run(marshal.ask(access, StopGrading(**marshal.signed(reason))))
        said = f"Stopped grading {listed(stopped)}." if stopped else "Nothing is being graded."
        return print_json({"stopped": stopped}) if as_json else typer.echo(said)
    try:
        with grading.progress_bar(plain_console(stderr=True)) as show:
            work = grade.grade(access, round, reason, lambda p: show(*grading.counts(p)), wait=wait)
            rounds = asyncio.run(work)
    except KeyboardInterrupt:
        typer.echo("It goes on. `olympiad grade --stop` gives the seats back.", err=True)
        raise
    if as_json:
        print_json({**rounds[-1], "earlier": rounds[:-1]})
    else:
        typer.echo("\n".join(line for each in rounds for line in grading.of_grading(each)))
    raise typer.Exit(wait and not all(map(grade.is_done, rounds)))


def results(
    event_folder: EventFolder,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write to.")],
    round: Annotated[
        list[str] | None,
        typer.Option(help="A round to rank. It may be repeated. By default, all but practice."),
    ] = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Show ids for names, and write DIR.key.csv.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the ranked table to DIR, as CSV, xlsx and a web page.

    DIR is meant for publishing. DIR.jury gets the hand-ins behind the scores, for the jury only.
    It exits with 1 if the table is not final.
    """
    import asyncio

    from olympiad.staff.push.compare import tasks_that_differ
    from olympiad.staff.results import rank, write_results
    from olympiad.staff.results.folders import Folders
    from olympiad.views import grading

    folders = Folders.at(folder)
    plan, access = event_folder.cluster()
    keyring = event_folder.workspace().keyring() if anonymous else None
    edited = asyncio.run(tasks_that_differ(event_folder.path, access))
    people = event_folder.people()
    practice = [each.name for each in plan.event.rounds if each.practice]
    ranking = rank(
        plan.event.about,
        access,
        people,
        rounds=round or (),
        anonymous=keyring,
        edited=edited,
        practice=practice,
    )
    made = asyncio.run(ranking)
    asyncio.run(write_results(made, access, folders))
    if as_json:
        tables = {"ranking": [*made.ranking()], "handIns": [*made.sources()]}
        print_json({"final": not made.cautions, "cautions": made.cautions, **tables})
    else:
        grading.show_results(made, plain_console())
        typer.echo(f"\nTo post: {folder / 'index.html'}, results.csv and results.xlsx")
        typer.echo(f"For the jury alone: {folders.jury / 'index.html'}")
        if anonymous:
            typer.echo(f"Keep {folders.key} apart from both.")
        warn(*(f"not final: {each}" for each in made.cautions))
    raise typer.Exit(bool(made.cautions))
