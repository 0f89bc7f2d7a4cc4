"""The process that serves the references' files, with Tornado's own handler.

The steward starts it in its own pod, which has the share. It has the lowest priority there and
reads one file at a time, so readers take neither the CPU nor the share from a deadline.
"""

import asyncio
import os
import resource
import sys
import threading
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from tornado import web

from olympiad.marshal import kube
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, Object
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.references import shelf
from olympiad.marshal.references.model.catalogue import LIST_PAGE, PORT
from olympiad.marshal.references.model.readers import may_read

HEADERS = {
    # A page may run its own scripts and load from this host. The browser refuses the rest without
    # trying it, whether that is a CDN or a seat.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "form-action 'self'; frame-ancestors 'self'",
    # A page gets no hold on a window of a seat, whichever of the two opened the other.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Origin-Agent-Cluster": "?1",
    "X-DNS-Prefetch-Control": "off",
}
_KEPT_SECONDS = 300
"""For how long a browser uses a script, style or picture without asking whether it has changed."""


class Files(web.StaticFileHandler):
    def set_default_headers(self) -> None:
        for name, value in HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        address = self.request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
        if not (state := self.settings["state"]()):
            raise web.HTTPError(503)
        # A service worker could make up pages without the headers above, and outlive its manual.
        if "Service-Worker" in self.request.headers or not may_read(address, state, time.time()):
            raise web.HTTPError(403)

    def compute_etag(self) -> str:
        """Tornado's own is a hash that it remembers, and so would outlive a push."""
        facts = self._stat()
        return f'"{facts.st_mtime_ns:x}-{facts.st_size:x}"'

    def get_cache_time(self, path: str, modified: datetime | None, mime_type: str) -> int:
        return 0 if mime_type == "text/html" else _KEPT_SECONDS

    def get_content_type(self) -> str:
        """Plain text, such as a page's source, has no way to name its own encoding."""
        kind = super().get_content_type()
        return f"{kind}; charset=utf-8" if kind == "text/plain" else kind

    def set_extra_headers(self, path: str) -> None:
        if self.get_content_type() == "text/html":
            self.set_header("Cache-Control", "no-cache")

    def write_error(self, status_code: int, **_: Any) -> None:
        """Send a person to the gate's page, which says in their language what is wrong."""
        if status_code in (403, 404) and self.request.headers.get("Sec-Fetch-Dest") == "document":
            self.redirect(LIST_PAGE + "?missing=1" * (self.request.path != "/"))

    def log_exception(self, kind: Any, error: Any, trace: Any) -> None:
        if not isinstance(error, web.HTTPError):
            super().log_exception(kind, error, trace)


def application(state: Callable[[], State | None]) -> web.Application:
    files = {"path": str(shelf.folder()), "default_filename": "index.html"}
    return web.Application([("/(.*)", Files, files)], state=state, log_function=lambda _: None)


def main() -> None:
    """Serve until standard input ends, which it does when the steward dies or retires."""
    os.nice(19)
    # Each reader has several connections, and a container may start with room for only 1,024.
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    threading.Thread(target=_end_with_the_steward, daemon=True).start()
    asyncio.run(_serve())


def _end_with_the_steward() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)  # A normal exit would wait for a share that hangs.


async def _serve() -> None:
    state: State | None = None

    def hear(config_maps: dict[str, Object]) -> None:
        nonlocal state
        state = State.of(config_maps) or state

    kube.follow(CONFIG_MAPS, hear, f"{LABEL}=state")
    application(lambda: state).listen(PORT, backlog=4096, max_body_size=0)
    await asyncio.Event().wait()
