from pathlib import Path

import typer

from olympiad.cli.options import Cwd, Json, Reason, Stack, Yes, chosen_cluster, confirm, print_json


def restore(
    reason: Reason = "",
    stack: Stack = None,
    cwd: Cwd = Path(),
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Fill a new share from the second copy: homes, history, frozen work, tasks and the clock.

    First name the new share in the stack file, and run `olympiad up --no-wait --override REASON`.
    It exits with 1 if a file is not back.
    """
    import asyncio
    from functools import partial

    from olympiad.backup.restore import prepare, restore
    from olympiad.contest.repair import until_ready
    from olympiad.prose import local
    from olympiad.views import backup

    (plan, access), tell = chosen_cluster(cwd, stack), partial(typer.echo, err=True)
    timezone = plan.event.about.timezone
    tell(f"The copy is of {local(asyncio.run(prepare(plan)), timezone)}.")
    if not yes:
        confirm("Restore it, and restart every seat?")
    done = asyncio.run(restore(access, plan.event, reason, tell))
    if as_json:
        print_json(done)
    else:
        typer.echo("\n".join(backup.lines(done, timezone)))
    tell("Waiting for the seats")
    asyncio.run(until_ready(access, [seat for seat in plan.seats if seat.spec.guaranteed]))
    tell("They are back. Put back datasets/ and models/, which are not copied.")
    tell("`olympiad round status` shows the clock, and proposes extra time.")
    raise typer.Exit(1 if any(each["missing"] for each in done["seats"].values()) else 0)
