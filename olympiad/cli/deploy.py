from pathlib import Path
from typing import TYPE_CHECKING

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Stack,
    Yes,
    chosen_plan,
    chosen_workspace,
    confirm,
    plain_console,
    print_json,
)

if TYPE_CHECKING:
    from olympiad.engine.changes import Changes


def preview(stack: Stack = None, cwd: Cwd = Path(), as_json: Json = False) -> None:
    """Show what `up` would change, and which seats it would restart."""
    plan = chosen_plan(cwd, stack)
    from olympiad.engine import runs

    _report(runs.preview(chosen_workspace(cwd, stack), plan, plain_console(stderr=True)), as_json)


def up(stack: Stack = None, cwd: Cwd = Path(), yes: Yes = False, as_json: Json = False) -> None:
    """Build the hall, or bring it in line with the stack file. Safe to run again."""
    plan, aside = chosen_plan(cwd, stack), plain_console(stderr=True)
    from olympiad.engine import runs

    workspace = chosen_workspace(cwd, stack)
    if not yes:
        runs.preview(workspace, plan, aside).show(aside)
        confirm("Go on?")
    _report(runs.up(workspace, plan, aside), as_json)
    aside.print("The hall is up. Next: `olympiad check`.")
    if plan.event.monitored and "kube-prometheus-stack" not in plan.event.cluster.installed:
        aside.print("Grafana's login: `olympiad pulumi stack output grafana --show-secrets`.")


def down(stack: Stack = None, cwd: Cwd = Path(), yes: Yes = False, as_json: Json = False) -> None:
    """Remove the hall. The homes stay on the share, and RKE2 on the hosts."""
    from olympiad.engine import runs

    workspace = chosen_workspace(cwd, stack)
    if not yes:
        confirm(f"Stop every seat of the stack {workspace.name}?")
    _report(runs.down(workspace, plain_console(stderr=True)), as_json)


def pulumi(context: typer.Context, stack: Stack = None, cwd: Cwd = Path()) -> None:
    """Run Pulumi itself, with this event's stack and passphrase."""
    raise typer.Exit(chosen_workspace(cwd, stack).run(*context.args).returncode)


def _report(changes: "Changes", as_json: bool) -> None:
    if as_json:
        print_json(changes.as_json())
    else:
        changes.show(plain_console())
