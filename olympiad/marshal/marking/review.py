"""The steward's answer to a contestant who looks at their results in review."""

import time
from typing import NamedTuple

from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.model.standings import table_as_it_counts
from olympiad.marshal.marking.model.own_results import RoundResults
from olympiad.marshal.marking.model.replies import OwnResults
from olympiad.marshal.marking.model.requests import GetOwnResults
from olympiad.marshal.storage import share

FRESH_SECONDS = 3
"""A whole hall asks at once, and a table is worked out for all of them together."""


class _Kept(NamedTuple):
    round: str
    results: RoundResults
    until: float


class Review:
    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._book = lookup, lookup.book
        self._kept: _Kept | None = None

    def own_results(self, request: GetOwnResults) -> OwnResults:
        """One contestant's results.

        Points are shown only once `grade` has begun, since until then the round may reopen.
        """
        book, state, started = self._book, self._lookup.state, self._lookup.started(request.round)
        home = share.place_of(request.seat, state).home
        if not self._has(started.name):
            book.summarise(started.name)
        with book.lock:
            if not (kept := self._has(started.name)):
                every = self._lookup.started_rounds().values()
                table = table_as_it_counts(book, started, every, state.planned.disqualified)
                results = RoundResults(
                    book, started.name, table, has_points=started.name in book.grading
                )
                kept = self._kept = _Kept(started.name, results, time.monotonic() + FRESH_SECONDS)
            return kept.results.of(home)

    def _has(self, round: str) -> _Kept | None:
        kept = self._kept
        return kept if kept and kept.round == round and time.monotonic() < kept.until else None
