"""Helpers for the commands that give orders."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.options import confirm, print_json, warn
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.orders import TypedOrder

if TYPE_CHECKING:
    from olympiad.cluster.kube import Access
    from olympiad.cluster.orders import Sight
    from olympiad.config.plan.seat_plan import Plan, Seat
    from olympiad.staff.rounds.rounds import Reading

DiscardTime = Annotated[
    bool,
    typer.Option(
        "--discard-time", help="Discard the time left on suspended seats' stopped clocks."
    ),
]


def give_and_show(
    plan: "Plan",
    access: "Access",
    order: TypedOrder,
    as_json: bool,
    *,
    wait: bool = True,
    sight: "Sight | None" = None,
) -> None:
    import asyncio

    from olympiad.cluster.orders import ANY_STATE
    from olympiad.staff.rounds import rounds

    timezone = plan.event.about.timezone
    giving = rounds.obey(access, order, timezone, wait=wait, tell=aside, sight=sight or ANY_STATE)
    with naming_what_was_missed(timezone):
        show_clock(asyncio.run(giving), timezone, as_json)


def look_first(plan: "Plan", access: "Access", order: TypedOrder, *, yes: bool) -> "Sight":
    """Read the hall, and ask to confirm an order that repeats another or reopens the round.

    A script has no terminal to be asked on. A repeat stops it only if someone else gave the earlier
    order, since it knows what it gave itself.
    """
    import asyncio
    import getpass

    from olympiad.cluster import marshal
    from olympiad.cluster.orders import Sight
    from olympiad.marshal.clock.model import sight
    from olympiad.views.orders import lines

    state, now = asyncio.run(marshal.clock_of(access))
    state, can_ask = state.at(now), sys.stdin.isatty()
    if earlier := sight.shown(sight.twins(order.stored(), state, now), state):
        aside("\n".join(["Given only minutes ago:", *lines(earlier, plan.event.about.timezone)]))
        if not yes and (can_ask or any(each.get("by") != getpass.getuser() for each in earlier)):
            confirm("Give this order as well?")
    if reopens := sight.reopens(order.stored(), state, now):
        aside(f"{state.planned.latest().name} has ended. This opens it again, for everyone.")
        if can_ask and not yes:
            confirm("Reopen the round?")
    return Sight(seen=len(state.orders), may_reopen=reopens or yes)


@contextmanager
def naming_what_was_missed(timezone: str) -> Iterator[None]:
    from olympiad.cluster.orders import Overtaken
    from olympiad.views.orders import lines

    try:
        yield
    except Overtaken as error:
        advice = "The order did not take effect. Give it again if you still mean it."
        raise OlympiadError(
            "\n".join([str(error), *lines(error.orders, timezone), advice])
        ) from None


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
