"""Sealing a table, and changing the rulebook of a round that has ended."""

import time
from collections.abc import Callable
from dataclasses import asdict

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.model.standings import rounds_with_other_rules, table_of
from olympiad.marshal.results.model import seals
from olympiad.marshal.results.model.entries import RulebookRecorded, Sealed
from olympiad.marshal.results.model.requests import AdoptRulebook, SealResults


class Sealing:
    def __init__(self, lookup: Lookup, catch_up: Callable[[], None]) -> None:
        self._lookup, self._book, self._catch_up = lookup, lookup.book, catch_up
        self.routes = [SealResults.handled_by(self.seal), AdoptRulebook.handled_by(self.adopt)]

    def seal(self, request: SealResults) -> int:
        book, rounds = self._book, self._ended(request.rounds)
        names = [each.name for each in rounds]
        for name in names:
            book.summarise(name)
        with book.lock:
            table = table_of(book, rounds, self._lookup.state.planned.disqualified)
            if seals.checksum(table) != request.sha256:
                raise Refused("the table has changed since it was made; look at it, and seal again")
            if not all(mark.is_settled for row in table.rows for mark in row.marks):
                raise Refused("the table is not final; `olympiad results` says why")
            last = seals.latest(book, names) or {"version": 0, "sha256": None}
            version: int = last["version"]
            if last["sha256"] == request.sha256:
                return version
            if version and not request.reason.strip():
                raise Refused(f"the table differs from its sealed version {version}; give --reason")
            book.write(
                Sealed(
                    round=names[-1],
                    rounds=names,
                    version=version + 1,
                    sha256=request.sha256,
                    table=seals.content_of(table),
                    by=request.by,
                    reason=request.reason.strip() or None,
                )
            )
        return version + 1

    def adopt(self, request: AdoptRulebook) -> list[str]:
        if not request.reason.strip():
            raise Refused("the rules of a round that has ended change only with --reason")
        book, names = self._book, [each.name for each in self._ended(request.rounds)]
        with book.lock:
            for name in (changed := rounds_with_other_rules(book, names, request.rulebook)):
                new = asdict(book.rounds[name].rulebook_after(request.rulebook))
                book.write(
                    RulebookRecorded(round=name, rulebook=new, by=request.by, reason=request.reason)
                )
        return changed

    def _ended(self, names: list[str]) -> list[StartedRound]:
        """Those rounds, in the order in which they were held."""
        self._catch_up()
        rounds = sorted(map(self._lookup.started, {*names} or {""}), key=lambda each: each.start)
        if running := next((each for each in rounds if time.time() < each.last), None):
            raise Refused(f"{running.name} is still running; see `olympiad round status`")
        return rounds
