from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Seats, counting, plain_console, print_json, warn
from olympiad.staff.check.rows import WAIVABLE, waived

Skip = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROW",
        help=f"Leave out one of these rows: {', '.join(WAIVABLE)}.",
        autocompletion=lambda: WAIVABLE,
    ),
]


def check(
    event_folder: EventFolder, seats: Seats = None, skip: Skip = None, as_json: Json = False
) -> None:
    """Try every seat as its contestant will, and say whether the hall is ready.

    It exits with 0 only if every check passed.
    """
    rows = waived(skip or ())
    hall = event_folder.hall()
    warn(*hall.warnings)
    # Check the stack file's seats, so that one which is not deployed yet fails.
    plan, access = hall.wanted or hall.plan, hall.access
    chosen, keyring = plan.chosen(seats), event_folder.workspace().keyring()
    from olympiad.staff.check import run
    from olympiad.views import check

    with counting("Trying the seats", len(chosen)) as advance:
        checked = run.check(
            plan, access, keyring, chosen, rows, advance, event_folder.materials(plan.event)
        )
    if as_json:
        print_json(check.as_json(checked))
    else:
        check.show(checked, plain_console())
    raise typer.Exit(0 if run.decision(checked) == "go" else 1)
