"""All of the steward's grading, put together: its duties, and the requests that it answers."""

from collections.abc import Callable

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.folders import discard_drafts
from olympiad.marshal.grading.hand_ins.contestants import Contestants
from olympiad.marshal.grading.jury.jury import Jury
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.jury.rulings import Rulings
from olympiad.marshal.grading.jury.trials import Trials
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.journal_file import Journal


class Grading:
    def __init__(self, view: View, journal: Journal) -> None:
        discard_drafts()
        self.book = Book(journal)
        self.grader = Grader(view, self.book)
        self.contestants = Contestants(view, self.book, self.grader)
        self.lookup = lookup = Lookup(view, self.book)
        self.recorder = lookup
        jury = Jury(lookup, self.grader, self.contestants.take_delayed)
        self.requests = self.contestants.requests | jury.requests | Rulings(lookup).requests
        self.requests |= Trials(view, self.book, self.grader).requests
        self.duties: list[tuple[Callable[[], None], float]] = [
            (lookup.catch_up, 0.5),
            (self.contestants.take_delayed, 0.5),
            (self.grader.make_views, 0.5),
            (self.grader.budget.enforce, 2),
            (self.grader.look, 0.2),
        ]
        self.grader.follow()
