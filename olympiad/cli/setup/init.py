import re
from pathlib import Path
from typing import Annotated

import typer

from olympiad.cli.options import Cwd, print_json
from olympiad.errors import BadInput


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to make.")],
    stack: Annotated[str, typer.Option("--stack", "-s", help="The stack's name.")] = "event",
    cwd: Cwd = Path(),
) -> None:
    """Make an event folder, with a stack file to edit, a new secret and Pulumi's state."""
    if not re.fullmatch(r"[\w.-]{1,100}", stack, re.ASCII):
        raise BadInput("--stack: a name has ASCII letters, digits, dots, hyphens and underscores")
    from olympiad.deploy.engine.folder import make_event_folder

    stack_file = make_event_folder(cwd / folder, stack)
    typer.echo(
        f"Describe the event in {stack_file}. Then, in that folder:\n\n"
        "  olympiad plan                 check it, and see the hall\n"
        "  olympiad doctor --trust-new   check the hosts\n"
        "  olympiad up                   build the hall\n"
        "  olympiad push                 send it tasks, data, packages and models\n"
        "  olympiad check                try every seat\n\n"
        "Keep a private copy of the folder: it holds the passwords and the way into the cluster."
    )


def settings(
    schema: Annotated[bool, typer.Option("--json", help="Print a JSON Schema instead.")] = False,
) -> None:
    """List every key of the stack file."""
    from olympiad.config.stack import reference

    if schema:
        print_json(reference.json_schema())
    else:
        typer.echo(reference.markdown(), nl=False)
