"""Previewing, deploying and removing a hall."""

import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rich.console import Console

from olympiad.config.plan import Plan
from olympiad.engine.changes import Changes
from olympiad.engine.progress import Watcher
from olympiad.engine.workspace import PulumiFailed, Workspace
from olympiad.errors import OlympiadError

_MOST_ERRORS = 5
_ONLY_SAYS_SO = ("update failed", "preview failed")
_SAVE_ONCE = {"PULUMI_EXPERIMENTAL": "true", "PULUMI_SKIP_CHECKPOINTS": "true"}
"""Otherwise every step rewrites the whole state. aftermath.py makes up for what a kill loses."""
_FEWER_COLLECTIONS = {"GOGC": "400", "GOMEMLIMIT": "500MiB"}


def preview(workspace: Workspace, plan: Plan, console: Console) -> Changes:
    _install_plugins(workspace, plan)
    return _run(workspace, Watcher(console, quiet=True), "preview", _parallel(plan))


def up(workspace: Workspace, plan: Plan, console: Console) -> Changes:
    _install_plugins(workspace, plan)
    return _run(workspace, Watcher(console), "up", "--yes", "--skip-preview", _parallel(plan))


def down(workspace: Workspace, console: Console) -> Changes:
    """It works from the state alone, whatever the stack file says by now."""
    return _run(workspace, Watcher(console), "destroy", "--yes", "--skip-preview", "--parallel=64")


def _parallel(plan: Plan) -> str:
    return f"--parallel={len(plan.event.logins) + 32}"  # A host holds its place for minutes.


def _run(workspace: Workspace, watcher: Watcher, *command: str) -> Changes:
    with _watched(watcher):
        workspace.follow(*command, hear=watcher, settings=_SAVE_ONCE | _FEWER_COLLECTIONS)
    return watcher.changes


def _install_plugins(workspace: Workspace, plan: Plan) -> None:
    if not (folder := plan.event.sources.bundle):
        return
    from olympiad.bundle.contents import Bundle, plugin_entries

    for plugin, entry in plugin_entries().items():
        install = ("plugin", "install", "resource", *plugin.split())
        done = workspace.run(*install, "--file", str(Bundle(folder).verified(entry).path), stdin="")
        if done.returncode:
            raise OlympiadError(f"Pulumi refused {entry}: {done.stderr.strip()}")


@contextmanager
def _watched(watcher: Watcher) -> Iterator[None]:
    # Ctrl-C reaches Pulumi too. Leaving before it has saved its state would leave it locked.
    notice = "Stopping when the steps at work end. Press Ctrl-C again to stop at once."
    usual = signal.signal(signal.SIGINT, lambda *_: watcher.display.console.print(notice))
    try:
        with watcher.display:
            yield
    except OlympiadError:
        if not (errors := [each for each in watcher.errors if each not in _ONLY_SAYS_SO]):
            raise
        rest = [f"and {len(errors) - _MOST_ERRORS} more"] * (len(errors) > _MOST_ERRORS)
        raise OlympiadError("\n\n".join([*errors[:_MOST_ERRORS], *rest])) from None
    finally:
        signal.signal(signal.SIGINT, usual)
