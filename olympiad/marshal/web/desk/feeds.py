"""The steward's answers to the desks' polls: what has changed on the floor and in the standings."""

import time
from collections.abc import Mapping
from functools import lru_cache
from math import ceil, inf
from typing import Any, Final

from olympiad.marshal.api.model.changes import JsonObject
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.model.floor import SeatOnFloor
from olympiad.marshal.web.desk.feed import Feed
from olympiad.marshal.web.model.requests import FollowFloor, FollowStandings

_MOST_ROUNDS = 16
_RETURN_SECONDS = 3 * 60
"""How long the seats that `grade` has displaced may take to come back."""
_USAGE_STEP = 2**30 / 10
_TIMES: Final = ("loggedIn", "seen", "saved")


class DeskFeeds:
    def __init__(self, floor: Floor, grading: Grading) -> None:
        graded_at = -inf

        def on_the_map() -> JsonObject:
            nonlocal graded_at
            if grading.book.being_graded():
                graded_at = time.monotonic()
            is_grading = time.monotonic() < graded_at + _RETURN_SECONDS
            return {seat: _as_shown(row, is_grading) for seat, row in floor.seats().items()}

        seats = Feed(on_the_map)

        @lru_cache(_MOST_ROUNDS)
        def of_round(round: str) -> Feed:
            return Feed(lambda: _by_home(grading.standings(round)))

        self.routes = [
            FollowFloor.handled_by(lambda it: seats.changes(it.since)),
            FollowStandings.handled_by(lambda it: of_round(it.round).changes(it.since)),
        ]


def _as_shown(seat: SeatOnFloor, is_grading: bool) -> JsonObject:
    """Round a seat's figures as the desk does, or every seat would change every second."""
    times = {name: at // 60 * 60 for name in _TIMES if (at := seat[name])}
    usage = {
        name: [round(round(used / _USAGE_STEP) * _USAGE_STEP), limit]
        for name, (used, limit) in seat["usage"].items()
    }
    why = {"givesWay": True} if is_grading and seat["down"] else {}
    return {**seat, **times, **why, "usage": usage, "lost": ceil(seat["lost"] / 60) * 60}


def _by_home(standings: Mapping[str, Any]) -> JsonObject:
    """A patch replaces a list whole, so the rows become an object, with their order beside it."""
    rows = {row["home"]: row for row in standings.get("rows", ())}
    return {**standings, "rows": rows, "order": list(rows)}
