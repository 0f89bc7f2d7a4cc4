"""The first process inside the lab. It boots the cluster, and is its only link to the host.

usage: python -m olympiad.lab.machine.init API_FD HTTPS_FD

The two sockets were opened on the host's loopback. They stay there, though this process is not.
"""

import asyncio
import socket
import sys
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from importlib.resources import files

from olympiad.lab.layout import CONTROL, WORKERS


async def main(api: socket.socket, https: socket.socket) -> int:
    await asyncio.start_server(partial(_forward, [CONTROL], 6443), sock=api)
    await asyncio.start_server(partial(_forward, WORKERS.values(), 443), sock=https)
    boot = await asyncio.create_subprocess_exec("bash", str(files(__package__) / "boot.sh"))
    return await boot.wait()


async def _forward(
    hosts: Iterable[str], port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Forward a connection to the first of the hosts that answers, as a load balancer would."""
    with closing(writer):
        for host in hosts:
            try:
                back, forth = await asyncio.wait_for(asyncio.open_connection(host, port), 2)
            except OSError:
                continue
            with closing(forth):
                await asyncio.gather(_copy(reader, forth), _copy(back, writer))
            return


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(2**18):
            writer.write(data)
            await writer.drain()


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*(socket.socket(fileno=int(fd)) for fd in sys.argv[1:]))))
