"""The `olympiad` command. Each command imports what it needs when it runs, so help is quick."""

import sys

import typer

from olympiad.cli import bundle, demo, doctor, plan, render
from olympiad.errors import OlympiadError

app = typer.Typer(
    help="A hall of equal, isolated JupyterLab workstations for an onsite AI olympiad.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,  # They would print local variables, secrets among them.
)
app.command()(demo.demo)
app.command()(plan.plan)
app.command()(render.render)
app.command()(doctor.doctor)
app.command()(bundle.bundle)


def main() -> None:
    try:
        app(prog_name="olympiad")
    except OlympiadError as error:
        typer.echo(f"olympiad: {error}", err=True)
        sys.exit(error.exit_status)
