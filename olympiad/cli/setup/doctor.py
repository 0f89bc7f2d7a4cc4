from contextlib import suppress
from typing import Annotated

import typer

from olympiad.cli.event_folder import EventFolder
from olympiad.cli.options import Json, plain_console, print_json
from olympiad.errors import BadInput

TrustNew = Annotated[
    bool, typer.Option("--trust-new", help="Trust the SSH key of each host not yet in known_hosts.")
]


def doctor(event_folder: EventFolder, as_json: Json = False, trust_new: TrustNew = False) -> None:
    """Check every host against the stack file, over SSH. Changes nothing on them."""
    from olympiad.config.tasks.task_folders import with_tasks
    from olympiad.deploy.doctor.examine import examine
    from olympiad.views import doctor

    plan = event_folder.plan()
    with suppress(BadInput):  # Tasks only add to the share's size, and `plan` names their faults.
        plan = with_tasks(plan, event_folder.path)
    findings = examine(plan, trust_new=trust_new)
    if as_json:
        print_json(doctor.as_json(findings))
    else:
        doctor.show(findings, plain_console())
    raise typer.Exit(1 if any(finding.failed for finding in findings) else 0)
