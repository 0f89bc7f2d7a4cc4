"""What the gates ask of the steward, for panels and the desk. Only they can reach its port."""

from collections.abc import Callable
from typing import Any

from olympiad.marshal.api.server import Api
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.model.requests import RestartSeat
from olympiad.marshal.hall.routes import hall_routes
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import appeal, freeze, reset, restore
from olympiad.marshal.web.desk.feeds import DeskFeeds

_MOST_FILES, _MOST_VERSIONS = 100, 30


class Service:
    def __init__(self, view: View, floor: Floor, grading: Grading) -> None:
        self._view, self._floor, self._grading = view, floor, grading
        self._routes = routes = hall_routes(view, floor, grading)
        self._requests: dict[str, Callable[..., object]] = {
            "await_cuts": lambda **how: freeze.await_cuts(**how),
            "floor": lambda: floor.seats(),
            "frozen": lambda **which: appeal.model_of(view.state, **which),
            "history": history,
            "reset": lambda **how: reset.reset(**how),
            "restart": lambda **how: routes[1].handler(RestartSeat(**how)),
            "restore": lambda **how: restore.restore(**how),
            **getattr(grading, "requests", {}),
        }

    def join(self, api: Api) -> None:
        api.add([*self._routes, *DeskFeeds(self._floor, self._grading).routes])
        api.untyped = self._requests
        api.add(route for it in (self._floor, self._grading) for route in getattr(it, "routes", ()))


def history(seat: str, since: float = 0) -> list[dict[str, Any]]:
    """The files that were saved last, each with its latest versions, the newest first."""
    files: list[dict[str, Any]] = [
        {"path": path, "versions": recent[::-1][:_MOST_VERSIONS]}
        for path, versions in restore.versions(seat).items()
        if "/." not in f"/{path}" and (recent := [v for v in versions if v["saved"] >= since])
    ]
    return sorted(files, key=lambda file: -file["versions"][0]["saved"])[:_MOST_FILES]
