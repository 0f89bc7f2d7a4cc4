"""All that a juror needs to rule on one entrant's work, for a dialog that follows it."""

from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.jury.reports import Reports
from olympiad.marshal.grading.jury.seen import digest, rulings_on, state_of
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.requests import InspectWork
from olympiad.marshal.grading.model.standings import marks_in
from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.marking.appeals import Appeals
from olympiad.marshal.marking.marks import Marks
from olympiad.marshal.marking.model.replies import Case, RulingLine
from olympiad.marshal.marking.model.requests import OpenCase


class Cases:
    def __init__(self, lookup: Lookup, reports: Reports, marks: Marks, appeals: Appeals) -> None:
        self._lookup, self._reports, self._marks, self._appeals = lookup, reports, marks, appeals

    def open(self, request: OpenCase) -> Case | None:
        """Gather the case, or return None if it has not changed since the request's version.

        The logs are read from the share only if it has changed.
        """
        lookup, book = self._lookup, self._lookup.book
        rules, started = lookup.task(request.task, request.round)
        whose = rules.key, (home := lookup.home(request.seat, started))
        # `seen` is taken before the inspection, so it never names more than the juror is shown.
        with book.lock:
            seen, disqualified = (
                state_of(book, rules, started, home),
                lookup.state.planned.disqualified,
            )
            points = rules.relative and marks_in(book, rules, started, disqualified)[home].points
            if (version := digest(seen, points, book.changed.get(whose), rules)) == request.since:
                return None
            rulings, appeals = rulings_on(book, rules, home), self._appeals.lines(whose)
        return Case(
            **self._reports.inspect(InspectWork(seat=home, task=rules.name, round=rules.round)),
            version=version,
            seen=seen,
            rulings=[_line(book, each) for each in reversed(rulings)],
            appeals=appeals,
            script=self._marks.script_id(rules, home) if rules.is_marked_by_hand else None,
            takesHandIns=bool(rules.submit),
        )


def _line(book: Gradebook, entry: Entry) -> RulingLine:
    made = book.hand_ins.get(entry.get("hand_in", ""))
    which = entry.get("number", made.receipt.number if made else "all")
    return RulingLine(
        at=entry["at"],
        by=entry.get("by"),
        reason=entry.get("reason"),
        kind=entry["kind"],
        what=entry.get("score", which),
        part=entry.get("part"),
    )
