import re
import time
from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Length,
    Reason,
    Stack,
    Yes,
    chosen_cluster,
    confirm,
    print_json,
    seconds_in,
)
from olympiad.errors import BadInput


def start(
    name: Annotated[
        str | None, typer.Argument(metavar="ROUND", help="By default, the next.")
    ] = None,
    length: Annotated[
        str | None, typer.Option("--for", help="Like 5h. By default, as in the stack file.")
    ] = None,
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Open the seats and release the tasks, three seconds from now."""
    if name and not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", name):
        raise BadInput("a round's name has lower-case letters, digits and hyphens")
    give_order(
        cwd, stack, as_json, "start", reason, round=name, seconds=length and seconds_in(length)
    )


def pause(
    reason: Reason = "", stack: Stack = None, cwd: Cwd = Path(), as_json: Json = False
) -> None:
    """Stop the clock and shut everyone out. Kernels go on. Before a round, hold its start."""
    give_order(cwd, stack, as_json, "pause", reason)


def resume(
    reason: Reason = "", stack: Stack = None, cwd: Cwd = Path(), as_json: Json = False
) -> None:
    """Go on after a pause."""
    give_order(cwd, stack, as_json, "resume", reason)


def extend(
    length: Length,
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Give everyone more time."""
    give_order(cwd, stack, as_json, "extend", reason, seconds=seconds_in(length))


def end(
    yes: Yes = False,
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """End the round for everyone. Extra time ends too."""
    if not yes:
        confirm("End every contestant's kernels, and freeze their work?")
    give_order(cwd, stack, as_json, "end", reason)


def review(
    length: Length,
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Let contestants read their work for a while."""
    give_order(cwd, stack, as_json, "review", reason, seconds=seconds_in(length, zero=True))


def reset(
    discard: Annotated[
        bool, typer.Option("--discard", help="Even if something cannot be archived.")
    ] = False,
    yes: Yes = False,
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
) -> None:
    """Archive and clear the homes. Contestants get new passwords."""
    import asyncio

    from olympiad import repair
    from olympiad.contest import marshal

    plan, access = chosen_cluster(cwd, stack)
    if not yes:
        confirm("Clear every contestant's home, and change their passwords?")
    typer.echo("Stopping the seats; archiving, verifying and clearing their homes", err=True)
    asyncio.run(marshal.errand(access, "reset", None, discard=discard, **marshal.signed(reason)))
    typer.echo("The homes are clear. `olympiad slips` has the new passwords.")
    asyncio.run(repair.until_ready(access, [seat for seat in plan.seats if seat.terms.timed]))
    typer.echo("The seats are ready.")


def status(stack: Stack = None, cwd: Cwd = Path(), as_json: Json = False) -> None:
    """Show the clock, and the extra time that is proposed after outages."""
    import asyncio

    from olympiad.contest import clock_face, marshal

    plan, access = chosen_cluster(cwd, stack)
    state = asyncio.run(marshal.state_of(access))
    owed = asyncio.run(marshal.extra_time_owed(access, state, time.time()))
    if as_json:
        print_json(clock_face.as_json(state, time.time()) | {"proposed": owed})
    else:
        clock = clock_face.as_text(state, time.time(), plan.event.about.timezone)
        typer.echo("\n".join([clock, *clock_face.proposals(owed)]))


def give_order(
    cwd: Path,
    stack: str | None,
    as_json: bool,
    kind: str,
    reason: str,
    seat: str | None = None,
    **details: object,
) -> None:
    import asyncio

    from olympiad.contest import clock_face, marshal

    plan, access = chosen_cluster(cwd, stack)
    details |= {"seat": plan.seat(seat).id} if seat else {}
    state, now = asyncio.run(marshal.give(access, kind, reason, **details))
    if as_json:
        print_json(clock_face.as_json(state, now))
    else:
        typer.echo(clock_face.as_text(state, now, plan.event.about.timezone))
