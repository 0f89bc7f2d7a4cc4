"""Logging in: the hall's form, and the cookie that a seat's own address then sets."""

import re
import secrets
from collections.abc import Iterable

from olympiad.marshal.hall.model.keys import same
from olympiad.marshal.hall.model.protocol import BROWSER_COOKIE, COOKIE, PREFIX
from olympiad.marshal.hall.model.round_passwords import valid_passwords
from olympiad.marshal.journal.model import entries
from olympiad.marshal.web.handler import Page
from olympiad.marshal.web.seat import door

_LOGINS_APART_SECONDS = 10
_SAME_KEYS = str.maketrans("йцукенгшщзфывапролдячсмить", "qwertyuiopasdfghjklzxcvbnm")
"""What the Russian layout types, and what the same keys type in the English one."""


def typed_password(page: Page) -> str:
    return re.sub(
        r"[\W_]", "", page.get_body_argument("password", "").lower().translate(_SAME_KEYS)
    )


def seat_meant(typed: str, words_for_a_seat: Iterable[str]) -> str:
    """The seat id that a contestant meant, or an empty string.

    `7`, `Seat 07` and `место №7` all mean seat-07, in either keyboard layout.
    """
    text = typed.lower().strip()
    for word in words_for_a_seat:
        text = re.sub(rf"^{re.escape(word.lower())}(?=[\s№#-]*[0-9]+$)", "", text)
    parts = re.fullmatch(r"([a-z][a-z0-9-]*?)??[\s№#-]*([0-9]+)", text.translate(_SAME_KEYS))
    return f"{parts[1] or 'seat'}-{int(parts[2]):02}" if parts else ""


class Login(Page):
    """The login form at the hall's common address.

    It sets no cookie. It redirects the browser to send the same form to the seat's own address.
    """

    def get(self) -> None:
        self.ask_to_log_in(seat=self.get_argument("seat", "")[:60])

    def post(self) -> None:
        typed = self.get_body_argument("seat", "")[:60]
        self.seat = seat_meant(typed, self.gate.view.languages.book.every("seat").values())
        if self.admits(typed):
            self.redirect(f"{self.asked.origin}{PREFIX}/login", status=307)

    def admits(self, typed: str) -> bool:
        """Whether the password lets them in. If not, the refusal has been sent."""
        gate, who = self.gate, (self.asked.address, self.seat)
        given, clock, venue = (
            typed_password(self),
            self.state.clock(self.now),
            self.state.spec.login_from,
        )
        if self.seat not in self.state.spec.places:
            self.ask_to_log_in(403, "wrong", typed)
        elif gate.throttle.wait(who, self.now):
            self.ask_to_log_in(429, "slow", typed)
        elif not any(
            same(given, each.replace("-", ""))
            for each in valid_passwords(self.place, clock, gate.keys, self.now)
        ):
            self.count_refusal(entries.WrongPassword.kind)
            self.ask_to_log_in(403, "wrong", typed)
        elif not door.is_at_its_location(self.asked, self.place, clock, gate.keys, venue):
            self.count_refusal(entries.WrongLocation.kind)
            self.send_away(typed)
        else:
            return True
        return False

    def count_refusal(self, kind: str) -> None:
        address = self.asked.address
        self.gate.throttle.failed((address, self.seat), self.now)
        self.gate.outbox.tally.count(kind, self.seat, self.place.home, address, self.now)


class Enter(Login):
    def post(self) -> None:
        if not self.admits(self.seat):
            return
        who, last_login = (self.asked.address, self.seat), self.gate.last_login
        if self.now - last_login.get(who, 0) > _LOGINS_APART_SECONDS:
            staff = door.is_staff(self.asked, self.place, self.gate.keys)
            last_login[who] = 0 if staff else self.now
            kind = entries.StaffLogin.kind if staff else entries.Login.kind
            self.gate.outbox.add(kind, seat=self.seat, home=self.place.home, address=who[0])
        _, cookie = door.password_of(self.place, self.state.clock(self.now), self.gate.keys)
        self.set_cookie(COOKIE, cookie, httponly=True, secure=True, samesite="Lax")
        if not self.get_cookie(BROWSER_COOKIE):
            name = secrets.token_hex(8)
            self.set_cookie(BROWSER_COOKIE, name, httponly=True, secure=True, samesite="Lax")
        self.remember_language()
        self.redirect("/lab", status=303)
