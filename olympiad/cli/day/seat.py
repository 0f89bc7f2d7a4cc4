import typer

from olympiad.cli.day.orders import give_and_show, look_first, naming_what_was_missed, seat_to_help
from olympiad.cli.day.restore import restore as restore
from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Grounds, Json, Length, Reason, Seat, Wait, Yes, print_json, warn
from olympiad.config.stack.values.quantities import seconds_in
from olympiad.marshal.clock.model.orders import Extend, Shorten
from olympiad.marshal.clock.model.seat_orders import Reissue


def restart(event_folder: EventFolder, seat: Seat, reason: Reason = "") -> None:
    """End a seat's kernels and empty its /tmp. Its files and its login stay."""
    import asyncio

    from olympiad.staff import repair

    plan, access = event_folder.cluster()
    chosen = seat_to_help(plan, seat)
    typer.echo(f"Restarting {chosen.id}", err=True)
    asyncio.run(repair.restart(access, chosen, reason))
    typer.echo(f"{chosen.id} is ready.")


def reset(event_folder: EventFolder, seat: Seat, reason: Reason = "") -> None:
    """Restart a seat without the packages and settings in its home. Deletes nothing."""
    import asyncio

    from olympiad.staff import repair

    plan, access = event_folder.cluster()
    chosen = seat_to_help(plan, seat)
    typer.echo(f"Resetting {chosen.id}", err=True)
    renamed = asyncio.run(repair.reset(access, chosen, reason))
    typer.echo(f"{chosen.id} is ready. Set aside in its home: {', '.join(renamed) or 'nothing'}.")


def extend(
    event_folder: EventFolder,
    seat: Seat,
    length: Length,
    reason: Grounds,
    as_json: Json = False,
    wait: Wait = True,
    yes: Yes = False,
) -> None:
    """Give one seat more time.

    If its deadline has passed, the seat opens again, and the time counts from when it is back up.
    """
    seconds, (plan, access) = seconds_in(length), event_folder.cluster()
    order = Extend(seat=seat_to_help(plan, seat).id, seconds=seconds, reason=reason)
    give_and_show(
        plan, access, order, as_json, wait=wait, sight=look_first(plan, access, order, yes=yes)
    )


def shorten(
    event_folder: EventFolder,
    seat: Seat,
    length: Length,
    reason: Reason = "",
    as_json: Json = False,
    yes: Yes = False,
) -> None:
    """Take back time that `seat extend` gave."""
    seconds, (plan, access) = seconds_in(length), event_folder.cluster()
    order = Shorten(seat=seat_to_help(plan, seat).id, seconds=seconds, reason=reason)
    give_and_show(plan, access, order, as_json, sight=look_first(plan, access, order, yes=yes))


def reissue(
    event_folder: EventFolder,
    seat: Seat,
    reason: Reason = "",
    as_json: Json = False,
    yes: Yes = False,
) -> None:
    """Give a seat a new password, and end its old logins. Its kernels go on.

    The new password lasts until the next reset, so slips for later rounds still work.
    """
    import asyncio

    from olympiad.staff.rounds import passwords

    plan, access = event_folder.cluster()
    chosen, keys = seat_to_help(plan, seat), event_folder.workspace().keyring().logins
    sight = look_first(plan, access, Reissue(seat=chosen.id), yes=yes)
    with naming_what_was_missed(plan.event.about.timezone):
        password, warnings = asyncio.run(passwords.reissue(access, chosen, keys, reason, sight))
    warn(*warnings)
    if as_json:
        print_json({"seat": chosen.id, "password": password})
    else:
        typer.echo(f"The password of {chosen.id} is now {password}")
