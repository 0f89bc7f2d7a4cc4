"""The steward's metrics for Prometheus. They come from memory, so a share that hangs shows."""

import time
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from olympiad.marshal.hall.model.protocol import METRICS_PORT

HOST, PORT = "", METRICS_PORT


class Metrics:
    def __init__(self) -> None:
        self._since: dict[str, float] = {}
        self._started, self._text = time.time(), b""

    def measure(
        self, seats: Iterable[str], looked_at: Mapping[str, float], copied: float | None
    ) -> None:
        """What has never happened counts from when this steward could first have seen it."""
        now = time.time()
        self._since = {seat: self._since.get(seat, now) for seat in seats}
        snapshots = {
            f'{{seat="{seat}"}}': looked_at.get(seat, since) for seat, since in self._since.items()
        }
        lines = [
            *_ages("snapshot", "a home's last good snapshot", snapshots, now),
            *_ages("backup", "the second copy", {"": copied or self._started}, now),
        ]
        self._text = "".join(f"{line}\n" for line in lines).encode()

    def serve(self) -> None:
        """Answer one request, if it comes within a second."""
        self.server.handle_request()

    @cached_property
    def server(self) -> ThreadingHTTPServer:
        metrics = self

        class Handler(BaseHTTPRequestHandler):
            timeout = 5

            def do_GET(self) -> None:
                self.send_response_only(200)  # Unlike send_response, it logs nothing.
                self.send_header("Content-Type", "text/plain; version=0.0.4")
                self.end_headers()
                self.wfile.write(metrics._text)

        server = ThreadingHTTPServer((HOST, PORT), Handler)
        server.timeout = 1
        return server


def _ages(kind: str, what: str, times: Mapping[str, float], now: float) -> Iterator[str]:
    name = f"olympiad_{kind}_age_seconds"
    yield f"# HELP {name} The age of {what}."
    yield f"# TYPE {name} gauge"
    yield from (f"{name}{labels} {now - at:.1f}" for labels, at in times.items())
