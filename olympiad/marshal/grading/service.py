"""All of the steward's grading, put together: its duties, and the requests that it answers."""

from collections.abc import Callable
from typing import Any

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.folders import discard_drafts
from olympiad.marshal.grading.hand_ins.contestants import Contestants
from olympiad.marshal.grading.jury.jury import Jury
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.jury.reports import Reports
from olympiad.marshal.grading.jury.rulings import Rulings
from olympiad.marshal.grading.jury.trials import Trials
from olympiad.marshal.grading.model import requests
from olympiad.marshal.grading.recorder import Recorder
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.marking.service import Marking
from olympiad.marshal.results.sealing import Sealing


class Grading:
    def __init__(self, view: View, journal: Journal) -> None:
        discard_drafts()
        self.book = book = Book(journal)
        self.recorder = Recorder(view, book)
        self.grader = grader = Grader(view, book)
        self.contestants = contestants = Contestants(view, book, grader)
        lookup, trials = Lookup(view, book), Trials(view, book, grader)
        reports = Reports(lookup, grader, self._catch_up)
        jury, rulings = Jury(lookup, reports, self._catch_up), Rulings(lookup, self._catch_up)
        self._reports, self._marking = reports, Marking(lookup, reports, self._catch_up)
        self.routes = [
            requests.TakeHandIn.handled_by(contestants.hand_in),
            requests.GetOutcome.handled_by(lambda it: contestants.outcome(it.id)),
            requests.GetHandInRules.handled_by(lambda _: contestants.hand_in_rules()),
            requests.ListAttempts.handled_by(lambda it: contestants.attempts(it.seat)),
            requests.ReadPublicLog.handled_by(contestants.public_log),
            requests.ChooseHandIn.handled_by(contestants.choose),
            requests.ListRoundsToGrade.handled_by(lambda _: jury.rounds_to_grade()),
            requests.StartGrading.handled_by(jury.start_grading),
            requests.StopGrading.handled_by(jury.stop_grading),
            requests.CompleteRecords.handled_by(lambda _: jury.complete_records()),
            requests.GetProgress.handled_by(lambda it: reports.progress(it.round)),
            requests.InspectWork.handled_by(reports.inspect),
            requests.RerunHandIns.handled_by(rulings.rerun),
            requests.CountHandIn.handled_by(rulings.count),
            requests.OverruleScore.handled_by(rulings.overrule),
            requests.AnnulTask.handled_by(rulings.annul),
            requests.StartTrials.handled_by(trials.start),
            requests.FollowTrials.handled_by(trials.follow),
            *self._marking.routes,
            *Sealing(lookup, self._catch_up).routes,
        ]
        self.duties: list[tuple[Callable[[], None], float]] = [
            (self.recorder.catch_up, 0.5),
            (contestants.take_delayed, 0.5),
            (contestants.best_live.refresh, 2),
            (grader.make_views, 0.5),
            (grader.budget.enforce, 2),
            (grader.look, 0.2),
        ]
        grader.follow()

    def standings(self, round: str = "") -> dict[str, Any]:
        """All that the desk's pane for the jury shows: a round's table, and what waits for them."""
        return {**self._reports.standings(round), **self._marking.agenda()}

    def _catch_up(self) -> None:
        """Journal all that is pending, so that the jury decides nothing without it."""
        self.recorder.catch_up()
        self.contestants.take_delayed()
