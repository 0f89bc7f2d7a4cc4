from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Length,
    Reason,
    Stack,
    chosen_cluster,
    chosen_workspace,
    print_json,
    seconds_in,
)
from olympiad.cli.round import give_order
from olympiad.errors import BadInput

Seat = Annotated[str, typer.Argument(metavar="SEAT", help="Like 7 or seat-07.")]


def restart(seat: Seat, reason: Reason = "", stack: Stack = None, cwd: Cwd = Path()) -> None:
    """End a seat's kernels and empty its /tmp. Its files and its login stay."""
    import asyncio

    from olympiad import repair

    plan, access = chosen_cluster(cwd, stack)
    chosen = plan.seat(seat)
    typer.echo(f"Restarting {chosen.id}", err=True)
    asyncio.run(repair.restart(access, chosen, reason))
    typer.echo(f"{chosen.id} is ready.")


def reset(seat: Seat, reason: Reason = "", stack: Stack = None, cwd: Cwd = Path()) -> None:
    """Restart a seat without the packages and settings in its home. Deletes nothing."""
    import asyncio

    from olympiad import repair

    plan, access = chosen_cluster(cwd, stack)
    chosen = plan.seat(seat)
    typer.echo(f"Resetting {chosen.id}", err=True)
    renamed = asyncio.run(repair.reset(access, chosen, reason))
    typer.echo(f"{chosen.id} is ready. Set aside in its home: {', '.join(renamed) or 'nothing'}.")


def extend(
    seat: Seat,
    length: Length,
    reason: Annotated[str, typer.Option(help="Why, for the journal.")],
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Give one seat more time. After its deadline, that counts from now."""
    give_order(cwd, stack, as_json, "extend", reason, seat, seconds=seconds_in(length))


def reissue(
    seat: Seat, reason: Reason = "", stack: Stack = None, cwd: Cwd = Path(), as_json: Json = False
) -> None:
    """Give a seat a new password, and end its old logins. Its kernels go on."""
    import asyncio

    from olympiad.contest import marshal

    plan, access = chosen_cluster(cwd, stack)
    chosen, keys = plan.seat(seat), chosen_workspace(cwd, stack).keyring().logins
    state, _ = asyncio.run(marshal.give(access, "reissue", reason, seat=chosen.id))
    place = state.roll.places[chosen.id]
    password = keys.password(place.home, state.recorded.issue(place.home, place.timed))
    if as_json:
        print_json({"seat": chosen.id, "password": password})
    else:
        typer.echo(f"The password of {chosen.id} is now {password}")


def restore(
    seat: Seat,
    path: Annotated[
        str | None, typer.Argument(metavar="FILE", help="Its path in the home.")
    ] = None,
    version: Annotated[
        str | None, typer.Argument(metavar="VERSION", help="One that is listed.")
    ] = None,
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """List a home's history, or restore a version beside the original."""
    import asyncio

    from olympiad.contest import marshal
    from olympiad.contest.clock_face import local
    from olympiad.evidence.names import legible

    plan, access = chosen_cluster(cwd, stack)
    chosen, zone = plan.seat(seat).id, plan.event.about.timezone
    if path and version:
        which = {"seat": chosen, "path": path, "version": version, **marshal.signed(reason)}
        copy = asyncio.run(marshal.errand(access, "restore", None, **which))
        return (
            print_json({"restored": copy})
            if as_json
            else typer.echo(f"Restored as {legible(copy)}")
        )
    history = asyncio.run(marshal.errand(access, "versions", seat=chosen))
    if path and path not in history:
        raise BadInput(f"the history has no {path}; `olympiad seat restore {seat}` lists its files")
    history = {path: history[path]} if path else history
    if as_json:
        return print_json(history)
    for name, versions in history.items():
        for each in versions if path else versions[-1:]:
            more = "" if path else f"  {legible(name)} ({len(versions)})"
            typer.echo(
                f"{each['id']}  {local(each['taken'], zone)}  {each['size']:>10} bytes{more}"
            )
    return None
