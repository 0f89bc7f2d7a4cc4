"""The steward's metrics for Prometheus. They come from memory, so a share that hangs shows."""

import time
from collections.abc import Iterable, Iterator, Mapping

from tornado import web
from tornado.httpserver import HTTPServer


class Metrics:
    def __init__(self) -> None:
        self._since: dict[str, float] = {}
        self._started, self._text = time.time(), b""

    def measure(
        self, seats: Iterable[str], looked_at: Mapping[str, float], copied: float | None
    ) -> None:
        """A home that has no snapshot yet counts its age from when this steward first saw it."""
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

    def server(self) -> HTTPServer:
        metrics = self

        class Scrape(web.RequestHandler):
            def get(self) -> None:
                self.set_header("Content-Type", "text/plain; version=0.0.4")
                self.write(metrics._text)

        return HTTPServer(web.Application([(".*", Scrape)], log_function=lambda _: None))


def _ages(kind: str, what: str, times: Mapping[str, float], now: float) -> Iterator[str]:
    name = f"olympiad_{kind}_age_seconds"
    yield f"# HELP {name} The age of {what}."
    yield f"# TYPE {name} gauge"
    yield from (f"{name}{labels} {now - at:.1f}" for labels, at in times.items())
