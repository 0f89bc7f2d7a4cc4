"""The steward's requests about marks and appeals, put together."""

from collections.abc import Callable

from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.jury.reports import Reports
from olympiad.marshal.marking.appeals import Appeals
from olympiad.marshal.marking.cases import Cases
from olympiad.marshal.marking.marks import Marks
from olympiad.marshal.marking.model import requests
from olympiad.marshal.marking.model.replies import Agenda
from olympiad.marshal.marking.review import Review


class Marking:
    def __init__(self, lookup: Lookup, reports: Reports, catch_up: Callable[[], None]) -> None:
        self._marks = marks = Marks(lookup, catch_up)
        self._appeals = appeals = Appeals(lookup)
        self.routes = [
            requests.OpenScript.handled_by(marks.open),
            requests.ListMarkedTasks.handled_by(lambda _: marks.marked_tasks()),
            requests.GiveMarks.handled_by(marks.give),
            requests.OpenCase.handled_by(Cases(lookup, reports, marks, appeals).open),
            requests.GetOwnResults.handled_by(Review(lookup).own_results),
            requests.MakeAppeal.handled_by(appeals.make),
            requests.AnswerAppeal.handled_by(appeals.answer),
        ]

    def agenda(self) -> Agenda:
        return Agenda(piles=self._marks.piles(), appeals=self._appeals.every())
