import shlex
from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import plain_console
from olympiad.errors import BadInput, OlympiadError


def bundle(
    event_folder: EventFolder,
    check: Annotated[
        bool, typer.Option("--check", help="Only verify the bundle. Needs no network.")
    ] = False,
) -> None:
    """Download all software into the folder sources.bundle, for a venue with no internet."""
    from olympiad.deploy.bundle.gather import faults, gather
    from olympiad.deploy.downloads.bundle import Bundle, plugin_entries
    from olympiad.staff.push.software.bundling import gather_software, software_faults
    from olympiad.staff.push.software.event_software import require_room_for_the_model
    from olympiad.views.slips import slip_fonts

    plan, console = event_folder.plan(), plain_console()
    event, materials = plan.event, event_folder.materials(plan.event)
    if not (folder := event.sources.bundle):
        raise BadInput(
            "name a folder for it in the stack file: `olympiad:sources: {bundle: bundle}`"
        )
    if not check:
        secret = ""
        if event.sources.registry_user:
            why = (
                "sources.registryUser needs it: olympiad pulumi config set --secret registrySecret"
            )
            secret = event_folder.workspace().secret("olympiad:registrySecret", why)
        if plan.servers:  # A model that cannot fit is refused before it is downloaded.
            require_room_for_the_model(materials.lock(None), plan)
        gather(event, Bundle(folder), console, secret)
        gather_software(materials, Bundle(folder), console)
        # This fetches any fonts that the names need into this computer's cache.
        slip_fonts(plan, plan.seats)
    elif found := faults(event, Bundle(folder)) + software_faults(materials, Bundle(folder)):
        raise OlympiadError("the bundle cannot be used:" + "".join(f"\n  {each}" for each in found))
    console.print(f"{folder} is complete. `olympiad up` installs its plugins; plain Pulumi needs:")
    for plugin, entry in plugin_entries().items():
        file = shlex.quote(str(folder / entry))
        console.print(f"  pulumi plugin install resource {plugin} --file {file}")
