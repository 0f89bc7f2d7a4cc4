"""A hall with no cluster and no JupyterLab, and the people who open its pages."""

import time
from dataclasses import dataclass, field

from olympiad.marshal.hall.model.hall_spec import DESK_HOST, WALL_HOST, HallSpec
from olympiad.marshal.messages.model.requests import Announce, AnswerTicket
from olympiad.marshal.storage import share
from olympiad.marshal.web.seat.door import password_of
from tests.browser.desk import Desk
from tests.browser.device import Device
from tests.browser.network import ADDRESS, Network
from tests.lab.browser import log_in
from tests.marshal.fake_api import FakeApi
from tests.marshal.floor import Steward
from tests.marshal.gates import KEYS, RunningGate

STAFF = {"ida": "invigilator", "jun": "jury", "joy": "jury", "cho": "chief", "cai": "chief"}
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
RUSSIAN = {"locale": "ru-RU"}


@dataclass
class Hall:
    spec: HallSpec
    api: FakeApi
    gate: RunningGate
    steward: Steward
    network: Network
    browser: object
    pictures: object
    devices: list[Device] = field(default_factory=list)

    def desk(self, login, **options):
        """`options` are those of a Playwright context, such as PHONE and RUSSIAN."""
        page = (device := self._device(options, Desk)).page
        page.goto(self.spec.url(DESK_HOST))
        page.fill("#name", login)
        page.fill("#password", KEYS.desk_password(login))
        page.keyboard.press("Enter")
        device.await_first_answer()
        return device

    def wall(self, **options):
        (device := self._device(options)).page.goto(self.spec.url(WALL_HOST))
        return device

    def panel(self, seat, password=None, **options):
        """The seat's waiting page, which has the whole panel."""
        state, device = self.gate.view.state, self._device(options)
        present, _ = password_of(state.spec.places[seat], state.clock(time.time()), KEYS)
        log_in(device.page, f"{self.spec.url(seat)}/_olympiad/wait", seat, password or present)
        device.part("panel").wait_for()
        return device

    def ask(self, seat, text, task=""):
        """Post a contestant's question, with no browser. Returns the name of its ticket."""
        return self._post(self.board.ask(seat, text, task, time.time()))["ticket"]

    def call(self, seat, why="water"):
        return self._post(self.board.call(seat, why, time.time()))["ticket"]

    def announce(self, text, seat=None):
        self.gate.view.messages.announce(Announce(text=text, seat=seat, by="jun"))

    def answer(self, ticket, text, by):
        self.gate.view.messages.answer(AnswerTicket(ticket=ticket, text=text, to_all=False, by=by))

    def attend(self, seats, **usage):
        """Have the gate report that these seats' browsers are there, and what the seats use."""
        now, view = time.time(), self.gate.view
        view.seen = view.seen | dict.fromkeys(seats, now)
        view.usage = view.usage | {seat: {"at": now, **usage} for seat in seats}

    def push(self, round, *tasks):
        """Put these tasks where the steward keeps those that a start releases."""
        for task in tasks:
            (share.OWN / "staged" / round / task).mkdir(parents=True)

    def given(self, *kinds):
        """The orders of these kinds that have taken effect."""
        return [each for each in self.api.orders if each["kind"] in kinds]

    @property
    def board(self):
        return self.gate.view.messages.board

    def _post(self, message):
        self.gate.view.messages.post(message)
        return message

    def _device(self, options, kind=Device):
        address = f"127.0.1.{len(self.devices) + 1}"
        context = self.browser.new_context(
            extra_http_headers={ADDRESS: address}, **LAPTOP | options
        )
        device = kind(context.new_page(), self.pictures, self.network.connections[address])
        self.devices.append(device)
        return device
