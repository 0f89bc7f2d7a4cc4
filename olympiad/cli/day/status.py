import json
import time
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, plain_console

if TYPE_CHECKING:
    from olympiad.cluster.deployed_hall import Hall

Watch = Annotated[bool, typer.Option("--watch", "-w", help="Keep updating, until Ctrl-C.")]
PAUSE_SECONDS = 3
_COMPARE_SECONDS, _COMPARE_EVERY_SECONDS = 5, 60


def status(event_folder: EventFolder, watch: Watch = False, as_json: Json = False) -> None:
    """Show each seat's worker, state, restarts, memory and disk, and who is at it."""
    import asyncio

    from olympiad.cluster.kube import ClusterAway

    hall, behind, compare_at = None, None, 0.0
    with suppress(KeyboardInterrupt):
        while True:
            try:
                hall = hall or event_folder.hall()
                if time.monotonic() >= compare_at:
                    materials = event_folder.materials(hall.plan.event)
                    behind = asyncio.run(materials.warning(hall.access, _COMPARE_SECONDS))
                    compare_at = time.monotonic() + _COMPARE_EVERY_SECONDS
                if not _show(hall, behind, watch, as_json):
                    hall = None
            except ClusterAway as error:
                if not watch:
                    raise
                hall = None  # Another server may answer.
                typer.echo(f"{time.strftime('%X')} {error}", err=True)
            if not watch:
                return
            time.sleep(PAUSE_SECONDS)


def _show(hall: "Hall", behind: str | None, watch: bool, as_json: bool) -> bool:
    """Print the status once, and return whether `hall` is still the one that is deployed."""
    import asyncio

    from olympiad.cluster.marshal import read_clock, release_warnings
    from olympiad.staff.backup.status import copy_status
    from olympiad.staff.rounds.attendance import attendance, remarks, seat_clocks
    from olympiad.staff.rounds.extra_slices import extra_status
    from olympiad.staff.rounds.status import hall_status
    from olympiad.staff.rounds.warnings import clock_warnings
    from olympiad.views import clock_face, status

    seats = asyncio.run(hall_status(hall.access, hall.plan))
    (state, now), warnings = asyncio.run(read_clock(hall.access)), list(hall.warnings)
    warnings += clock_warnings(state, now, hall.plan.event.about.timezone) if state else ()
    warnings += asyncio.run(release_warnings(hall.access))
    warnings += [behind] if behind else ()
    copy = asyncio.run(copy_status(hall.access, hall.plan))
    extra = asyncio.run(extra_status(hall.access, hall.plan, state))
    present = asyncio.run(attendance(hall.access)) if state else None
    timezone = hall.plan.event.about.timezone
    people = None
    if state:
        clocks, round = seat_clocks(state, now), clock_face.headline(state, now, timezone)
        people = status.People(present, remarks(state, present), timezone, clocks, round)
    if as_json:  # One line for each look.
        told = status.as_json(seats, people) | {
            "warnings": warnings,
            "backup": copy and asdict(copy),
            "extra": extra and asdict(extra),
        }
        typer.echo(json.dumps(told, indent=None if watch else 2))
    else:
        status.show(
            seats,
            plain_console(),
            afresh=watch,
            warnings=warnings,
            copy=copy,
            people=people,
            extra=extra,
        )
    return hall.spec == (state and state.spec)
