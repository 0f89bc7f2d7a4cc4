"""Removing from each host that we log in to what `up` put there. host.sh does it."""

from importlib.resources import files

from olympiad.components.backup.scripts import command
from olympiad.config.plan import firewall
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.backup import MOUNTED_AT, default_backup_on
from olympiad.deploy.hosts.run import run_scripts
from olympiad.deploy.hosts.script import Script, Value
from olympiad.errors import OlympiadError
from olympiad.prose import printable


async def wipe_hosts(event: Event) -> dict[str, list[str] | OlympiadError]:
    """Wipe every host, and return for each what was removed or why it failed. A failure stops no
    other host.
    """

    def removed(said: str) -> list[str]:
        lines = (line.partition("removed: ")[2] for line in said.splitlines())
        return [printable(line) for line in lines if line]  # A login may print, too.

    done = await run_scripts(event.logins, [script_for(event, host) for host in event.logins])
    return {host: removed(said) if isinstance(said, str) else said for host, said in done.items()}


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
        "firewall": firewall.PROGRAM,
        "mounted_at": str(MOUNTED_AT),
        "user": event.logins[host].user,
    }
    return Script(files(__package__) / "host.sh", host, values)
