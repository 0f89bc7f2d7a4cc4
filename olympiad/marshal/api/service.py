"""What the gates ask of the steward, for panels and the desk. Only they can reach its port."""

import time
from collections.abc import Callable
from typing import Any

from olympiad.marshal import kube
from olympiad.marshal.api.server import Api
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import appeal, freeze, reset, restore
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.model.entries import SeatRestart
from olympiad.marshal.storage import share

_MOST_FILES, _MOST_VERSIONS = 100, 30
_LATELY_SECONDS = 90


class Service:
    def __init__(self, view: View, floor: Floor, grading: Grading) -> None:
        self._view, self._floor, self._grading = view, floor, grading
        self._requests: dict[str, Callable[..., object]] = {
            "await_cuts": lambda **how: freeze.await_cuts(**how),
            "floor": lambda: floor.seats(),
            "frozen": lambda **which: appeal.model_of(view.state, **which),
            "history": history,
            "report": self._report,
            "reset": lambda **how: reset.reset(**how),
            "restart": self._restart,
            "restore": lambda **how: restore.restore(**how),
            **getattr(grading, "requests", {}),
        }

    def join(self, api: Api) -> None:
        api.untyped = self._requests
        api.add(route for it in (self._floor, self._grading) for route in getattr(it, "routes", ()))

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
