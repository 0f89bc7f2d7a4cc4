from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Seats,
    Stack,
    chosen_hall,
    chosen_materials,
    chosen_workspace,
    counting,
    plain_console,
    print_json,
    warn,
)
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
    seats: Seats = None,
    skip: Skip = None,
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Try every seat as its contestant will, and say whether the hall is ready.

    It exits with 0 only if every check passed.
    """
    rows = waived(skip or ())
    hall = chosen_hall(cwd, stack)
    warn(*hall.warnings)
    plan, access = hall.wanted or hall.plan, hall.access  # A seat that is not deployed is a no-go.
    chosen, keyring = plan.chosen(seats), chosen_workspace(cwd, stack).keyring()
    from olympiad.staff.check import run
    from olympiad.views import check

    with counting("Trying the seats", len(chosen)) as advance:
        checked = run.check(
            plan, access, keyring, chosen, rows, advance, chosen_materials(cwd, stack, plan.event)
        )
    if as_json:
        print_json(check.as_json(checked))
    else:
        check.show(checked, plain_console())
    raise typer.Exit(0 if run.decision(checked) == "go" else 1)
