from pathlib import Path
from typing import Annotated

import typer

from olympiad.check.rows import REMEDIES
from olympiad.cli.options import (
    Cwd,
    Json,
    Seats,
    Stack,
    chosen_cluster,
    chosen_workspace,
    counting,
    plain_console,
    print_json,
)
from olympiad.errors import BadInput

_WAIVABLE = list(REMEDIES)[4:]  # The first four are the way in.
Skip = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROW",
        help=f"Waive one of: {', '.join(_WAIVABLE)}.",
        autocompletion=lambda: _WAIVABLE,
    ),
]


def check(
    seats: Seats = None,
    skip: Skip = None,
    stack: Stack = None,
    cwd: Cwd = Path(),
    as_json: Json = False,
) -> None:
    """Go or no-go: try every seat as its contestant will. Exits with 0 only for a go."""
    rows = {row for given in skip or () for row in given.split(",")}
    if unknown := rows - set(_WAIVABLE):
        raise BadInput(f"--skip: '{unknown.pop()}' is none of {', '.join(_WAIVABLE)}")
    plan, access = chosen_cluster(cwd, stack)
    chosen, keyring = plan.chosen(seats), chosen_workspace(cwd, stack).keyring()
    from olympiad.check import report, run

    with counting("Trying the seats", len(chosen)) as advance:
        checked = run.check(plan, access, keyring, chosen, rows, advance)
    if as_json:
        print_json(report.as_json(checked))
    else:
        report.show(checked, plain_console())
    raise typer.Exit(0 if report.decision(checked) == "go" else 1)
