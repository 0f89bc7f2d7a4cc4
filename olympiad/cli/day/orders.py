"""Helpers for the commands that give orders."""

from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.options import print_json, warn
from olympiad.marshal.clock.model.orders import TypedOrder

if TYPE_CHECKING:
    from olympiad.cluster.kube import Access
    from olympiad.config.plan.seat_plan import Plan, Seat
    from olympiad.staff.rounds.rounds import Reading

DiscardTime = Annotated[
    bool,
    typer.Option(
        "--discard-time", help="Discard the time left on suspended seats' stopped clocks."
    ),
]


def give_and_show(
    plan: "Plan", access: "Access", order: TypedOrder, as_json: bool, *, wait: bool = True
) -> None:
    import asyncio

    from olympiad.staff.rounds import rounds

    timezone = plan.event.about.timezone
    reading = asyncio.run(rounds.obey(access, order, timezone, wait=wait, tell=aside))
    show_clock(reading, timezone, as_json)


def show_clock(reading: "Reading", timezone: str, as_json: bool) -> None:
    from olympiad.views import clock_face

    if as_json:
        print_json(clock_face.as_json(reading.state, reading.now))
    else:
        typer.echo(clock_face.as_text(reading.state, reading.now, timezone))
    warn(*reading.warnings)


def aside(text: str) -> None:
    typer.echo(text, err=True)


def seat_to_help(plan: "Plan", given: str) -> "Seat":
    """Find the named seat, and print its person's name so that a wrong number is noticed."""
    if (seat := plan.seat(given)).name:
        aside(f"{seat.id} is {seat.name}")
    return seat
