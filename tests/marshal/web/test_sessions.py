"""What ends a password or a session, at the desk and at a seat, and what must not."""

from dataclasses import replace
from http.cookies import SimpleCookie

import pytest

from olympiad.marshal.hall import record
from olympiad.marshal.hall.model import state
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.hall.model.state import RECORD
from olympiad.marshal.hall.staff import StaffLogins
from olympiad.marshal.web.seat import log_out
from tests.marshal.floor import STAFF
from tests.marshal.gates import KEYS
from tests.marshal.web.test_desk import SPEC, hall, soon  # noqa: F401

A_PAGE = {"Sec-Fetch-Dest": "document", "Sec-Fetch-Site": "same-origin"}


def cookie_of(answer):
    given = SimpleCookie(answer.headers.get_list("Set-Cookie")[0]) if answer.is_redirect else {}
    return "".join(f"{name}={each.value}" for name, each in given.items())


class Desk:
    def __init__(self, hall):
        self.hall = hall
        self.restart_the_steward()

    def restart_the_steward(self):
        self.duty = StaffLogins(self.hall.steward.view, self.hall.steward.scribe.journal.entries)

    def deploy(self, staff):
        self.hall.fake_api.deploy(replace(SPEC, staff=staff), None)
        soon(lambda: self.hall.steward.view.state.spec.staff == staff)
        self.duty.reissue_the_removed()
        soon(lambda: self.hall.gate.view.state == record.fetch()[0])

    def password(self, login):
        return KEYS.desk_password(login, record.fetch()[0].recorded.reissues)

    def log_in(self, login, password=None):
        form = {"name": login, "password": password or self.password(login)}
        return cookie_of(self.hall.request("desk", "/", data=form))

    def role(self, cookie):
        return self.hall.request("desk", "/_olympiad/desk/now", cookie).json().get("role")


@pytest.fixture
def desk(hall):
    return Desk(hall)


def test_the_passwords_and_seats_cookies_of_the_last_release_stand(desk):
    desk.deploy(STAFF)
    assert desk.role(desk.log_in("cho", "nm3r-upme-yw3h")) == "chief"
    assert Keys("secret").cookie("anna", (0, 0), 1)[:16] == "35e6b37579b580d2"
    assert record.fetch()[0].orders == ()


def test_a_login_that_is_removed_and_added_again_has_neither_its_password_nor_its_session(desk):
    desk.deploy(STAFF)
    old, session, others = desk.password("cho"), desk.log_in("cho"), desk.log_in("jun")
    unused = desk.password("ida")
    desk.restart_the_steward()
    desk.deploy({"jun": "jury"})
    desk.deploy(STAFF)
    assert (desk.role(session), desk.log_in("cho", old), desk.log_in("ida", unused)) == (
        None,
        "",
        "",
    )
    assert (desk.role(desk.log_in("cho")), desk.role(others)) == ("chief", "jury")


def test_a_login_that_the_last_release_removed_is_known_from_the_journal(desk):
    old = desk.password("cho")
    desk.log_in("cho")
    soon(lambda: desk.hall.steward.journal("desk login"))
    desk.restart_the_steward()
    desk.deploy({"jun": "jury"})
    desk.restart_the_steward()
    desk.deploy({"jun": "jury"})
    desk.deploy(STAFF)
    assert desk.log_in("cho", old) == ""
    assert [order["home"] for order in record.fetch()[0].orders] == ["desk/cho"]


def test_a_rebuilt_cluster_keeps_its_passwords_and_its_ended_sessions(desk):
    desk.deploy(STAFF)
    desk.deploy({"jun": "jury"})
    desk.deploy(STAFF)
    password, ended = desk.password("cho"), desk.log_in("jun")
    desk.hall.request("desk", "/", ended, data={"leave": "1"})
    soon(lambda: desk.hall.steward.journal("log out"))
    desk.hall.fake_api.remove(CONFIG_MAPS, RECORD)
    soon(lambda: desk.hall.fake_api.get(CONFIG_MAPS, RECORD))
    desk.restart_the_steward()
    desk.deploy(STAFF)
    assert (desk.role(desk.log_in("cho", password)), desk.role(ended)) == ("chief", None)


def test_a_lowered_role_holds_at_once_for_an_open_session(desk):
    session = desk.log_in("cho")
    desk.deploy(STAFF | {"cho": "invigilator"})
    pause = {"action": "pause", "id": "a" * 16}
    answer = desk.hall.request("desk", "/_olympiad/desk", session, json=pause)
    assert (desk.role(session), answer.status_code) == ("invigilator", 409)


def test_logging_out_of_the_desk_ends_that_session_alone(desk):
    phone, laptop = desk.log_in("cho"), desk.log_in("cho")
    desk.hall.request("desk", "/", phone, data={"leave": "1"})
    soon(lambda: not desk.role(phone))
    assert desk.role(laptop) == desk.role(desk.log_in("cho")) == "chief"
    name, _, proof = phone.split(":")
    assert not desk.role(f"{name}:another:{proof}")


@pytest.mark.parametrize("limit", [(log_out, "MOST_OF_A_SEAT"), (state, "_CROWDED_ORDERS")])
def test_logging_out_of_a_seat_ends_its_cookie_and_cannot_fill_the_record(hall, monkeypatch, limit):
    monkeypatch.setattr(*limit, 2)
    monkeypatch.setattr(log_out, "_WAIT_SECONDS", 0.3)

    def log_in():
        form = {"password": KEYS.password("anna")}
        return cookie_of(hall.request("seat-01", "/_olympiad/login", data=form))

    def works(cookie):
        return hall.request("seat-01", "/_olympiad/now", cookie).is_success

    def leave(cookie, **headers):
        hall.request("seat-01", "/ask", cookie, A_PAGE | {"X-Forwarded-Uri": "/logout"} | headers)

    leave(cookie := log_in(), **{"Sec-Fetch-Site": "same-site"})  # A link in another seat's page.
    assert works(cookie)
    for _ in range(2):
        cookie = log_in()
        assert works(cookie)
        leave(cookie)
        soon(lambda: not works(cookie))  # noqa: B023
    leave(log_in())
    assert [order["kind"] for order in record.fetch()[0].orders] == ["log out"] * 2
    assert hall.seat("seat-02", "now").is_success
