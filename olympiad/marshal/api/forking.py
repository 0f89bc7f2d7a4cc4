"""Giving each heavy request a process of its own.

Such a process does not compete with the steward's duties for Python's lock, gives its memory back
when it ends, and has its own POSIX locks. It is forked from a process that has imported the
handlers and does nothing else, so it starts in milliseconds.
"""

import asyncio
import multiprocessing
import socket
import socketserver
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any

from tornado.iostream import IOStream

from olympiad.marshal.api.server import Api, ApiServer
from olympiad.marshal.api.streams import CHUNK, start_thread


def start_forking(api: Api, port: int, address: str = "") -> BaseProcess:
    """Start the process that forks. Call this before any thread is started."""

    class Forker(socketserver.ForkingTCPServer):
        max_children = request_queue_size = 128
        # A retiring steward restarts its program while its earlier forker still holds the port.
        allow_reuse_port = True

        def finish_request(self, request: Any, client_address: Any) -> None:
            self.socket.close()
            _serve_connection(api, request.dup(), client_address)

    with Forker((address, port), socketserver.BaseRequestHandler) as forker:
        process = multiprocessing.get_context("fork").Process(
            target=forker.serve_forever, daemon=True
        )
        process.start()
    return process


def _serve_connection(api: Api, connection: socket.socket, peer: tuple[str, int]) -> None:
    """The handler runs in the main thread, where a signal can interrupt it."""
    jobs = SimpleQueue[Callable[[], None] | None]()
    api.start = jobs.put

    class OneConnection(ApiServer):
        def on_close(self, server_conn: object) -> None:
            jobs.put(None)

    async def serve() -> None:
        OneConnection(api).handle_stream(IOStream(connection, read_chunk_size=CHUNK), peer)
        await asyncio.Event().wait()

    start_thread(lambda: asyncio.run(serve()))
    while job := jobs.get():
        job()
