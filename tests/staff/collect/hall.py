"""A hall whose share is a folder, and whose steward is called with no cluster between."""

import io
import json
import time
from contextlib import redirect_stdout
from pathlib import Path

from olympiad.config.plan.credentials import Keyring
from olympiad.errors import OlympiadError
from olympiad.marshal.api import commands
from olympiad.marshal.clock.model.clock import ORDERS, start_order
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.storage import share
from tests.events import SECRET, plan

FIRST_RELEASE = Path(__file__).parent / "first_release"
"""What the first release wrote after two rounds with no reset: a collection, a page, an export."""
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
        """Called before each errand, which it may make fail."""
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

    async def give(self, access, kind, reason, **details):
        self.given.append(kind)

    async def download(self, access, into, **arguments):
        await self.ask_steward(access, "export", into, **arguments)

    async def ask_steward(self, access, name, into=None, **arguments):
        self.before(name, arguments.get("seat"))
        self.exported += [arguments["seat"]] if name == "export" else []
        try:
            with redirect_stdout(io.TextIOWrapper(io.BytesIO())) as printed:
                result = getattr(commands, name)(**json.loads(json.dumps(arguments)))
        except (Refused, OSError) as error:
            raise OlympiadError(str(error)) from None
        data = printed.buffer.getvalue()
        for start in range(0, len(data), 1000):  # Never in step with a tar's blocks.
            into.write(data[start : start + 1000])
        return json.loads(json.dumps(result))
