"""The first process inside the lab. It boots the cluster, and is its only link to the host.

usage: python -m olympiad.lab.machine.init API_FD HTTPS_FD

The two sockets were opened on the host's loopback. They stay there, though this process is not.
"""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from importlib.resources import files

from olympiad.lab.layout import CONTROL, WORKERS


def main(api: socket.socket, https: socket.socket) -> int:
    _in_thread(_accept, api, [CONTROL], 6443)
    _in_thread(_accept, https, WORKERS.values(), 443)
    return subprocess.call(["bash", str(files(__package__) / "boot.sh")])


def _in_thread(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def _accept(listener: socket.socket, hosts: Iterable[str], port: int) -> None:
    while True:
        with suppress(ConnectionError):
            _in_thread(_forward, listener.accept()[0], hosts, port)


def _forward(client: socket.socket, hosts: Iterable[str], port: int) -> None:
    """Connect the client to the first of the hosts that answers, as a load balancer would."""
    with client:
        for host in hosts:
            with suppress(OSError), socket.create_connection((host, port), 2) as server:
                for end in (client, server):
                    end.settimeout(None)
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                (back := threading.Thread(target=_copy, args=(server, client), daemon=True)).start()
                _copy(client, server)
                back.join()
                return


def _copy(source: socket.socket, sink: socket.socket) -> None:
    """Copy from one socket to the other until either closes.

    It splices in the kernel, since a venue has no such relay and so it must not slow a benchmark.
    """
    out, into = os.pipe()
    with suppress(OSError):
        while left := os.splice(source.fileno(), into, 2**20):
            while left:
                left -= os.splice(out, sink.fileno(), left)
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
    os.close(out)
    os.close(into)


if __name__ == "__main__":
    sys.exit(main(*(socket.socket(fileno=int(fd)) for fd in sys.argv[1:])))
