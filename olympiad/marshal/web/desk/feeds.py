"""The steward's answers to the desks' polls: what has changed on the floor and in the standings."""

from collections.abc import Mapping
from functools import lru_cache
from math import ceil
from typing import Any, Final

from olympiad.marshal.api.model.changes import JsonObject
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.model.floor import SeatOnFloor
from olympiad.marshal.web.desk.feed import Feed
from olympiad.marshal.web.model.requests import FollowFloor, FollowStandings

_MOST_ROUNDS = 16
_USAGE_STEP = 2**30 / 10
_TIMES: Final = ("loggedIn", "seen", "saved")


class DeskFeeds:
    def __init__(self, floor: Floor, grading: Grading) -> None:
        seats = Feed(lambda: {seat: _as_shown(row) for seat, row in floor.seats().items()})

        @lru_cache(_MOST_ROUNDS)
        def of_round(round: str) -> Feed:
            return Feed(lambda: _by_home(grading.standings(round)))

        self.routes = [
            FollowFloor.handled_by(lambda it: seats.changes(it.since)),
            FollowStandings.handled_by(lambda it: of_round(it.round).changes(it.since)),
        ]


def _as_shown(seat: SeatOnFloor) -> JsonObject:
    """Round a seat's figures as the desk does, or every seat would change every second."""
    times = {name: at // 60 * 60 for name in _TIMES if (at := seat[name])}
    usage = {
        name: [round(round(used / _USAGE_STEP) * _USAGE_STEP), limit]
        for name, (used, limit) in seat["usage"].items()
    }
    return {**seat, **times, "usage": usage, "lost": ceil(seat["lost"] / 60) * 60}


def _by_home(standings: Mapping[str, Any]) -> JsonObject:
    """A patch replaces a list whole, so the rows become an object, with their order beside it."""
    rows = {row["home"]: row for row in standings.get("rows", ())}
    return {**standings, "rows": rows, "order": list(rows)}
