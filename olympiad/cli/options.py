"""What commands share: their options, and the ways to what those name."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.errors import BadInput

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
Seats = Annotated[
    list[str] | None, typer.Argument(metavar="SEAT", help="Like 7 or seat-07. All by default.")
]


def chosen_plan(cwd: Path, stack: str | None) -> "Plan":
    from olympiad.config.stackfile import find_stack_file, read_plan

    return read_plan(find_stack_file(cwd, stack))


def chosen_workspace(cwd: Path, stack: str | None) -> "Workspace":
    from olympiad.config.stackfile import find_stack_file
    from olympiad.engine.workspace import Workspace

    return Workspace(find_stack_file(cwd, stack))


def chosen_cluster(cwd: Path, stack: str | None) -> "tuple[Plan, Access]":
    from olympiad.kube import Access

    plan = chosen_plan(cwd, stack)
    if file := plan.event.cluster.kubeconfig:
        return plan, Access.from_file(file, plan.event.cluster.context)
    return plan, Access.from_text(chosen_workspace(cwd, stack).kubeconfig())


def plain_console(*, stderr: bool = False) -> "Console":
    """One on which the user's text stays text."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=stderr)


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2))


def confirm(question: str) -> None:

    if not sys.stdin.isatty():
        raise BadInput("there is no terminal to ask on; add --yes")
    typer.confirm(question, abort=True, err=True)
