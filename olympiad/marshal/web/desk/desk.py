"""The staff's desk: logging in, and what it shows. actions.py has what it can do."""

import secrets
from contextlib import suppress
from functools import cached_property
from typing import Any

from tornado import web

from olympiad.marshal.api.model.request import NoAnswer
from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.clock.model.seat_orders import LogOut
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.hall.model.hall_spec import DESK_HOST, STAFF_ROLES
from olympiad.marshal.hall.model.keys import desk_home, same
from olympiad.marshal.hall.model.protocol import DESK_COOKIE
from olympiad.marshal.journal.model.entries import DeskLogin
from olympiad.marshal.messages.model.text import LONGEST_FROM_STAFF, LONGEST_VERSIONS
from olympiad.marshal.web.desk.actions import ACTIONS
from olympiad.marshal.web.desk.desk_clock import desk_clock
from olympiad.marshal.web.desk.roster import Roster
from olympiad.marshal.web.desk.staff import Staff
from olympiad.marshal.web.handler import Page
from olympiad.marshal.web.json_page import JsonPage
from olympiad.marshal.web.model.requests import FollowFloor
from olympiad.marshal.web.seat.login import typed_password


class AtTheDesk(Page):
    def prepare(self) -> None:
        if self.seat != DESK_HOST:
            raise web.HTTPError(404)
        self.require_the_venue()
        # A seat's page is of the same site, so its requests have cookies.
        if self.asked.is_foreign:
            raise web.HTTPError(403)

    @cached_property
    def session(self) -> tuple[str, str] | None:
        """The staff login and session id in the cookie, or None if it is false or ended."""
        cookie, clock = self.get_cookie(DESK_COOKIE) or "", self.state.recorded
        name, session, *_ = *cookie.split(":"), ""
        if name not in self.state.spec.staff or session in clock.logouts.get(desk_home(name), ()):
            return None
        is_ours = same(cookie, self.gate.keys.desk_cookie(name, session, clock.reissues))
        return (name, session) if is_ours else None

    @property
    def login(self) -> str | None:
        return self.session[0] if self.session else None


class Desk(AtTheDesk):
    def get(self) -> None:
        self.remember_language()
        if self.login:
            self.show("desk/desk.html")
        else:
            self.show("desk/login.html", trouble="", name=self.get_argument("name", "")[:60])

    async def post(self) -> None:
        gate, name = self.gate, self.get_body_argument("name", "")[:60].lower()
        if self.get_body_argument("leave", ""):
            self.clear_cookie(DESK_COOKIE, secure=True)
            if self.session:
                name, session = self.session
                await gate.log_outs.give(LogOut(by=name, home=desk_home(name), session=session))
            return self.redirect("/", status=303)
        is_known, reissues = name in self.state.spec.staff, self.state.recorded.reissues
        who = self.asked.address, "desk", is_known and name
        right = gate.keys.desk_password(name, reissues)
        if gate.throttle.wait(who, self.now):
            return self.show("desk/login.html", 429, trouble="slow", name=name)
        if not (same(typed_password(self), right.replace("-", "")) and is_known):
            gate.throttle.failed(who, self.now)
            return self.show("desk/login.html", 403, trouble="desk wrong", name=name)
        gate.outbox.add(**DeskLogin(by=name, address=self.asked.address).stored())
        cookie = gate.keys.desk_cookie(name, secrets.token_hex(8), reissues)
        self.set_cookie(DESK_COOKIE, cookie, httponly=True, secure=True, samesite="Strict")
        return self.redirect("/", status=303)


class DeskApi(AtTheDesk, JsonPage):
    NOT_THROUGH = "desk not through"

    def prepare(self) -> None:
        super().prepare()
        if not self.login:
            raise web.HTTPError(403)
        role = self.state.spec.staff[self.login]
        rank = STAFF_ROLES.index(role)
        self._may = [name for name, each in ACTIONS.items() if STAFF_ROLES.index(each.role) <= rank]
        self._staff = Staff(self.login, role, self)


class DeskNow(DeskApi):
    """What a desk asks every second, naming its versions of the roster, board and floor."""

    async def get(self) -> None:
        floor = None
        with suppress(NoAnswer, Refused):
            floor = await ask(self.gate.view, FollowFloor(since=self.get_argument("floor", "")), 3)
        state = self.state
        clock = state.clock(self.now)
        roster, book = self.gate.roster, self.gate.view.languages.book
        if not roster or roster.clock is not clock or roster.phrasebook is not book:
            roster = self.gate.roster = Roster(state.at(self.now), clock, book)
        board = self.gate.view.messages.board.changes(self.get_argument("board", ""))
        told: dict[str, Any] = {"me": self.login, "role": self._staff.role, "may": self._may}
        told |= {
            **desk_clock(state, self.now),
            "longest": LONGEST_FROM_STAFF,
            "longestVersions": LONGEST_VERSIONS,
            "changes": {
                "roster": vars(roster.changes(self.get_argument("roster", ""))),
                "board": vars(board),
                "floor": floor and vars(floor),
            },
        }
        self.write(told | self.words_if_lacking())


class DeskAction(DeskApi):
    async def post(self) -> None:
        if (action := self.given("action")) not in self._may:
            raise Declined("not allowed", "your role may not do that")
        self.write({"result": await ACTIONS[action].do(self._staff)})
