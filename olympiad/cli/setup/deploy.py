from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, Yes, confirm, plain_console, print_json, warn
from olympiad.cli.setup.push import pushed
from olympiad.errors import OlympiadError
from olympiad.names import NO_WAIT, OVERRIDE

if TYPE_CHECKING:
    from olympiad.cluster.kube import Access
    from olympiad.config.stack.last_deployment import LastDeployment
    from olympiad.deploy.engine.changes import Changes
    from olympiad.staff.push.send import Materials


def preview(event_folder: EventFolder, as_json: Json = False) -> None:
    """Show what `up` would change, and which seats it would restart."""
    plan = event_folder.plan()
    from olympiad.deploy.engine import runs

    _report(runs.preview(event_folder.workspace(), plan, plain_console(stderr=True)), as_json)


def up(
    event_folder: EventFolder,
    override: Annotated[
        str | None, typer.Option(metavar="REASON", help="Deploy even if that disturbs a round.")
    ] = None,
    wait: Annotated[bool, typer.Option(help="Wait until every seat is ready.")] = True,
    afresh: Annotated[
        bool, typer.Option("--afresh", help="Discard Pulumi's state, as after losing the cluster.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Build the hall, or update it to match the stack file, and push the tasks and data.

    It is safe to run it again.
    """
    plan, aside = event_folder.plan(), plain_console(stderr=True)
    from olympiad.deploy.engine import runs

    (materials := event_folder.materials(plan.event)).prepare(plan)
    settings = ({OVERRIDE: override} if override else {}) | ({} if wait else {NO_WAIT: "1"})
    workspace = event_folder.workspace(settings)
    if not (last := _last_deployment(event_folder)).exists() and workspace.has_a_hall():
        last.adopt()
    if not yes:
        if afresh:
            aside.print("Every host will be gone over, and every object applied again.")
        else:
            runs.preview(workspace, plan, aside).show(aside)
        confirm("Go on?")
    _report(runs.up(workspace, plan, aside, afresh=afresh), as_json)
    if materials.exist and wait:
        _push(materials, event_folder.cluster()[1])
    elif materials.exist:
        aside.print("Nothing was pushed. Run `olympiad push` once the hall is up.")
    if plan.event.rounds:
        _tell_of_the_schedule(event_folder, patient=wait)
    starting = "The seats are starting. Next: `olympiad status --watch`."
    aside.print("The hall is up. Next: `olympiad check`." if wait else starting)
    if plan.event.monitored and "kube-prometheus-stack" not in plan.event.cluster.installed:
        aside.print("Grafana's login: `olympiad pulumi stack output grafana --show-secrets`.")


def down(
    event_folder: EventFolder,
    force: Annotated[
        bool, typer.Option("--force", help="Remove it even if work was never collected.")
    ] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Remove the hall. The homes stay on the share, and RKE2 stays on the hosts."""
    import asyncio

    from olympiad.cluster.stuck_pods import force_deleting_stuck_pods
    from olympiad.deploy.engine import runs
    from olympiad.staff.rounds.guards import guard_released, require_collected

    workspace = event_folder.workspace()
    try:
        if not force:
            plan, access = event_folder.cluster()
            asyncio.run(require_collected(plan.event, access))
    except OlympiadError as error:
        raise OlympiadError(f"{error}\n--force removes the hall without asking this") from None
    if not yes:
        confirm(f"Stop every seat of the stack {workspace.name}?")

    def release() -> None:
        # If this fails, Pulumi may succeed anyway, or else it will report the cause.
        with suppress(OlympiadError):
            meanwhile.enter_context(guard_released(access := event_folder.hall().access))
            meanwhile.enter_context(force_deleting_stuck_pods(access))

    aside = plain_console(stderr=True)
    with ExitStack() as meanwhile:
        changes = runs.down(workspace, lambda: event_folder.plan().event, aside, release)
    _report(changes, as_json)
    _last_deployment(event_folder).forget()


def pulumi(event_folder: EventFolder, context: typer.Context) -> None:
    """Run Pulumi itself, with this event's stack and passphrase."""
    raise typer.Exit(event_folder.workspace().run(*context.args).returncode)


def _last_deployment(event_folder: EventFolder) -> "LastDeployment":
    from olympiad.config.stack.last_deployment import LastDeployment

    return LastDeployment(event_folder.stack_file)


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


def _tell_of_the_schedule(event_folder: EventFolder, *, patient: bool) -> None:
    import asyncio

    from olympiad.staff.rounds.starting import settled_clock
    from olympiad.staff.rounds.warnings import clock_warnings
    from olympiad.views.clock_face import as_text

    with suppress(OlympiadError):  # With --no-wait there may be no clock yet.
        plan, access = event_folder.cluster()
        state, now = asyncio.run(settled_clock(access, patient=patient))
        typer.echo(as_text(state, now, plan.event.about.timezone), err=True)
        warn(*clock_warnings(state, now, plan.event.about.timezone))


def _report(changes: "Changes", as_json: bool) -> None:
    if as_json:
        print_json(changes.as_json())
    else:
        changes.show(plain_console())
