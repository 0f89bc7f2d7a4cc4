"""Every request that the steward's pod answers, gathered from each subject."""

from functools import partial

from olympiad.marshal.api.model.request import Route
from olympiad.marshal.assistant import exchange_files
from olympiad.marshal.clock.model.requests import AwaitCuts
from olympiad.marshal.grading import routes as of_grading
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.routes import hall_routes
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import entrants, freeze
from olympiad.marshal.history import routes as of_history
from olympiad.marshal.journal import routes as of_the_journal
from olympiad.marshal.recovery import second_copy
from olympiad.marshal.recovery.model.requests import IsRetired, RestoreBackup, Wipe
from olympiad.marshal.storage import wipe
from olympiad.marshal.tasks import routes as of_tasks
from olympiad.marshal.web.desk.feeds import DeskFeeds

ROUTES = [
    *exchange_files.ROUTES,
    *of_grading.ROUTES,
    *of_history.ROUTES,
    *of_the_journal.ROUTES,
    *of_tasks.ROUTES,
    AwaitCuts.handled_by(lambda request: freeze.await_cuts(request.seat)),
    IsRetired.handled_by(lambda _: wipe.is_retired()),
    RestoreBackup.handled_by(second_copy.restore_backup),
    Wipe.handled_by(lambda request: wipe.wipe(request.former)),
]
"""These need nothing of the steward's memory, so they are answered while it has no duties too."""


def routes_on_duty(view: View, floor: Floor, grading: Grading) -> list[Route]:
    return [
        *exchange_files.ROUTES_ON_DUTY,
        *floor.routes,
        *grading.routes,
        *hall_routes(view, floor, grading),
        *of_history.steward_routes(view, partial(entrants.recorded_by, grading)),
        *DeskFeeds(floor, grading).routes,
    ]
