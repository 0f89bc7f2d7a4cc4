"""A seat's side of a round, as an extension of its server. This file runs in the seat's image.

It cuts connections and stops at the deadline, as the gate tells it, and puts the clock in the page.
At the deadline every other process ends. The server stays a moment more, for the page's last save.
"""

import asyncio
import json
import os
import re
import signal
import socket
import threading
import time
from contextlib import suppress
from datetime import datetime
from math import inf
from pathlib import Path
from typing import Any

import seat_files
import seat_hand_in
import seat_notebooks
from jupyter_server.base.handlers import APIHandler
from seat_environment import HOME
from seat_statements import StatementsHandler
from seat_tasks import WATCHER
from seat_usage import start_measuring, usage
from tornado import httputil, web

BOOTED = time.time()
_SCRIPT = b'<script type="module" src="/_olympiad/lab.js"></script></body>'
_KILL_EVERY_SECONDS, _LAST_ANSWER_SECONDS = 0.02, 0.4


class NoticeHandler(APIHandler):  # type: ignore[misc]
    """This handler takes the gate's notices, which marshal/clock/notifier.py writes."""

    cuts: int | None = None
    revision = 0
    timer: threading.Timer | None = None

    @web.authenticated
    def put(self) -> None:
        notice = json.loads(self.request.body)
        before = notice["cuts"] if NoticeHandler.cuts is None else NoticeHandler.cuts
        NoticeHandler.cuts = max(before, notice["cuts"])
        if NoticeHandler.cuts > before:
            _cut_connections(self.request.connection.stream.socket.fileno())
        if notice["revision"] >= NoticeHandler.revision:
            NoticeHandler.revision = notice["revision"]
            WATCHER.order = notice.get("handOut")
            _stop_at(notice["until"], notice.get("grace", 0), self.kernel_manager)
        idle = _idle_seconds(self.kernel_manager)
        self.finish({"booted": BOOTED, "idle": idle, "saved": seat_files.saved_at, **usage()})


class SeatHandler(APIHandler):  # type: ignore[misc]
    """What the page's panel shows of its seat."""

    @web.authenticated
    def get(self) -> None:
        self.finish({"rounds": WATCHER.told, "usage": usage()})


class NotebookHandler(APIHandler):  # type: ignore[misc]
    """The page saves notebooks here. A saved one is answered with its model of the contents API."""

    @web.authenticated
    async def put(self, path: str) -> None:
        if ".." in path.split("/"):
            raise web.HTTPError(404)
        try:
            told = await seat_notebooks.save(HOME / path.strip("/"), json.loads(self.request.body))
        except OSError as error:
            raise web.HTTPError(500, "%s", error.strerror) from None
        if "hash" in told:
            model = await self.contents_manager.get(path, content=False)
            told = {"saved": model | told | {"hash_algorithm": "sha256"}}
        self.finish(json.dumps(told, default=datetime.isoformat))


class WithClock(web.OutputTransform):
    def __init__(self, request: httputil.HTTPServerRequest) -> None:
        self._is_the_page = bool(re.match(r"/(lab|doc)(/(tree|workspaces)(/|$)|/?$)", request.path))

    def transform_first_chunk(
        self, status_code: int, headers: httputil.HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, httputil.HTTPHeaders, bytes]:
        if self._is_the_page and finishing and status_code == 200:
            chunk = chunk.replace(b"</body>", _SCRIPT)
            headers["Content-Length"] = str(len(chunk))
        return status_code, headers, chunk


def _cut_connections(spared: int) -> None:
    """Close every connection that came in at the server's port. The server's own connections to its
    kernels stay open.
    """
    port = int(os.environ["JUPYTER_PORT"])
    for descriptor in {int(path.name) for path in Path("/proc/self/fd").iterdir()} - {spared}:
        with suppress(OSError):
            link = socket.socket(fileno=descriptor)
            try:
                if (
                    link.family == socket.AF_INET
                    and link.getsockname()[1] == port
                    and link.getpeername()
                ):
                    link.shutdown(socket.SHUT_RDWR)
            finally:
                link.detach()


def _stop_at(deadline: float | None, grace: float, kernels: Any) -> None:
    loop = asyncio.get_running_loop()

    def leave_kernels_dead() -> None:
        for each in kernels.list_kernel_ids():
            kernels.get_kernel(each).stop_restarter()

    def stop(end: float) -> None:
        """Kill all other processes until `end`, and then exit. This runs in a thread, so that a
        save which waits for the share cannot delay it.
        """
        loop.call_soon_threadsafe(leave_kernels_dead)
        loop.call_soon_threadsafe(
            loop.call_later, end - _LAST_ANSWER_SECONDS - time.time(), seat_hand_in.answer_all
        )
        while time.time() < end:
            _kill_all_others()  # Again and again: a request that is under way may start one.
            time.sleep(_KILL_EVERY_SECONDS)
        _kill_all_others()
        os._exit(0)

    if NoticeHandler.timer:
        NoticeHandler.timer.cancel()
    seat_files.deadline = inf
    if deadline and deadline > BOOTED:
        seat_files.deadline = deadline
        NoticeHandler.timer = threading.Timer(deadline - time.time(), stop, [deadline + grace])
        NoticeHandler.timer.daemon = True
        NoticeHandler.timer.start()


def _kill_all_others() -> None:
    """Kill every other process of the seat in one system call, so that none escapes by forking."""
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)


def _idle_seconds(kernels: Any) -> float:
    """The seconds since a kernel last ran anything, or a file was last saved."""
    every = [kernels.get_kernel(each) for each in kernels.list_kernel_ids()]
    if any(each.execution_state == "busy" for each in every):
        return 0
    return float(
        time.time() - max([seat_files.saved_at, *(k.last_activity.timestamp() for k in every)])
    )


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    own = [
        ("/olympiad/terms", NoticeHandler),
        ("/olympiad/seat", SeatHandler),
        ("/olympiad/statements", StatementsHandler),
        ("/olympiad/notebook/(.+)", NotebookHandler),
    ]
    server.web_app.add_handlers(".*", [*own, *seat_hand_in.HANDLERS])
    threading.Thread(target=WATCHER.watch, daemon=True).start()
    start_measuring()
    server.web_app.transforms.insert(0, WithClock)
