from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Reason,
    Seat,
    Stack,
    chosen_cluster,
    chosen_workspace,
    plain_console,
    print_json,
    warn,
)
from olympiad.cli.orders import seat_to_help
from olympiad.errors import BadInput
from olympiad.prose import counted, listed

Round = Annotated[str, typer.Option(help="By default, the latest.", show_default=False)]
Task = Annotated[str, typer.Argument(metavar="TASK", help="Its folder's name.")]
Why = Annotated[str, typer.Option("--reason", help="Why, for the journal and the results.")]


def grade(
    round: Round = "",
    stop: Annotated[bool, typer.Option("--stop", help="Give the seats back now.")] = False,
    wait: Annotated[bool, typer.Option(help="Show progress until it ends.")] = True,
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Run and score all that a round still needs, on the whole hall.

    Seats stop to make room, and come back. It goes on if this command is ended. It exits with 1 if
    anything is left, for the jury or because it was stopped.
    """
    import asyncio

    from olympiad.grading import grade, requests
    from olympiad.views import grading

    _, access = chosen_cluster(cwd, stack)
    if stop:
        stopped = asyncio.run(requests.order(access, "stop_grading", reason))
        said = f"Stopped grading {listed(stopped)}." if stopped else "Nothing is being graded."
        return print_json({"stopped": stopped}) if as_json else typer.echo(said)
    try:
        with grading.progress_bar(plain_console(stderr=True)) as show:
            work = grade.grade(access, round, reason, lambda p: show(*grading.counts(p)), wait=wait)
            progress = asyncio.run(work)
    except KeyboardInterrupt:
        typer.echo("It goes on. `olympiad grade --stop` gives the seats back.", err=True)
        raise
    if as_json:
        print_json(progress)
    else:
        typer.echo("\n".join(grading.of_grading(progress)))
    done, total, _ = grading.counts(progress)
    raise typer.Exit(wait and (done < total or bool(progress["faults"])))


def rerun(
    task: Task,
    reason: Why,
    seat: Annotated[str, typer.Option(help="Only this seat's, like 7.", show_default=False)] = "",
    number: Annotated[
        int | None, typer.Option(help="Which of that seat's. By default, the one that counts.")
    ] = None,
    round: Round = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
) -> None:
    """Have a task's hand-ins run again, or one of them. The old results are kept."""
    import asyncio

    from olympiad.grading import requests

    if number is not None and not seat:
        raise BadInput("--number needs --seat")
    plan, access = chosen_cluster(cwd, stack)
    which = {"task": task, "seat": seat and seat_to_help(plan, seat).id, "number": number}
    count = asyncio.run(requests.order(access, "rerun", reason, round=round, **which))
    typer.echo(f"{counted(count, 'hand-in')} to be graded again. `olympiad grade` sees that done.")


def overrule(
    seat: Seat,
    task: Task,
    score: Annotated[str, typer.Argument(metavar="SCORE", help="A raw score, or `withdrawn`.")],
    reason: Why,
    round: Round = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
) -> None:
    """Give someone the jury's own score for a task, in place of their hand-in's."""
    import asyncio

    from olympiad.grading import requests

    plan, access = chosen_cluster(cwd, stack)
    which = {"seat": seat_to_help(plan, seat).id, "task": task, "round": round}
    asyncio.run(requests.order(access, "overrule", reason, score=score, **which))
    typer.echo(f"The jury's score of {which['seat']} for {task}: {score}")


def results(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write them.")],
    round: Annotated[
        str | None, typer.Option(help="By default, all that were run but practice.")
    ] = None,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Ids for names; the key goes beside DIR.")
    ] = False,
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Write the ranked table as CSV, xlsx and a page, with what is behind each figure.

    It exits with 1 if they are not final.
    """
    import asyncio

    from olympiad.evidence.anonymous import key_file
    from olympiad.evidence.results import write_results
    from olympiad.views import grading

    plan, access = chosen_cluster(cwd, stack)
    keyring = chosen_workspace(cwd, stack).keyring() if anonymous else None
    made = asyncio.run(write_results(plan, access, folder.absolute(), round, keyring))
    if as_json:
        tables = {"ranking": [*made.ranking()], "handIns": [*made.sources()]}
        print_json({"final": not made.cautions, "cautions": made.cautions, **tables})
    else:
        grading.show_results(made, plain_console())
        typer.echo(f"\nWrote {folder / 'index.html'}, results.csv and results.xlsx")
        if anonymous:
            typer.echo(f"Keep {key_file(folder.absolute())} apart from them.")
        warn(*(f"not final: {each}" for each in made.cautions))
    raise typer.Exit(bool(made.cautions))
