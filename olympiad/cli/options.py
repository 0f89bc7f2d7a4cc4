"""The options that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console

    from olympiad.config.plan import Plan

Stack = Annotated[
    str | None,
    typer.Option("--stack", "-s", help="Read Pulumi.<stack>.yaml. Needless if there is only one."),
]
Cwd = Annotated[Path, typer.Option("--cwd", "-C", help="The folder that holds the stack file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def chosen_plan(cwd: Path, stack: str | None) -> "Plan":
    from olympiad.config.plan import make_plan
    from olympiad.config.stackfile import find_stack_file, read_event

    return make_plan(read_event(find_stack_file(cwd, stack)))


def plain_console() -> "Console":
    """One on which the user's text stays text."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
