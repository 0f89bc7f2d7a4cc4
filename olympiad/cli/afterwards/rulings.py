"""The jury's commands for appeals. Each names the round and the person that it applied to."""

from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Yes, confirm
from olympiad.errors import BadInput
from olympiad.prose import counted

if TYPE_CHECKING:
    from olympiad.marshal.grading.model.replies import Ruling
    from olympiad.marshal.grading.model.requests import RulingRequest

Round = Annotated[
    str, typer.Option(help="The round, if several have that task.", show_default=False)
]
Task = Annotated[str, typer.Argument(metavar="TASK", help="Like spirals or day-1/spirals.")]
Who = Annotated[str, typer.Argument(metavar="SEAT", help="Like 7; or a person's code or name.")]
Why = Annotated[str, typer.Option("--reason", help="Why, for the journal and the jury's pages.")]


def rerun(
    event_folder: EventFolder,
    task: Task,
    reason: Why,
    seat: Annotated[str, typer.Option(help="Rerun only this seat's.", show_default=False)] = "",
    number: Annotated[
        int | None, typer.Option(help="The hand-in's number. By default, the one that counts.")
    ] = None,
    round: Round = "",
) -> None:
    """Have a task's hand-ins run again, or one of them. The old results are kept."""
    from olympiad.cluster.marshal import signed
    from olympiad.marshal.grading.model.requests import RerunHandIns

    if number is not None and not seat:
        raise BadInput("--number needs --seat")
    who = _seat_or_home(event_folder, seat) if seat else ""
    request = RerunHandIns(task=task, round=round, seat=who, number=number, **signed(reason))
    about, told = _rule(event_folder, request)
    typer.echo(
        f"{about}: {counted(told.count, 'hand-in')} to be graded again. "
        f"`olympiad grade --round {told.round}` sees that done."
    )


def count(
    event_folder: EventFolder,
    seat: Who,
    task: Task,
    number: Annotated[
        str, typer.Argument(metavar="NUMBER", help="A hand-in's number, `frozen` or `withdrawn`.")
    ],
    reason: Why,
    round: Round = "",
) -> None:
    """Make another of someone's hand-ins count, or what their home held at their deadline."""
    from olympiad.cluster.marshal import signed
    from olympiad.marshal.grading.model.requests import CountHandIn

    if not number.isdecimal() and number not in ("frozen", "withdrawn"):
        raise BadInput(f"give a hand-in's number, `frozen` or `withdrawn`, and not {number!r}")
    which = int(number) if number.isdecimal() else 0 if number == "frozen" else number
    who = _seat_or_home(event_folder, seat)
    request = CountHandIn(task=task, round=round, seat=who, number=which, **signed(reason))
    _show(*_rule(event_folder, request))


def overrule(
    event_folder: EventFolder,
    seat: Who,
    task: Task,
    score: Annotated[str, typer.Argument(metavar="SCORE", help="A raw score, or `withdrawn`.")],
    reason: Why,
    part: Annotated[
        str, typer.Option(help="The one part of the task that it is for.", show_default=False)
    ] = "",
    round: Round = "",
    yes: Yes = False,
) -> None:
    """Give someone the jury's own raw score for a task, in place of their hand-in's.

    For a task with parts, give its points, or the raw score of one --part. It asks first if a raw
    score is far outside its scale.
    """
    from dataclasses import replace

    from olympiad.cluster.marshal import signed
    from olympiad.marshal.grading.model.requests import OverruleScore

    who = _seat_or_home(event_folder, seat)
    request = OverruleScore(
        task=task, round=round, seat=who, score=score, part=part, sure=yes, **signed(reason)
    )
    about, told = _rule(event_folder, request)
    if told.doubted:
        typer.echo(f"{about}: {told.doubted}", err=True)
        confirm("Give it all the same?")
        about, told = _rule(event_folder, replace(request, sure=True))
    _show(about, told)


def annul(
    event_folder: EventFolder,
    task: Task,
    reason: Why,
    undo: Annotated[bool, typer.Option("--undo", help="Put the task back.")] = False,
    round: Round = "",
) -> None:
    """Take a task out of the results, for everyone. Nothing is deleted."""
    from olympiad.cluster.marshal import signed
    from olympiad.marshal.grading.model.requests import AnnulTask

    about, _ = _rule(event_folder, AnnulTask(task=task, round=round, undo=undo, **signed(reason)))
    typer.echo(f"{about} {'counts again' if undo else 'no longer counts'}.")


def _seat_or_home(event_folder: EventFolder, who: str) -> str:
    from olympiad.staff.collect.participants import seat_or_home

    return seat_or_home(who, event_folder.people())


def _rule(event_folder: EventFolder, request: "RulingRequest") -> tuple[str, "Ruling"]:
    """Give a ruling. Returns what it was about, in words, and the steward's answer."""
    import asyncio

    from olympiad.cluster import marshal

    (_, access), people = event_folder.cluster(), event_folder.people()
    told = asyncio.run(marshal.ask(access, request))
    name = f" {people[told.home].name}" if told.home in people else ""
    return f"{told.round}/{told.task}" + (f", {told.seat}{name}" if told.seat else ""), told


def _show(about: str, told: "Ruling") -> None:
    from olympiad.views.grading import of_figures

    if (after := told.after) and told.before:
        typer.echo(f"{about}: now {of_figures(after)}; was {of_figures(told.before)}.")
        if after.raw is None and after.verdict in ("waiting", "live only"):
            typer.echo(f"`olympiad grade --round {told.round}` grades it.")
