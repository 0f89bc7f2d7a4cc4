import sys
from typing import Annotated

import typer

from olympiad.cli.day.orders import DiscardTime, aside, give_and_show, show_clock
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Length, Reason, Wait, Yes, confirm, print_json
from olympiad.config.stack.values.quantities import seconds_in
from olympiad.errors import BadInput
from olympiad.marshal.clock.model import orders
from olympiad.marshal.clock.model.start_by_hand import StartByHand


def start(
    event_folder: EventFolder,
    name: Annotated[
        str | None, typer.Argument(metavar="ROUND", help="The round. By default, the next one.")
    ] = None,
    length: Annotated[
        str | None, typer.Option("--for", help="Its length, like 5h. By default, its duration.")
    ] = None,
    reason: Reason = "",
    as_json: Json = False,
    wait: Wait = True,
    yes: Yes = False,
    carry_over: Annotated[
        bool, typer.Option("--carry-over", help="Keep the last round's files and passwords.")
    ] = False,
    even_if_open: Annotated[
        bool,
        typer.Option(
            "--even-if-open", help="Start even if the network test failed. Needs --reason."
        ),
    ] = False,
) -> None:
    """Start a round, and release its tasks. After an earlier round, reset the homes first."""
    import asyncio

    from olympiad.staff.rounds import rounds
    from olympiad.staff.rounds.starting import prospect

    rounds.check_name(name)
    if even_if_open and not reason.strip():
        raise BadInput("--even-if-open needs a --reason, for the journal")
    order = StartByHand(
        round=name or "",
        seconds=seconds_in(length) if length else None,
        reason=reason,
        carry_over=carry_over or None,
        even_if_open=even_if_open or None,
    )
    plan, access = event_folder.cluster()
    ahead = asyncio.run(prospect(access, order))
    if ahead.needs_reset and not yes and sys.stdin.isatty():
        name = ahead.order.round
        slips = (
            f"Contestants need the slips of `olympiad slips --round {name}`."
            if ahead.is_listed
            else "To hand out slips before the clock runs, use `round reset` and `slips` first."
        )
        aside(f"{name} begins with new passwords, unless you add --carry-over. {slips}")
        confirm(f"Archive and clear every contestant's home, and start {name}?")
    timezone = plan.event.about.timezone
    starting = rounds.start(access, ahead, timezone, wait=wait, tell=aside)
    show_clock(asyncio.run(starting), timezone, as_json)


def pause(event_folder: EventFolder, reason: Reason = "", as_json: Json = False) -> None:
    """Stop the clock and shut everyone out. Between rounds, hold the scheduled start."""
    give_and_show(*event_folder.cluster(), orders.Pause(reason=reason), as_json)


def resume(event_folder: EventFolder, reason: Reason = "", as_json: Json = False) -> None:
    """Continue after a pause."""
    give_and_show(*event_folder.cluster(), orders.Resume(reason=reason), as_json)


def extend(
    event_folder: EventFolder,
    length: Length,
    reason: Reason = "",
    as_json: Json = False,
    wait: Wait = True,
) -> None:
    """Give everyone more time."""
    order = orders.Extend(seconds=seconds_in(length), reason=reason)
    give_and_show(*event_folder.cluster(), order, as_json, wait=wait)


def shorten(
    event_folder: EventFolder, length: Length, reason: Reason = "", as_json: Json = False
) -> None:
    """Take back time that `round extend` gave."""
    order = orders.Shorten(seconds=seconds_in(length), reason=reason)
    give_and_show(*event_folder.cluster(), order, as_json)


def end(
    event_folder: EventFolder,
    yes: Yes = False,
    reason: Reason = "",
    as_json: Json = False,
    discard_time: DiscardTime = False,
) -> None:
    """End the round for everyone. Extra time ends too."""
    if not yes:
        confirm("End every contestant's kernels, and freeze their work?")
    give_and_show(
        *event_folder.cluster(),
        orders.End(reason=reason, discard_time=discard_time or None),
        as_json,
    )


def review(
    event_folder: EventFolder,
    length: Length = "1h",
    reason: Reason = "",
    as_json: Json = False,
    round: Annotated[
        str | None, typer.Option(help="The round whose work is shown. By default, the latest.")
    ] = None,
) -> None:
    """Let contestants read their work for a while."""
    order = orders.Review(seconds=seconds_in(length, zero=True), round=round, reason=reason)
    give_and_show(*event_folder.cluster(), order, as_json)


def reset(
    event_folder: EventFolder,
    discard: Annotated[
        bool, typer.Option("--discard", help="Clear even files that cannot be archived.")
    ] = False,
    yes: Yes = False,
    reason: Reason = "",
) -> None:
    """Archive and clear the homes. Contestants get new passwords."""
    import asyncio

    from olympiad.staff import repair
    from olympiad.staff.rounds import rounds

    plan, access = event_folder.cluster()
    if not yes:
        confirm("Clear every contestant's home, and change their passwords?")
    asyncio.run(rounds.reset(access, reason, discard=discard, tell=aside))
    typer.echo(rounds.HOMES_ARE_CLEAR)
    asyncio.run(repair.until_ready(access, [seat for seat in plan.seats if seat.spec.timed]))
    typer.echo("The seats are ready.")


def status(event_folder: EventFolder, as_json: Json = False) -> None:
    """Show the clock, and the extra time that is proposed after outages."""
    import asyncio

    from olympiad.staff.rounds import rounds
    from olympiad.views import clock_face

    plan, access = event_folder.cluster()
    timezone = plan.event.about.timezone
    reading, owed = asyncio.run(rounds.status(access, timezone))
    state, now, warnings = reading.state, reading.now, reading.warnings
    if as_json:
        print_json(clock_face.as_json(state, now) | {"proposed": owed, "warnings": warnings})
    else:
        clock = clock_face.as_text(state, now, timezone)
        typer.echo("\n".join([clock, *clock_face.proposals(owed), *warnings]))
