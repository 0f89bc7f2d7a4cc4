"""Making a new share of the second copy."""

import asyncio
import time
from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

from lightkube.resources.core_v1 import Pod

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.components import pods
from olympiad.components.backup.scripts import command
from olympiad.config.backup import Backup
from olympiad.config.event import Event
from olympiad.config.plan import Plan
from olympiad.errors import BadInput, OlympiadError
from olympiad.hosts.run import run_script
from olympiad.hosts.script import Script, Value
from olympiad.marshal.model.kube_objects import is_ready
from olympiad.names import APP_LABEL, STEWARD, SYSTEM_NAMESPACE

_STEWARD_SECONDS = 300


async def prepare(plan: Plan) -> float:
    """Returns the time of the copy. It fails if there is none, or if the share was not lost."""
    event, nfs = plan.event, plan.event.storage.nfs
    if not nfs or nfs.existing:
        values: dict[str, Value] = {
            "program": (files("olympiad.components.share") / "folders.sh").read_text(),
            "homes": [seat.home for seat in plan.seats],
            "squashes_root": "yes" if nfs else "no",
        }
        await _run_on_source(event, "folders.sh", values)
    return float((await _run_copier(event, "check")).split()[-1])  # A login may print, too.


async def restore(
    access: Access, event: Event, reason: str, tell: Callable[[str], None]
) -> dict[str, Any]:
    """Returns what steward/recovery.py reports. The seats are then starting."""
    tell("Sending the copy to the new share")
    await _run_on_source(event, "admit.sh", {})
    await _run_copier(event, "push")
    tell("Restarting the steward on the new share")
    await _replace_steward(access)
    tell("Refilling the homes")
    return dict(await marshal.ask_steward(access, "restore_backup", None, **marshal.signed(reason)))


def _backup_of(event: Event) -> Backup:
    if not event.backup:
        raise BadInput("the stack file has no olympiad:backup, so there is no copy to restore")
    return event.backup


async def _run_on_source(event: Event, script: str, more: Mapping[str, Value]) -> None:
    source = _backup_of(event).source_in(event.pools, event.storage)
    values: dict[str, Value] = {"path": str(source.path), "uid": pods.UID, "gid": pods.GID, **more}
    await run_script(event.logins, Script(files(__package__) / script, source.host, values))


async def _run_copier(event: Event, action: str) -> str:
    backup = _backup_of(event)
    values = {"command": [*command(backup), action]}
    return await run_script(
        event.logins, Script(files(__package__) / "run_copier.sh", backup.host, values)
    )


async def _replace_steward(access: Access) -> None:
    """The old one is not waited for: it may hang on the old share."""
    async with access.client() as client:

        async def stewards() -> dict[str, bool]:
            found = client.list(Pod, namespace=SYSTEM_NAMESPACE, labels={APP_LABEL: STEWARD})
            every = [pod.to_dict() async for pod in found]
            return {pod["metadata"]["name"]: is_ready(pod) for pod in every}

        for name in await stewards():
            await client.delete(Pod, name, namespace=SYSTEM_NAMESPACE, grace_period=0)
        deadline = time.monotonic() + _STEWARD_SECONDS
        while not any((await stewards()).values()):
            if time.monotonic() > deadline:
                raise OlympiadError("the steward does not start; `olympiad up` says why")
            await asyncio.sleep(0.5)
