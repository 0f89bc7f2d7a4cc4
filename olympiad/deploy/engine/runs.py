"""Previewing, deploying and removing a hall."""

import signal
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from rich.console import Console

from olympiad.config.plan.charts import charts_of
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.event import Event
from olympiad.deploy.engine.changes import Changes
from olympiad.deploy.engine.progress import Watcher
from olympiad.deploy.engine.run_marker import RunMarker, Unsaved
from olympiad.deploy.engine.workspace import PulumiFailed, Workspace
from olympiad.errors import OlympiadError
from olympiad.names import MARKED
from olympiad.prose import counted

_MOST_ERRORS = 5
_ONLY_SAYS_SO = (
    "update failed",
    "preview failed",
    "an unhandled error occurred: program exited with non-zero exit code: 1",
)
_SAVE_ONCE = {"PULUMI_EXPERIMENTAL": "true", "PULUMI_SKIP_CHECKPOINTS": "true"}
"""The variables that make Pulumi save its state once, and not at every step. If it is killed,
orphans.py makes up for what was not saved.
"""
_FEWER_COLLECTIONS = {"GOGC": "400", "GOMEMLIMIT": "900MiB"}
QUICK = _SAVE_ONCE | _FEWER_COLLECTIONS


def preview(workspace: Workspace, plan: Plan, console: Console) -> Changes:
    _install_plugins(workspace, plan)
    if RunMarker(workspace).read():
        console.print("The last run did not save its state, so some of this may be done already.")
    with _watched(watcher := Watcher(console, quiet=True)):
        _follow(workspace, watcher, "preview", _parallel(plan))
    return watcher.changes


def up(workspace: Workspace, plan: Plan, console: Console, *, afresh: bool = False) -> Changes:
    """Deploy the hall.

    `afresh` is for a state that no longer describes the cluster, or the hosts.
    """
    _install_plugins(workspace, plan)
    marker, charts = RunMarker(workspace), list(charts_of(plan.event))

    def deploy(watcher: Watcher, unsaved: Unsaved | None) -> bool:
        command = ("up", "--yes", "--skip-preview", _parallel(plan))
        if not unsaved:
            _follow(workspace, watcher, *command)
            return True
        from olympiad.deploy.engine import orphans

        if not orphans.mark(plan.event, unsaved, charts):
            # No cluster answers yet, so deploy once to bring it up.
            _follow(workspace, watcher, *command)
            if not orphans.mark(plan.event, unsaved, charts):
                return False
        _follow(workspace, watcher, *command, "--refresh")
        _tell_of_orphans(console, orphans.sweep(plan.event, plan.workers))
        return True

    with marker.alone():
        if afresh:
            workspace.create()
            marker.clear_dead_locks(charts)
            marker.open(charts, since=0)
            workspace.ask("stack", "import", stdin='{"version": 3, "deployment": {}}')
        return _accounted(marker, charts, console, deploy)


def down(
    workspace: Workspace,
    event: Callable[[], Event],
    console: Console,
    release: Callable[[], None] = lambda: None,
) -> Changes:
    """Remove the hall.

    Unless a run was killed, it works from the state alone, whatever the stack file says.
    `release` lifts what would hold Pulumi up, such as the destroy guard.
    """
    marker = RunMarker(workspace)

    def remove(watcher: Watcher, unsaved: Unsaved | None) -> bool:
        release()
        _follow(workspace, watcher, "destroy", "--yes", "--skip-preview", "--parallel=64")
        if not unsaved:
            return True
        from olympiad.deploy.engine import orphans

        if marked := orphans.mark(event(), unsaved, charts=()):
            _tell_of_orphans(console, orphans.sweep(event(), hosts=()))
        return marked

    with marker.alone():
        return _accounted(marker, (), console, remove)


def _accounted(
    marker: RunMarker,
    charts: Collection[str],
    console: Console,
    run: Callable[[Watcher, Unsaved | None], bool],
) -> Changes:
    """Do a run under its marker.

    `run` returns whether the state now shows all that is in the cluster.
    """
    if unsaved := marker.read():
        marker.clear_dead_locks(charts)
        console.print("The state may not show all that was done. Going over every object.")
    marker.open(charts)
    with _watched(watcher := Watcher(console)):
        try:
            whole = run(watcher, unsaved)
        except PulumiFailed as error:
            if not (unsaved or error.killed or watcher.is_at_work or "snapshot" in error.said):
                marker.close()
            if "currently locked" not in error.said or not marker.clear_dead_locks(charts):
                raise
        else:
            if whole:
                marker.close()
            else:
                console.print("No cluster answers, so what that run left in it is left for now.")
            return watcher.changes
    # The run that was killed was one of plain Pulumi.
    return _accounted(marker, charts, console, run)


def _follow(workspace: Workspace, watcher: Watcher, *command: str) -> None:
    try:
        workspace.follow(*command, hear=watcher, settings=QUICK | {MARKED: "1"})
    except PulumiFailed as error:
        if "no stack named" not in error.said:
            raise
        workspace.create()
        _follow(workspace, watcher, *command)


def _tell_of_orphans(console: Console, count: int) -> None:
    if count:
        console.print(f"Removed {counted(count, 'object')} that the state did not know.")


def _parallel(plan: Plan) -> str:
    # A host's script occupies one of Pulumi's slots for minutes, so each host adds a slot.
    return f"--parallel={len(plan.event.logins) + 32}"


def _install_plugins(workspace: Workspace, plan: Plan) -> None:
    if not (folder := plan.event.sources.bundle):
        return
    from olympiad.deploy.downloads.bundle import Bundle, plugin_entries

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
