"""Previewing, deploying and removing a hall."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pulumi import automation
from rich.console import Console

from olympiad.bundle.contents import Bundle, plugin_entries
from olympiad.config.plan import Plan
from olympiad.engine.changes import Changes
from olympiad.engine.progress import Watcher
from olympiad.engine.workspace import Workspace
from olympiad.errors import OlympiadError

_MOST_ERRORS = 5
_ONLY_SAYS_SO = ("update failed", "preview failed")


def preview(workspace: Workspace, plan: Plan, console: Console) -> Changes:
    _install_plugins(workspace, plan)
    with _watched(workspace, Watcher(console, quiet=True), create=True) as (stack, watcher):
        stack.preview(**_options(watcher, plan))
    return watcher.changes


def up(workspace: Workspace, plan: Plan, console: Console) -> Changes:
    _install_plugins(workspace, plan)
    with _watched(workspace, Watcher(console), create=True) as (stack, watcher):
        stack.up(**_options(watcher, plan))
    return watcher.changes


def down(workspace: Workspace, console: Console) -> Changes:
    """It works from the state alone, whatever the stack file says by now."""
    with _watched(workspace, Watcher(console), create=False) as (stack, watcher):
        stack.destroy(**_options(watcher))
    return watcher.changes


def _options(watcher: Watcher, plan: Plan | None = None) -> dict[str, Any]:
    hosts = len(plan.event.logins) if plan else 0  # Each holds a place for minutes.
    return {"on_event": watcher, "color": "never", "parallel": hosts + 32}


def _install_plugins(workspace: Workspace, plan: Plan) -> None:
    if not (folder := plan.event.sources.bundle):
        return
    for plugin, entry in plugin_entries().items():
        install = ("plugin", "install", "resource", *plugin.split())
        done = workspace.run(*install, "--file", str(Bundle(folder).verified(entry).path), stdin="")
        if done.returncode:
            raise OlympiadError(f"Pulumi refused {entry}: {done.stderr.strip()}")


@contextmanager
def _watched(
    workspace: Workspace, watcher: Watcher, *, create: bool
) -> Iterator[tuple[automation.Stack, Watcher]]:
    # Ctrl-C reaches Pulumi too. Leaving before it has saved its state would leave it locked.
    notice = "Stopping when the steps at work end. Press Ctrl-C again to stop at once."
    usual = signal.signal(signal.SIGINT, lambda *_: watcher.display.console.print(notice))
    try:
        with watcher.display, workspace.stack(create=create) as stack:
            yield stack, watcher
    except OlympiadError:
        if not (errors := [each for each in watcher.errors if each not in _ONLY_SAYS_SO]):
            raise
        rest = [f"and {len(errors) - _MOST_ERRORS} more"] * (len(errors) > _MOST_ERRORS)
        raise OlympiadError("\n\n".join([*errors[:_MOST_ERRORS], *rest])) from None
    finally:
        signal.signal(signal.SIGINT, usual)
