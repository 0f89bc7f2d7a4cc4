"""Removing from each host that we log in to what `up` put there. host.sh does it."""

import asyncio
from importlib.resources import files

from olympiad.components.backup.scripts import command
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.backup import MOUNTED_AT, default_backup_on
from olympiad.deploy.hosts.run import run_script
from olympiad.deploy.hosts.script import Script, Value
from olympiad.errors import OlympiadError
from olympiad.prose import printable

_AT_ONCE = 8
"""How many hosts are wiped at once. A bastion's sshd drops logins when more than ten are
under way.
"""


async def wipe_hosts(event: Event) -> dict[str, list[str] | OlympiadError]:
    """Wipe every host, and return for each what was removed or why it failed. A failure stops no
    other host.
    """
    turns = asyncio.Semaphore(_AT_ONCE)

    async def wipe(host: str) -> list[str] | OlympiadError:
        try:
            async with turns:
                said = await run_script(event.logins, script_for(event, host))
        except OlympiadError as error:
            return error
        lines = (line.partition("removed: ")[2] for line in said.splitlines())
        return [printable(line) for line in lines if line]  # A login may print, too.

    return dict(zip(event.logins, await asyncio.gather(*map(wipe, event.logins)), strict=True))


def script_for(event: Event, host: str) -> Script:
    """The script that wipes one host.

    A share is removed only from a host on which `up` set it up. The default copy is looked for on
    every host, since an earlier stack file may have put it elsewhere.
    """
    nfs, backup = event.storage.nfs, event.backup
    is_a_node = bool(event.cluster.rke2) and host in event.nodes
    has_the_share = not nfs.existing and nfs.host == host if nfs else False
    program, default_copy, _ = command(default_backup_on(host, event.storage))
    values: dict[str, Value] = {
        "node": "yes" if is_a_node else "no",
        "share": str(event.storage.root) if has_the_share else "",
        "copier": command(backup)[:2] if backup and backup.host == host else [program],
        "default_copy": default_copy,
        "mounted_at": str(MOUNTED_AT),
        "user": event.logins[host].user,
    }
    return Script(files(__package__) / "host.sh", host, values)
