"""The jury's commands for appeals. Each names the round and the person that it applied to."""

from pathlib import Path
from typing import Annotated, Any

import typer

from olympiad.cli.options import Cwd, Stack, Yes, chosen_cluster, chosen_people, confirm
from olympiad.errors import BadInput
from olympiad.prose import counted

Round = Annotated[
    str, typer.Option(help="Needless if only one round has that task.", show_default=False)
]
Task = Annotated[str, typer.Argument(metavar="TASK", help="Like spirals or day-1/spirals.")]
Who = Annotated[str, typer.Argument(metavar="SEAT", help="Like 7; or a person's code or name.")]
Why = Annotated[str, typer.Option("--reason", help="Why, for the journal and the jury's pages.")]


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
    if number is not None and not seat:
        raise BadInput("--number needs --seat")
    about, told = _rule(cwd, stack, "rerun", reason, seat, task=task, number=number, round=round)
    typer.echo(
        f"{about}: {counted(told['count'], 'hand-in')} to be graded again. "
        f"`olympiad grade --round {told['round']}` sees that done."
    )


def count(
    seat: Who,
    task: Task,
    number: Annotated[
        str, typer.Argument(metavar="NUMBER", help="A hand-in's number, `frozen` or `withdrawn`.")
    ],
    reason: Why,
    round: Round = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
) -> None:
    """Make another of someone's hand-ins count, or what their home held at their deadline."""
    if not number.isdecimal() and number not in ("frozen", "withdrawn"):
        raise BadInput(f"give a hand-in's number, `frozen` or `withdrawn`, and not {number!r}")
    which = int(number) if number.isdecimal() else 0 if number == "frozen" else number
    _show(*_rule(cwd, stack, "count", reason, seat, task=task, number=which, round=round))


def overrule(
    seat: Who,
    task: Task,
    score: Annotated[str, typer.Argument(metavar="SCORE", help="A raw score, or `withdrawn`.")],
    reason: Why,
    round: Round = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    yes: Yes = False,
) -> None:
    """Give someone the jury's own raw score for a task, in place of their hand-in's.

    It asks first if the score is far outside the task's scale.
    """
    given = {"task": task, "score": score, "round": round}
    about, told = _rule(cwd, stack, "overrule", reason, seat, **given, sure=yes)
    if "doubted" in told:
        typer.echo(f"{about}: {told['doubted']}", err=True)
        confirm("Give it all the same?")
        about, told = _rule(cwd, stack, "overrule", reason, seat, **given, sure=True)
    _show(about, told)


def annul(
    task: Task,
    reason: Why,
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
    round: Round = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
) -> None:
    """Take a task that has been set out of the results, for everyone. Nothing is deleted."""
    about, _ = _rule(cwd, stack, "annul", reason, "", task=task, undo=undo, round=round)
    typer.echo(f"{about} {'counts again' if undo else 'no longer counts'}.")


def _rule(
    cwd: Path, stack: str | None, request: str, reason: str, who: str, **arguments: object
) -> tuple[str, dict[str, Any]]:
    """Give a ruling. Returns what it was about, in words, and the steward's answer."""
    import asyncio

    from olympiad.staff.collect.participants import seat_or_home
    from olympiad.staff.grading import requests

    _, access = chosen_cluster(cwd, stack)
    people = chosen_people(cwd, stack)
    arguments |= {"seat": seat_or_home(who, people)} if who else {}
    told = asyncio.run(requests.order(access, request, reason, **arguments))
    name = f" {people[told['home']].name}" if told.get("home") in people else ""
    return f"{told['round']}/{told['task']}" + (f", {told['seat']}{name}" if who else ""), told


def _show(about: str, told: dict[str, Any]) -> None:
    from olympiad.views.grading import of_figures

    typer.echo(f"{about}: now {of_figures(told['after'])}; was {of_figures(told['before'])}.")
    if told["after"]["raw"] is None and told["after"]["verdict"] == "waiting":
        typer.echo(f"`olympiad grade --round {told['round']}` grades it.")
