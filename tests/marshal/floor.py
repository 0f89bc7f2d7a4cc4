"""The steward's requests and scribe beside a real gate, on a share in a folder of this machine."""

import time
from contextlib import contextmanager
from functools import cache, partial

from olympiad.marshal import kube
from olympiad.marshal.api.server import Api
from olympiad.marshal.api.streams import start_thread
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.metrics import Metrics
from olympiad.marshal.hall.model.kube_objects import OWN_PODS
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import historian, workers
from olympiad.marshal.history.entrants import recorded_by
from olympiad.marshal.history.routes import steward_routes
from olympiad.marshal.journal.scribe import Scribe
from olympiad.marshal.routes import routes_on_duty
from olympiad.marshal.steward import start_duties
from olympiad.marshal.storage import share
from tests.marshal.served import own_pod, served

STAFF = {"ida": "invigilator", "jun": "jury", "cho": "chief"}


class Steward:
    def __init__(self):
        self.view, self.scribe = View(), Scribe()
        self.view.follow(self.scribe.past_orders)
        self.grading = Grading(self.view, self.scribe.journal)

    def write(self):
        self.scribe.write(self.view.state)
        self.scribe.keep_messages(self.view.state, self.view.messages)

    def journal(self, *kinds):
        return [each for each in self.scribe.journal.entries if each["kind"] in kinds]

    def snapshot(self, seat):
        time.sleep(0.02)  # A file's clock is coarser than ours.
        with share.snapshotter(seat, self.view.state.spec.places[seat]) as snapshotter:
            snapshotter.take(2**20, 100)


@contextmanager
def running_steward(fake_api, monkeypatch, homes, own):
    own.mkdir(exist_ok=True)
    for name, path in {"HOMES": homes, "OWN": own, "JOURNAL": own / "journal.jsonl"}.items():
        monkeypatch.setattr(share, name, path)
    steward = Steward()
    floor = Floor(steward.view, steward.scribe.journal)
    with served(monkeypatch) as marshal_api:
        steward.serve = marshal_api.serve
        steward.serve(*routes_on_duty(steward.view, floor, steward.grading))
        # Tests replace the grading, as a restart would.
        steward.serve(*steward_routes(steward.view, lambda: recorded_by(steward.grading)))
        kube.keep_doing(steward.write, 0.05)
        fake_api.put(OWN_PODS, own_pod("steward-1", "steward"))
        yield steward


def start_the_real_steward(monkeypatch):
    """All its duties, with the historian in this process too. Returns its API at once."""
    monkeypatch.setattr(historian, "supervise", cache(historian._start))
    monkeypatch.setattr(workers, "enable", lambda: None)
    start_thread(partial(start_duties, api := Api(), Metrics()))
    return api
