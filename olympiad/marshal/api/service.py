"""What the gates ask of the steward, for panels and the desk. Only they can reach its port."""

import json
import time
from collections.abc import Callable
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from olympiad.marshal import kube
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.model.protocol import STEWARD_PORT
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import appeal, freeze, reset, restore
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.model.entries import SeatRestart
from olympiad.marshal.storage import share

HOST, PORT = "", STEWARD_PORT
_MOST_FILES, _MOST_VERSIONS = 100, 30
_LATELY_SECONDS = 90


class Service:
    def __init__(self, view: View, floor: Floor, grading: Grading) -> None:
        self._view, self._floor, self._grading = view, floor, grading
        self._requests: dict[str, Callable[..., object]] = {
            "await_cuts": freeze.await_cuts,
            "floor": floor.seats,
            "frozen": lambda **which: appeal.model_of(view.state, **which),
            "history": history,
            "report": self._report,
            "reset": reset.reset,
            "restart": self._restart,
            "restore": restore.restore,
            **grading.requests,
        }

    def serve(self) -> None:
        """Take one request, if one comes soon. Each has a thread: the share may hang."""
        self.server.handle_request()

    @cached_property
    def server(self) -> ThreadingHTTPServer:
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            timeout = 30

            def do_POST(self) -> None:
                arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                body = json.dumps(answer(self.path[1:], arguments)).encode()
                self.send_response_only(200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        class Server(ThreadingHTTPServer):
            timeout, request_queue_size = 1, 256  # Every gate reports.

        return Server((HOST, PORT), Handler)

    def _answer(self, name: str, arguments: dict[str, Any]) -> dict[str, object]:
        try:
            return {"result": self._requests[name](**arguments)}
        except (Refused, OSError) as error:
            return {"refused": str(error)}

    def _report(
        self, seen: dict[str, float], usage: dict[str, Any], browsers: dict[str, Any] | None = None
    ) -> dict[str, str]:
        """A gate is told in return when the panels that it serves have news of their hand-ins."""
        self._floor.report(seen, usage, browsers or {})
        lately = time.time() - _LATELY_SECONDS
        return self._grading.contestants.versions(seat for seat in seen if seen[seat] > lately)

    def _restart(self, seat: str, **why: str) -> None:
        place = share.place_of(seat, self._view.state)
        if not (pod := self._view.seat_pods.get(f"{seat}-0")):
            raise Refused(f"{seat} has no pod; run `olympiad up`")
        journal_queue.submit(SeatRestart(seat=seat, home=place.home, **why))
        kube.delete_pod(SEAT_PODS, pod["metadata"], grace=10)


def history(seat: str, since: float = 0) -> list[dict[str, Any]]:
    """The files that were saved last, each with its latest versions, the newest first."""
    files: list[dict[str, Any]] = [
        {"path": path, "versions": recent[::-1][:_MOST_VERSIONS]}
        for path, versions in restore.versions(seat).items()
        if "/." not in f"/{path}" and (recent := [v for v in versions if v["saved"] >= since])
    ]
    return sorted(files, key=lambda file: -file["versions"][0]["saved"])[:_MOST_FILES]
