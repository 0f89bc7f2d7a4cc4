"""Filling a new share from the second copy."""

import asyncio
import re
import time
from collections.abc import Callable, Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

from lightkube.resources.core_v1 import Pod

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.components import pods
from olympiad.components.backup.default import default_copies
from olympiad.components.backup.scripts import command, holder
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.backup import Backup, DefaultBackup
from olympiad.deploy.hosts.run import run_script
from olympiad.deploy.hosts.script import Script, Value
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.hall.model.kube_objects import is_ready
from olympiad.marshal.recovery.model.requests import RestoreBackup, RestoredShare
from olympiad.names import APP_LABEL, STEWARD, SYSTEM_NAMESPACE

_STEWARD_SECONDS = 300


class Copy(NamedTuple):
    backup: Backup
    made: float


async def prepare(plan: Plan) -> Copy:
    """Find the copy to restore. It fails if there is none, or if the share was not lost."""
    event, nfs, refusals = plan.event, plan.event.storage.nfs, []
    for backup in await _holders(event):
        if not nfs or nfs.existing:
            values: dict[str, Value] = {
                "program": (files("olympiad.components.share") / "folders.sh").read_text(),
                "homes": [seat.home for seat in plan.seats],
                "squashes_root": "yes" if nfs else "no",
            }
            await _run_on_source(event, backup, "folders.sh", values)
        try:
            said = await _run_copier(event, backup, "check")
        except OlympiadError as refusal:
            refusals.append(refusal)
        else:
            # Take the last word, since a login script may print too.
            return Copy(backup, float(said.split()[-1]))
    raise refusals[0]


async def restore(
    access: Access, event: Event, backup: Backup, reason: str, tell: Callable[[str], None]
) -> tuple[RestoredShare, list[str]]:
    """Restore the copy, and return while the seats are starting.

    The result is the steward's report, and the paths in the share's marshal/ that the copy had no
    room for.
    """
    tell("Sending the copy to the new share")
    await _run_on_source(event, backup, "admit.sh", {})
    left_out = re.findall(r"^left out: (.*)", await _run_copier(event, backup, "push"), re.M)
    tell("Restarting the steward on the new share")
    await _replace_steward(access)
    tell("Refilling the homes")
    done = await marshal.ask(access, RestoreBackup(**marshal.signed(reason)))
    if isinstance(now := event.second_copy, DefaultBackup) and now != backup:
        # The present default copy is of the empty new share, and would refuse to follow the
        # restored one.
        try:
            await run_script(event.logins, holder(now, discard=True))
        except OlympiadError as error:
            tell(f"No new copy is made until {command(now)[1]} is deleted on {now.host}: {error}")
    return done, sorted(left_out)


async def _holders(event: Event) -> Sequence[Backup]:
    """The configured copy, or else the default ones, the newest first.

    Every server is asked, since naming a new share may have changed which one is the default.
    """
    if event.backup:
        return [event.backup]
    if event.backup is False:
        raise BadInput("the stack file has `olympiad:backup: false`, so no copy is kept")
    if not event.cluster.servers:
        raise BadInput("the stack file has no olympiad:backup, so there is no copy to restore")
    held, silent = await default_copies(event)
    if (default := event.second_copy) and default.host in silent:  # Its copy may be the newest.
        raise OlympiadError(silent[default.host])
    if not held:
        raise OlympiadError("\n  ".join(["no server holds a second copy", *silent.values()]))
    return sorted(held, key=held.__getitem__, reverse=True)


async def _run_on_source(
    event: Event, backup: Backup, script: str, more: Mapping[str, Value]
) -> None:
    source = backup.source_in(event.pools, event.storage)
    values: dict[str, Value] = {"path": str(source.path), "uid": pods.UID, "gid": pods.GID, **more}
    await run_script(event.logins, Script(files(__package__) / script, source.host, values))


async def _run_copier(event: Event, backup: Backup, action: str) -> str:
    values = {"command": [*command(backup), action]}
    return await run_script(
        event.logins, Script(files(__package__) / "run_copier.sh", backup.host, values)
    )


async def _replace_steward(access: Access) -> None:
    """Delete the steward's pod, and wait for a new one. The old pod is not waited for, since it may
    hang on the old share.
    """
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
