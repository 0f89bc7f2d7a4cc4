from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, plain_console, print_json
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
