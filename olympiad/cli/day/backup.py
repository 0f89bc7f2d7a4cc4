import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Reason, Yes, confirm, print_json


def restore(
    event_folder: EventFolder, reason: Reason = "", yes: Yes = False, as_json: Json = False
) -> None:
    """Fill a new share from the second copy: homes, history, frozen work, tasks and the clock.

    First name the new share in the stack file, and run `olympiad up --no-wait --override REASON`.
    If anything could not be restored, it names that and exits with 1.
    """
    import asyncio
    from dataclasses import asdict
    from functools import partial

    from olympiad.prose import local
    from olympiad.staff.backup.restore import prepare, restore
    from olympiad.staff.repair import until_ready
    from olympiad.views import backup

    (plan, access), tell = event_folder.cluster(), partial(typer.echo, err=True)
    timezone = plan.event.about.timezone
    copy = asyncio.run(prepare(plan))
    tell(f"The copy on {copy.backup.host} is of {local(copy.made, timezone)}.")
    if not yes:
        confirm("Restore it, and restart every seat?")
    done, left_out = asyncio.run(restore(access, plan.event, copy.backup, reason, tell))
    if as_json:
        print_json(asdict(done) | {"left_out": left_out})
    else:
        typer.echo("\n".join(backup.lines(done, left_out, timezone)))
    tell("Waiting for the seats")
    asyncio.run(until_ready(access, [seat for seat in plan.seats if seat.spec.guaranteed]))
    tell("They are back. Run `olympiad push`: datasets, models and packages are not copied.")
    tell("`olympiad round status` shows the clock, and proposes extra time.")
    is_whole = not left_out and not any(each.missing for each in done.seats.values())
    raise typer.Exit(0 if is_whole else 1)
