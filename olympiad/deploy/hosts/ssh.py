"""Logging in as Pulumi will: with the same key, pins and bastion, and without ~/.ssh/config."""

import asyncio
from contextlib import AsyncExitStack

import asyncssh

from olympiad.config.stack.sections.ssh import Bastion, Ssh
from olympiad.deploy.hosts.keys import HOST_KEY_KINDS, pin, pinned_key

CONNECT_SECONDS = 15
Connection = asyncssh.SSHClientConnection


class NoLogin(Exception):
    """A login failed. Its arguments are the problem and the remedy."""


class Dialer:
    def __init__(self, connections: AsyncExitStack, trust_new: bool) -> None:
        self._connections, self._trust_new = connections, trust_new
        self._bastions: dict[Ssh, asyncio.Task[Connection]] = {}

    async def dial(self, ssh: Ssh, host: str) -> Connection:
        tunnel = None
        if ssh.bastion:
            if ssh not in self._bastions:
                self._bastions[ssh] = asyncio.create_task(self._bastion(ssh, ssh.bastion))
            tunnel = await self._bastions[ssh]
        return await self._connect(ssh, ssh.user, host, ssh.port, tunnel)

    async def _bastion(self, ssh: Ssh, bastion: Bastion) -> Connection:
        try:
            return await self._connect(
                ssh, bastion.user or ssh.user, bastion.host, bastion.port, None
            )
        except NoLogin as failure:
            problem, remedy = failure.args
            raise NoLogin(f"its bastion {bastion.host} {problem}", remedy) from None

    async def _connect(
        self, ssh: Ssh, user: str, host: str, port: int, tunnel: Connection | None
    ) -> Connection:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                key = await self._host_key(ssh, host, port, tunnel)
                return await self._connections.enter_async_context(
                    asyncssh.connect(
                        host,
                        port,
                        tunnel=tunnel,
                        config=None,
                        username=user,
                        known_hosts=([key], [], []),
                        preferred_auth="publickey",
                        client_keys=[ssh.key] if ssh.key else await self._agents_keys(),
                        agent_path=None,
                    )
                )
        except (asyncssh.HostKeyNotVerifiable, asyncssh.KeyExchangeFailed):
            remedy = f"If it was reinstalled, delete its line in {ssh.known_hosts} and pin it anew."
            raise NoLogin("shows another host key than the pinned one", remedy) from None
        except asyncssh.PermissionDenied:
            remedy = f"Add the public key to {user}'s ~/.ssh/authorized_keys, or correct ssh.user."
            raise NoLogin(f"does not let {user} in with this key", remedy) from None
        except (OSError, asyncssh.Error) as error:
            problem = f"does not answer on port {port}: {str(error) or 'timed out'}"
            raise NoLogin(problem, "Check its power, address, sshd and firewall.") from None

    async def _host_key(
        self, ssh: Ssh, host: str, port: int, tunnel: Connection | None
    ) -> asyncssh.SSHKey:
        if pinned := pinned_key(ssh, host, port):
            return asyncssh.import_public_key(pinned)
        key = await asyncssh.get_server_host_key(
            host, port, tunnel=tunnel, config=None, server_host_key_algs=HOST_KEY_KINDS
        )
        if not key or not self._trust_new:
            remedy = f"Run `olympiad doctor --trust-new`, or add its key to {ssh.known_hosts}."
            raise NoLogin("has no pinned host key", remedy)
        pin(ssh, host, port, key)
        return key

    async def _agents_keys(self) -> list[asyncssh.SSHKeyPair]:
        agent = await self._connections.enter_async_context(asyncssh.connect_agent())
        return list(await agent.get_keys())
