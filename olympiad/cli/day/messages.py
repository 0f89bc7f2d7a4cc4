from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import Cwd, Json, Stack, chosen_cluster, print_json

Text = Annotated[str, typer.Argument(metavar="TEXT", help="At most 1,000 characters.")]


def announce(
    text: Text,
    seat: Annotated[str | None, typer.Option(help="Only to this seat, like 7.")] = None,
    stack: Stack = None,
    cwd: Cwd = Path(),
) -> None:
    """Show a message at every seat and on the wall."""
    import asyncio

    from olympiad.staff.rounds import messages

    plan, access = chosen_cluster(cwd, stack)
    chosen = None if seat is None else plan.seat(seat).id
    asyncio.run(messages.announce(access, text, chosen))
    typer.echo(f"Announced to {chosen or 'all'}.")


def questions(
    every: Annotated[bool, typer.Option("--all", help="Those that are answered too.")] = False,
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """List the contestants' questions and calls that wait for an answer."""
    import asyncio

    from olympiad.staff.rounds.messages import read_board
    from olympiad.views.messages import lines

    plan, access = chosen_cluster(cwd, stack)
    board, _ = asyncio.run(read_board(access))
    tickets = [each.for_staff() for each in board.tickets.values() if every or not each.answers]
    if as_json:
        print_json({"questions": [{"id": each["ticket"], **each} for each in tickets]})
    else:
        typer.echo("\n".join(lines(tickets, plan.event.about.timezone)) or "Nobody is waiting.")


def answer(
    ticket: Annotated[str, typer.Argument(metavar="ID", help="As `questions` gives it, like 7-1.")],
    text: Text,
    to_all: Annotated[
        bool, typer.Option("--all", help="Show the question and the answer at every seat.")
    ] = False,
    stack: Stack = None,
    cwd: Cwd = Path(),
) -> None:
    """Answer a question or a call.

    yes, no, statement, 'no comment', unclear and done are shown in the contestant's language.
    """
    import asyncio

    from olympiad.staff.rounds import messages

    said = asyncio.run(messages.answer(chosen_cluster(cwd, stack)[1], ticket, text, to_all=to_all))
    typer.echo(f"Answered {said['ticket']}, to {said.get('seat', 'all')}.")
