"""The steward's answers about the seats as they run."""

import threading
import time

from olympiad.marshal import kube
from olympiad.marshal.api.model.request import Route
from olympiad.marshal.clock.model.checklist import Readiness, ReadReadiness
from olympiad.marshal.clock.model.requests import ReadOwedTime
from olympiad.marshal.errors import Declined
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall import record
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.model.requests import ReportSeats, RestartSeat
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.model.entries import SeatRestart
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.staged import to_release

_LATELY_SECONDS = 90


def hall_routes(view: View, floor: Floor, grading: Grading) -> list[Route]:
    def report(request: ReportSeats) -> dict[str, str]:
        floor.report(request.seen, request.usage, request.browsers)
        lately = time.time() - _LATELY_SECONDS
        return grading.contestants.versions(s for s, at in request.seen.items() if at > lately)

    restarted: set[tuple[str, str]] = set()
    restarting = threading.Lock()

    def restart_once(request: RestartSeat) -> None:
        with restarting:
            if not request.id or (request.id, request.seat) not in restarted:
                restart(request)
                restarted.add((request.id, request.seat))

    def readiness(request: ReadReadiness) -> Readiness:
        seats = {seat: row for seat, row in floor.seats().items() if row["timed"]}
        return Readiness(
            tasks=to_release(request.round),
            down=[seat for seat, row in seats.items() if row["down"]],
            absent=[seat for seat, row in seats.items() if not (row["present"] and row["seen"])],
        )

    def restart(request: RestartSeat) -> None:
        seat, home = request.seat, share.place_of(request.seat, view.state).home
        if not (pod := view.seat_pods.get(f"{seat}-0")):
            raise Declined("no pod", f"{seat} has no pod; run `olympiad up`")
        journal_queue.submit(
            SeatRestart(seat=seat, home=home, by=request.by, reason=request.reason)
        )
        kube.delete_pod(SEAT_PODS, pod["metadata"], grace=10)

    return [
        ReportSeats.handled_by(report),
        RestartSeat.handled_by(restart_once),
        ReadReadiness.handled_by(readiness),
        ReadOwedTime.handled_by(lambda request: floor.owed(record.fetch()[0], request.round)),
    ]
