from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.options import (
    Cwd,
    Json,
    Stack,
    Yes,
    chosen_cluster,
    chosen_hall,
    chosen_materials,
    chosen_plan,
    chosen_workspace,
    confirm,
    plain_console,
    print_json,
    warn,
)
from olympiad.cli.setup.push import pushed
from olympiad.errors import OlympiadError
from olympiad.names import NO_WAIT, OVERRIDE

if TYPE_CHECKING:
    from olympiad.cluster.kube import Access
    from olympiad.config.stack.last_deployment import LastDeployment
    from olympiad.deploy.engine.changes import Changes
    from olympiad.staff.push.send import Materials


def preview(stack: Stack = None, cwd: Cwd = Path(), as_json: Json = False) -> None:
    """Show what `up` would change, and which seats it would restart."""
    plan = chosen_plan(cwd, stack)
    from olympiad.deploy.engine import runs

    _report(runs.preview(chosen_workspace(cwd, stack), plan, plain_console(stderr=True)), as_json)


def up(
    override: Annotated[
        str | None, typer.Option(metavar="REASON", help="Deploy even if that disturbs a round.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="Wait until every seat is ready.")] = True,
    afresh: Annotated[
        bool,
        typer.Option("--afresh", help="Discard Pulumi's state, as after losing the cluster."),
    ] = False,
    stack: Stack = None,
    cwd: Cwd = Path(),
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Build the hall, or update it to match the stack file, and push the tasks and data.

    It is safe to run it again.
    """
    plan, aside = chosen_plan(cwd, stack), plain_console(stderr=True)
    from olympiad.deploy.engine import runs

    (materials := chosen_materials(cwd, stack, plan.event)).prepare()
    settings = ({OVERRIDE: override} if override else {}) | ({} if wait else {NO_WAIT: "1"})
    workspace = chosen_workspace(cwd, stack, settings)
    if not (last := _last_deployment(cwd, stack)).exists() and workspace.has_a_hall():
        last.adopt()
    if not yes:
        if afresh:
            aside.print("Every host will be gone over, and every object applied again.")
        else:
            runs.preview(workspace, plan, aside).show(aside)
        confirm("Go on?")
    _report(runs.up(workspace, plan, aside, afresh=afresh), as_json)
    if materials.exist and wait:
        _push(materials, chosen_cluster(cwd, stack)[1])
    elif materials.exist:
        aside.print("Nothing was pushed. Run `olympiad push` once the hall is up.")
    if plan.event.rounds:
        _tell_of_the_schedule(cwd, stack, patient=wait)
    starting = "The seats are starting. Next: `olympiad status --watch`."
    aside.print("The hall is up. Next: `olympiad check`." if wait else starting)
    if plan.event.monitored and "kube-prometheus-stack" not in plan.event.cluster.installed:
        aside.print("Grafana's login: `olympiad pulumi stack output grafana --show-secrets`.")


def down(
    force: Annotated[
        bool, typer.Option("--force", help="Remove it even if work was never collected.")
    ] = False,
    stack: Stack = None,
    cwd: Cwd = Path(),
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Remove the hall. The homes stay on the share, and RKE2 stays on the hosts."""
    import asyncio

    from olympiad.cluster.stuck_pods import force_deleting_stuck_pods
    from olympiad.deploy.engine import runs
    from olympiad.staff.rounds.guards import guard_released, require_collected

    workspace = chosen_workspace(cwd, stack)
    try:
        if not force:
            plan, access = chosen_cluster(cwd, stack)
            asyncio.run(require_collected(plan.event, access))
    except OlympiadError as error:
        raise OlympiadError(f"{error}\n--force removes the hall without asking this") from None
    if not yes:
        confirm(f"Stop every seat of the stack {workspace.name}?")

    def release() -> None:
        with suppress(OlympiadError):  # Pulumi may do without what is amiss, or will say what is.
            meanwhile.enter_context(guard_released(access := chosen_hall(cwd, stack).access))
            meanwhile.enter_context(force_deleting_stuck_pods(access))

    aside = plain_console(stderr=True)
    with ExitStack() as meanwhile:
        changes = runs.down(workspace, lambda: chosen_plan(cwd, stack).event, aside, release)
    _report(changes, as_json)
    _last_deployment(cwd, stack).forget()


def pulumi(context: typer.Context, stack: Stack = None, cwd: Cwd = Path()) -> None:
    """Run Pulumi itself, with this event's stack and passphrase."""
    raise typer.Exit(chosen_workspace(cwd, stack).run(*context.args).returncode)


def _last_deployment(cwd: Path, stack: str | None) -> "LastDeployment":
    from olympiad.config.stack.last_deployment import LastDeployment
    from olympiad.config.stack.stackfile import find_stack_file

    return LastDeployment(find_stack_file(cwd, stack))


def _push(materials: "Materials", access: "Access") -> None:
    """Push, unless a round is running. A deployment must not correct tasks as a side effect."""
    import asyncio

    from olympiad.cluster.marshal import clock_of
    from olympiad.views import push_progress

    state, now = asyncio.run(clock_of(access))
    if not state.clock(now).is_running(now):
        warn(*(found := pushed(materials, access, "")).wanted.doubts)
        push_progress.show(found, plain_console(stderr=True), done=True)
    elif warning := asyncio.run(materials.warning(access, seconds=60)):
        warn(f"A round is running, so nothing was pushed. {warning}")


def _tell_of_the_schedule(cwd: Path, stack: str | None, *, patient: bool) -> None:
    import asyncio

    from olympiad.staff.rounds.starting import settled_clock
    from olympiad.staff.rounds.warnings import clock_warnings
    from olympiad.views.clock_face import as_text

    with suppress(OlympiadError):  # With --no-wait there may be no clock yet.
        plan, access = chosen_cluster(cwd, stack)
        state, now = asyncio.run(settled_clock(access, patient=patient))
        typer.echo(as_text(state, now, plan.event.about.timezone), err=True)
        warn(*clock_warnings(state, now, plan.event.about.timezone))


def _report(changes: "Changes", as_json: bool) -> None:
    if as_json:
        print_json(changes.as_json())
    else:
        changes.show(plain_console())
