"""Running one script on its host, outside Pulumi."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from datetime import timedelta

from olympiad.config.stack.sections.ssh import Ssh
from olympiad.deploy.hosts.keys import obstacles
from olympiad.deploy.hosts.script import Script, as_root
from olympiad.errors import BadInput, OlympiadError
from olympiad.prose import printable

_DEADLINE = timedelta(hours=6)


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
