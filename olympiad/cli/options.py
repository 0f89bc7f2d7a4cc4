"""What commands share: their options, and the ways to what those name."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.errors import BadInput, OlympiadError

if TYPE_CHECKING:
    from rich.console import Console

    from olympiad.config.plan import Plan
    from olympiad.engine.workspace import Workspace
    from olympiad.kube import Access


def _stacks_here(incomplete: str) -> list[str]:
    return [file.name[7:-5] for file in Path().glob(f"Pulumi.{incomplete}*.yaml")]


Stack = Annotated[
    str | None,
    typer.Option(
        "--stack",
        "-s",
        help="Read Pulumi.<stack>.yaml. Needless if there is only one.",
        autocompletion=_stacks_here,
    ),
]
Cwd = Annotated[Path, typer.Option("--cwd", "-C", help="The folder that holds the stack file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Reason = Annotated[str, typer.Option(help="Why, for the journal.", show_default=False)]
Length = Annotated[str, typer.Argument(metavar="TIME", help="Like 10m or 1h30m.")]
Seats = Annotated[
    list[str] | None, typer.Argument(metavar="SEAT", help="Like 7 or seat-07. All by default.")
]


def chosen_plan(cwd: Path, stack: str | None) -> "Plan":
    from olympiad.config.stackfile import find_stack_file, read_plan

    return read_plan(find_stack_file(cwd, stack))


def chosen_workspace(
    cwd: Path, stack: str | None, environment: dict[str, str] | None = None
) -> "Workspace":
    from olympiad.config.stackfile import find_stack_file
    from olympiad.engine.workspace import Workspace

    return Workspace(find_stack_file(cwd, stack), environment)


def chosen_cluster(cwd: Path, stack: str | None) -> "tuple[Plan, Access]":
    import asyncio

    from olympiad.kube import Access
    from olympiad.way_in import way_in

    plan = chosen_plan(cwd, stack)
    if file := plan.event.cluster.kubeconfig:
        return plan, Access.from_file(file, plan.event.cluster.context)
    if text := chosen_workspace(cwd, stack).kubeconfig():
        return plan, Access.from_text(text)
    if not (access := asyncio.run(way_in(plan.event))):  # A run that was killed saves no state.
        raise OlympiadError("there is no cluster yet; run `olympiad up`")
    return plan, access


def plain_console(*, stderr: bool = False) -> "Console":
    """One on which the user's text stays text."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=stderr)


def seconds_in(text: str, *, zero: bool = False) -> float:
    from olympiad.config.quantities import parse_duration

    try:
        seconds = parse_duration(text).total_seconds()
    except ValueError as error:
        raise BadInput(str(error)) from None
    if not (seconds or zero) or seconds > 30 * 86400:
        raise BadInput(f"'{text}' must be between a second and 30 days")
    return seconds


@contextmanager
def counting(what: str, total: int) -> Iterator[Callable[[], None]]:
    """A progress bar, and what moves it on."""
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
