"""The options that commands share, and functions that load the event that those options name."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.errors import BadInput

if TYPE_CHECKING:
    from rich.console import Console


def _stacks_here(incomplete: str) -> list[str]:
    return [file.name[7:-5] for file in Path().glob(f"Pulumi.{incomplete}*.yaml")]


Stack = Annotated[
    str | None,
    typer.Option(
        "--stack",
        "-s",
        help="Read Pulumi.<stack>.yaml. Not needed if there is only one stack file.",
        autocompletion=_stacks_here,
    ),
]
Cwd = Annotated[Path, typer.Option("--cwd", "-C", help="The folder that holds the stack file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask for confirmation.")]
Reason = Annotated[str, typer.Option(help="The reason, for the journal.", show_default=False)]
Grounds = Annotated[str, typer.Option("--reason", help="The reason, for the journal.")]
"""A reason that must be given."""
Wait = Annotated[
    bool, typer.Option(help="Wait until the seats that this opens are up before giving the order.")
]
Length = Annotated[str, typer.Argument(metavar="TIME", help="A length of time, like 10m or 1h30m.")]
Seat = Annotated[str, typer.Argument(metavar="SEAT", help="A seat, like 7 or seat-07.")]
Seats = Annotated[
    list[str] | None,
    typer.Argument(metavar="SEAT", help="Seats, like 7 or seat-07. By default, all."),
]


def warn(*warnings: str) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)


def plain_console(*, stderr: bool = False) -> "Console":
    """A console that never takes the user's text for markup."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=stderr)


@contextmanager
def counting(what: str, total: int) -> Iterator[Callable[[], None]]:
    """Show a progress bar, and yield a function that advances it by one."""
    from rich.progress import Progress

    aside = plain_console(stderr=True)
    with Progress(console=aside, transient=True, disable=not aside.is_terminal) as progress:
        yield partial(progress.advance, progress.add_task(what, total=total))


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def confirm(question: str) -> None:
    if not sys.stdin.isatty():
        raise BadInput("there is no terminal to ask on; add --yes")
    typer.confirm(question, abort=True, err=True)
