"""A hall whose share is a folder, and whose steward is called with no cluster between."""

import time
from pathlib import Path

from olympiad.config.plan.credentials import Keyring
from olympiad.marshal import steward
from olympiad.marshal.clock.model.clock import ORDERS, start_order
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.history.model.requests import ExportWork
from olympiad.marshal.history.routes import steward_routes
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.storage import share
from tests.events import SECRET, plan

FIRST_RELEASE = Path(__file__).parent / "first_release"
"""What the first release wrote after two rounds with no reset: a collection and a page."""
ROUNDS = [{"name": name, "duration": "10m", "required": ["solution.py"]} for name in ("one", "two")]


class Hall:
    def __init__(self, api):
        self.plan = plan({"seats.count": 3, "rounds": ROUNDS})
        places = {seat.id: Place(seat.home, True, 2**30) for seat in self.plan.seats}
        self.spec, self.api = HallSpec("", "", 443, places, (), Keeping(60, 2**30, 2**26)), api
        for folder in (share.OWN, *(share.HOMES / place.home for place in places.values())):
            folder.mkdir(parents=True)
        self.journal, self.began = Journal(share.JOURNAL), time.time() - 5000
        self.exported, self.given, self.people = [], [], {}
        self.before = lambda name, seat: None
        """Called before each request, which it may make fail."""
        api.deploy(self.spec)

    def home(self, number):
        return share.HOMES / self.plan.seat(str(number)).home

    def store(self, number):
        return share.store_of(self.home(number).name)

    def write(self, number, files):
        for name, text in files.items():
            (path := self.home(number) / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def note(self, kind, after, number=None, **more):
        """An entry or an order, so many seconds after the hall `began`."""
        seat = number and self.plan.seat(str(number))
        about = {"seat": seat.id, "home": seat.home} if seat else {}
        name = f"{kind}-{len(self.journal.entries)}"
        self.journal.add([{"id": name, "kind": kind, "at": self.began + after, **about, **more}])
        self.api.deploy(self.spec, (e for e in self.journal.entries if e["kind"] in ORDERS))

    def start(self, name="one", after=0, seconds=600):
        order = start_order(Round(name, seconds), self.began + after, lead=0)
        self.note(after=after, **order)

    def freeze(self):
        """Take the homes as they are now for the latest round's, whose deadlines are long past."""
        run = record.fetch()[0].recorded.current
        for seat, place in self.spec.places.items():
            with share.snapshotter(seat, place) as snapshotter:
                for deadline in {run.deadline(), run.deadline(place.home)}:
                    snapshotter.pin(share.pin_name(run, deadline), place.disk)

    def keyring(self):
        return Keyring(SECRET)

    async def clock_of(self, access):
        return record.fetch()[0], time.time()

    async def give_order(self, access, order):
        self.given.append(order.kind)

    async def serving_pods(self, access, server):
        return ["steward"]

    def routes(self):
        """The steward's own, each of which first calls `before`."""

        def watched(kind, handler):
            def handle(request, *body):
                self.before(kind.wire_name, getattr(request, "seat", None))
                self.exported += [request.seat] if kind is ExportWork else []
                return handler(request, *body)

            return kind.handled_by(handle)

        return [watched(*each) for each in (*steward.ROUTES, *steward_routes(None, dict))]
