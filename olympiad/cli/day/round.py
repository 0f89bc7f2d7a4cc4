import sys
from dataclasses import asdict
from typing import Annotated

import typer

from olympiad.cli.day.orders import (
    DiscardTime,
    aside,
    give_and_show,
    look_first,
    naming_what_was_missed,
    show_clock,
)
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Length, Reason, Wait, Yes, confirm, print_json
from olympiad.config.stack.values.quantities import seconds_in
from olympiad.errors import BadInput
from olympiad.marshal.clock.model import orders
from olympiad.marshal.clock.model.start_by_hand import StartByHand

Name = Annotated[
    str | None, typer.Argument(metavar="ROUND", help="The round. By default, the next one.")
]
_LATEST_ORDERS = 8


def prepare(
    event_folder: EventFolder,
    name: Name = None,
    reason: Reason = "",
    as_json: Json = False,
    wait: Annotated[bool, typer.Option(help="After a reset, wait until the seats are up.")] = True,
    yes: Yes = False,
) -> None:
    """Make the hall ready for a round, so that contestants can log in and wait.

    After an earlier round, it resets the homes and passwords. It ends with a checklist, and can be
    run again to see that.
    """
    import asyncio

    from olympiad.staff.rounds import rounds, starting
    from olympiad.views.orders import checklist

    plan, access = event_folder.cluster()
    ahead = asyncio.run(starting.prospect(access, orders.Prepare(round=name or "")))
    name = ahead.round.name
    if ahead.needs_reset and not yes and sys.stdin.isatty():
        aside(f"Contestants will need the slips of `olympiad slips --round {name}`.")
        confirm(f"Archive and clear every contestant's home, for {name}?")
    with naming_what_was_missed(plan.event.about.timezone):
        asyncio.run(rounds.prepare(access, ahead, reason, tell=aside))
    if waits := ahead.needs_reset and wait:
        aside("Waiting for the seats to come back")
    found = asyncio.run(starting.checklist(access, ahead.round, patient=waits))
    if as_json:
        print_json(asdict(found))
    else:
        typer.echo(f"{name} is prepared. Contestants can log in and wait.\n{checklist(found)}")


def start(
    event_folder: EventFolder,
    name: Name = None,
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
    """Start a round, and release its tasks. If it was not prepared, reset the homes first."""
    import asyncio

    from olympiad.staff.rounds import rounds, starting
    from olympiad.views.orders import checklist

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
    ahead = asyncio.run(starting.prospect(access, order))
    name, found = ahead.round.name, asyncio.run(starting.checklist(access, ahead.round))
    aside(checklist(found))
    asks = not yes and sys.stdin.isatty()
    if asks and ahead.needs_reset:
        first = "round prepare" if ahead.is_listed else "round reset` and `olympiad slips"
        aside(
            f"{name} begins with new passwords, unless you add --carry-over, so the clock would "
            f"run while everyone logs in. To avoid that, answer no and run `olympiad {first}`."
        )
        confirm(f"Archive and clear every contestant's home, and start {name}?")
    elif asks and found.tasks == []:
        confirm(f"Start {name} with no tasks?")
    with naming_what_was_missed(timezone := plan.event.about.timezone):
        reading = asyncio.run(rounds.start(access, ahead, order, timezone, wait=wait, tell=aside))
    show_clock(reading, timezone, as_json)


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
    yes: Yes = False,
) -> None:
    """Give everyone more time. After the round's end, this opens it again."""
    order, hall = orders.Extend(seconds=seconds_in(length), reason=reason), event_folder.cluster()
    give_and_show(*hall, order, as_json, wait=wait, sight=look_first(*hall, order, yes=yes))


def shorten(
    event_folder: EventFolder,
    length: Length,
    reason: Reason = "",
    as_json: Json = False,
    yes: Yes = False,
) -> None:
    """Take back time that `round extend` gave."""
    order, hall = orders.Shorten(seconds=seconds_in(length), reason=reason), event_folder.cluster()
    give_and_show(*hall, order, as_json, sight=look_first(*hall, order, yes=yes))


def end(
    event_folder: EventFolder,
    yes: Yes = False,
    reason: Reason = "",
    as_json: Json = False,
    discard_time: DiscardTime = False,
) -> None:
    """End the round for everyone. Extra time ends too."""
    order = orders.End(reason=reason, discard_time=discard_time or None)
    hall, sight = event_folder.cluster(), None
    if not yes:
        sight = look_first(*hall, order, yes=False)
        confirm("End every contestant's kernels, and freeze their work?")
    give_and_show(*hall, order, as_json, sight=sight)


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
    """Show the clock, the latest orders, and the extra time that is proposed after outages."""
    import asyncio

    from olympiad.marshal.clock.model.order_list import latest
    from olympiad.staff.rounds import rounds, starting
    from olympiad.views import clock_face
    from olympiad.views.orders import checklist, lines

    plan, access = event_folder.cluster()
    timezone = plan.event.about.timezone
    reading, owed = asyncio.run(rounds.status(access, timezone))
    state, now, warnings = reading.state.at(reading.now), reading.now, reading.warnings
    given, clock = latest(state.orders, _LATEST_ORDERS)[::-1], state.planned
    found = None
    if clock.prepared and clock.next and not clock.is_running(now):
        found = asyncio.run(starting.checklist(access, clock.next))
    if as_json:
        more = {"orders": given, "checklist": found and asdict(found)}
        print_json(clock_face.as_json(state, now) | {"proposed": owed, "warnings": warnings} | more)
        return
    told = [clock_face.as_text(state, now, timezone)]
    told += ["The latest orders:", *lines(given, timezone)] if given else []
    told += [checklist(found)] if found else []
    typer.echo("\n".join([*told, *clock_face.proposals(owed), *warnings]))
