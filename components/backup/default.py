"""The second copy that a server keeps when the stack file asks for none in particular.

Its scripts are not Pulumi resources. A resource that fails stops the deployment, and a hall must
come up even if this server is down or lacks rsync. So each `up` tries again, and warns if it fails.
"""

import asyncio
import re
from datetime import timedelta

import pulumi

from olympiad.components.backup import scripts
from olympiad.components.cluster import Connection
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.backup import DefaultBackup, default_backup_on
from olympiad.deploy.hosts.run import run_script
from olympiad.errors import OlympiadError

DEADLINE = timedelta(minutes=5)


def keep_default_copy(
    connection: Connection, uid: pulumi.Input[str | None], event: Event, keyring: Keyring
) -> None:
    """Set up the default copy once the cluster has given some object this `uid`. A rendering gets
    no uid, and so touches no host.
    """

    async def work(_: object) -> None:
        if not pulumi.runtime.is_dry_run():
            for warning in await set_up(event, keyring):
                pulumi.warn(warning)

    if event.cluster.rke2:
        connection.ask(work, uid=uid, otherwise=None)


async def set_up(event: Event, keyring: Keyring) -> list[str]:
    """Have the default server, and no other, make the copy, and return any warnings.

    A server that made the copy under an earlier stack file keeps what it has. It is told where the
    share now is, so that a restore can use its copy.
    """
    key, chosen = scripts.derive_key(keyring), event.second_copy
    held, silent = await default_copies(event, stop_others=True)
    wanted = [*held, *([chosen] if isinstance(chosen, DefaultBackup) else [])]
    warnings = []
    for backup in dict.fromkeys(wanted) if event.backup is None else ():
        try:
            if backup.host in silent:
                raise OlympiadError(silent[backup.host])
            for script in (scripts.source(event, backup, key), scripts.copier(event, backup, key)):
                await run_script(event.logins, script, DEADLINE)
        except OlympiadError as error:
            harm = "is not set up, so losing the share may lose all work"
            harm = harm if backup == chosen else "cannot reach the share, as a restore would need"
            cure = "Mend that and run `olympiad up` again, or set olympiad:backup."
            warnings.append(f"The second copy on {backup.host} {harm}: {error}\n{cure}")
    return warnings


async def default_copies(
    event: Event, *, stop_others: bool = False
) -> tuple[dict[DefaultBackup, float], dict[str, str]]:
    """Return the default copies that the servers hold, each with its time, and the reason for each
    server that did not answer.
    """
    held: dict[DefaultBackup, float] = {}
    silent: dict[str, str] = {}

    async def ask(backup: DefaultBackup) -> None:
        script = scripts.holder(backup, stop=stop_others and backup != event.second_copy)
        try:
            said = await run_script(event.logins, script, DEADLINE)
        except OlympiadError as error:
            silent[backup.host] = str(error)
        else:
            held.update((backup, float(at)) for at in re.findall(r"^copied ([\d.]+)$", said, re.M))

    servers = event.cluster.servers
    await asyncio.gather(*(ask(default_backup_on(each, event.storage)) for each in servers))
    return held, silent
