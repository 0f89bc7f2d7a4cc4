"""Running scripts on their hosts, outside Pulumi."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from datetime import timedelta

from olympiad.config.stack.sections.ssh import Ssh
from olympiad.deploy.hosts.keys import obstacles
from olympiad.deploy.hosts.script import Script, as_root
from olympiad.errors import BadInput, OlympiadError
from olympiad.prose import printable

_DEADLINE = timedelta(hours=6)
_AT_ONCE = 8
"""How many hosts are visited at once. A bastion's sshd drops logins when more than ten are
under way.
"""


async def run_script(
    logins: Mapping[str, Ssh], script: Script, deadline: timedelta = _DEADLINE
) -> str:
    """Run a script as root on its host, and return what it printed."""
    import asyncssh  # It is slow to import, and a cluster that exists has no use for it.

    from olympiad.deploy.hosts.ssh import Dialer, NoLogin

    ssh = logins[script.host]
    if lacks := list(obstacles({script.host: ssh})):
        raise BadInput("; ".join(lacks))
    try:
        async with AsyncExitStack() as connections:
            host = await Dialer(connections, trust_new=False).dial(ssh, script.host)
            done = await host.run(as_root(ssh, deadline), input=script.text, errors="replace")
    except NoLogin as failure:
        raise OlympiadError(f"{script.host} {failure.args[0]}. {failure.args[1]}") from None
    except (OSError, asyncssh.Error) as error:
        raise OlympiadError(f"{script.host} stopped answering: {error}") from None
    if done.returncode != 0:
        lines = str(done.stderr).splitlines()[-6:] or [f"{script.host} stopped answering"]
        raise OlympiadError("\n  ".join(map(printable, lines)))
    return str(done.stdout)


async def run_scripts(
    logins: Mapping[str, Ssh], scripts: Sequence[Script], deadline: timedelta = _DEADLINE
) -> dict[str, str | OlympiadError]:
    """Run each script on its host, and return for each host what it printed or why it failed. A
    failure stops no other host.
    """
    turns = asyncio.Semaphore(_AT_ONCE)

    async def run(script: Script) -> tuple[str, str | OlympiadError]:
        try:
            async with turns:
                return script.host, await run_script(logins, script, deadline)
        except OlympiadError as error:
            return script.host, error

    return dict(await asyncio.gather(*map(run, scripts)))
