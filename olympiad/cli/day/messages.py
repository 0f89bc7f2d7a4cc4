import getpass
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, print_json
from olympiad.errors import BadInput, OlympiadError
from olympiad.prose import listed

if TYPE_CHECKING:
    from olympiad.cluster.kube import Access
    from olympiad.marshal.api.model.request import GateRequest, Reply

_ABOUT_TEXT = "At most 4,000 characters. `-` reads them from standard input."


def announce(
    event_folder: EventFolder,
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help=_ABOUT_TEXT)] = None,
    seat: Annotated[str | None, typer.Option(help="Only to this seat, like 7.")] = None,
    versions: Annotated[
        list[str] | None,
        typer.Option("--in", metavar="LANGUAGE=TEXT", help="The same in a language. Repeatable."),
    ] = None,
    withdraw: Annotated[
        str | None, typer.Option(metavar="ID", help="Take down the announcement of this number.")
    ] = None,
    every: Annotated[bool, typer.Option("--list", help="List the announcements.")] = False,
    as_json: Json = False,
) -> None:
    """Show a message at every seat and on the wall, or withdraw one."""
    from olympiad.marshal.messages.model import requests
    from olympiad.views.messages import announcement_lines

    if [text is not None, withdraw is not None, every].count(True) != 1:
        raise BadInput("give either a text, --withdraw ID or --list")
    if (seat is not None or versions) and text is None:
        raise BadInput(f"{'--in' if versions else '--seat'} goes with a text")
    others = _by_language(versions or [])
    (plan, access), by = event_folder.cluster(), getpass.getuser()
    timezone = plan.event.about.timezone
    if text is not None:
        chosen = None if seat is None else plan.seat(seat).id
        found = [
            _ask(access, requests.Announce(text=_read(text), versions=others, seat=chosen, by=by))
        ]
        undo = f"`olympiad announce --withdraw {found[0]['number']}` takes it down."
        also = f", also in {listed(others, most=20)}" * bool(others)
        told = [f"Announced to {chosen or 'all'}{also}.", undo]
    elif withdraw is not None:
        found = [_ask(access, requests.WithdrawAnnouncement(announcement=withdraw, by=by))]
        told = [*announcement_lines(found, timezone)]
    else:
        found = _ask(access, requests.ListAnnouncements())
        told = [*announcement_lines(found, timezone)] or ["Nothing has been announced."]
    if as_json:
        print_json({"announcements": [{"id": str(each["number"]), **each} for each in found]})
    else:
        typer.echo("\n".join(told))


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
    text: Annotated[str, typer.Argument(metavar="TEXT", help=_ABOUT_TEXT)],
    to_all: Annotated[
        bool, typer.Option("--all", help="Show the question and the answer at every seat.")
    ] = False,
    correct: Annotated[
        bool, typer.Option("--correct", help="Replace the answer that it has already.")
    ] = False,
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Answer it although someone else has taken it.")
    ] = False,
) -> None:
    """Answer a question or a call.

    yes, no, statement, 'no comment', unclear and done are shown in the contestant's language.
    """
    from olympiad.marshal.messages.model.requests import AnswerTicket, ClaimTicket, ReadTicket

    access, by, text = event_folder.cluster()[1], getpass.getuser(), _read(text)
    found = _ask(access, ReadTicket(ticket=ticket))
    if take_over and found["claimed"] and not found["answers"]:
        _ask(access, ClaimTicket(ticket=ticket, by=by, instead_of=found["claimed"]))
    seen = len(found["answers"]) if correct else 0
    found = _ask(access, AnswerTicket(ticket=ticket, text=text, to_all=to_all, by=by, seen=seen))
    whom = "all" if found["answers"][-1].get("to_all") else found["seat"]
    typer.echo(f"{'Corrected' if seen else 'Answered'} {found['ticket']}, to {whom}.")


def _by_language(versions: list[str]) -> dict[str, str]:
    from olympiad.config.languages.language_names import language_called

    found: dict[str, str] = {}
    for name, equals, text in (each.partition("=") for each in versions):
        if not (equals and (code := language_called(name))):
            raise BadInput(f"--in: '{name[:40]}' is not a language and a text, like pl='Uwaga'")
        if code in found:
            raise BadInput(f"--in: there are two versions in {code}")
        found[code] = text
    return found


def _read(text: str) -> str:
    if text != "-":
        return text
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput("the text on standard input is not UTF-8; save it as that") from None


def _ask(access: "Access", request: "GateRequest[Reply]") -> "Reply":
    """Ask a gate. Its refusal means that the text or the ticket was wrong."""
    import asyncio

    from olympiad.cluster import marshal
    from olympiad.cluster.kube import ClusterAway

    try:
        return asyncio.run(marshal.ask(access, request))
    except marshal.Refusal as refusal:
        raise BadInput(str(refusal)) from None
    except ClusterAway as error:
        raise OlympiadError(f"{error}\nRunning the same command again at once is safe.") from None
