"""All of the steward's grading, put together: its duties, and the requests that it answers."""

from collections.abc import Callable

from olympiad.marshal.steward.grading.book import Book
from olympiad.marshal.steward.grading.contestants import Contestants
from olympiad.marshal.steward.grading.folders import discard_drafts
from olympiad.marshal.steward.grading.grader import Grader
from olympiad.marshal.steward.grading.jury import Jury
from olympiad.marshal.steward.grading.lookup import Lookup
from olympiad.marshal.steward.grading.rulings import Rulings
from olympiad.marshal.steward.grading.trials import Trials
from olympiad.marshal.steward.journal_file import Journal
from olympiad.marshal.steward.view import View


class Grading:
    def __init__(self, view: View, journal: Journal) -> None:
        discard_drafts()
        self.book = Book(journal)
        self.grader = Grader(view, self.book)
        self.contestants = Contestants(view, self.book, self.grader)
        self.lookup = lookup = Lookup(view, self.book)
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
