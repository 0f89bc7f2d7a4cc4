import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, print_json
from olympiad.errors import BadInput

if TYPE_CHECKING:
    from olympiad.cluster.kube import Access
    from olympiad.marshal.api.model.request import GateRequest, Reply

Text = Annotated[str, typer.Argument(metavar="TEXT", help="At most 1,000 characters.")]


def announce(
    event_folder: EventFolder,
    text: Text,
    seat: Annotated[str | None, typer.Option(help="Only to this seat, like 7.")] = None,
) -> None:
    """Show a message at every seat and on the wall."""
    from olympiad.marshal.messages.model.requests import Announce

    plan, access = event_folder.cluster()
    chosen = None if seat is None else plan.seat(seat).id
    _ask(access, Announce(text=text, seat=chosen, by=getpass.getuser()))
    typer.echo(f"Announced to {chosen or 'all'}.")


def questions(
    event_folder: EventFolder,
    every: Annotated[bool, typer.Option("--all", help="Also list the answered ones.")] = False,
    as_json: Json = False,
) -> None:
    """List the contestants' questions and calls that wait for an answer."""
    from olympiad.marshal.messages.model.requests import ListTickets
    from olympiad.views.messages import lines

    plan, access = event_folder.cluster()
    tickets = _ask(access, ListTickets(answered_too=every))
    if as_json:
        print_json({"questions": [{"id": each["ticket"], **each} for each in tickets]})
    else:
        typer.echo("\n".join(lines(tickets, plan.event.about.timezone)) or "Nobody is waiting.")


def answer(
    event_folder: EventFolder,
    ticket: Annotated[str, typer.Argument(metavar="ID", help="The question's id, like 7-1.")],
    text: Text,
    to_all: Annotated[
        bool, typer.Option("--all", help="Show the question and the answer at every seat.")
    ] = False,
) -> None:
    """Answer a question or a call.

    yes, no, statement, 'no comment', unclear and done are shown in the contestant's language.
    """
    from olympiad.marshal.messages.model.requests import AnswerTicket

    request = AnswerTicket(ticket=ticket, text=text, to_all=to_all, by=getpass.getuser())
    said = _ask(event_folder.cluster()[1], request)
    typer.echo(f"Answered {said.ticket}, to {said.seat or 'all'}.")


def _ask(access: "Access", request: "GateRequest[Reply]") -> "Reply":
    """Ask a gate. Its refusal means that the text or the ticket was wrong."""
    import asyncio

    from olympiad.cluster import marshal

    try:
        return asyncio.run(marshal.ask(access, request))
    except marshal.Refusal as refusal:
        raise BadInput(str(refusal)) from None
