"""The best live score so far in each task of the round, which panels show with no name."""

import time

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.model.contestants_view import best_live
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.tasks.model.task_rules import TaskKey


class BestLive:
    """The best live scores. A duty works them out, so no panel's request reads everyone's work."""

    def __init__(self, view: View, book: Book) -> None:
        self._view, self._book = view, book
        self.scores: dict[TaskKey, str | None] = {}

    def refresh(self) -> None:
        book, state, scores = self._book, self._view.state, {}
        started = state.clock(time.time()).current
        rulebook = book.rounds[started.name].rulebook if started else None
        if started and rulebook and rulebook.shows_best_live:
            for rules in book.summarise(started.name):
                with book.lock:
                    scores[rules.key] = best_live(book, rules, state.planned.disqualified)
        self.scores = scores
