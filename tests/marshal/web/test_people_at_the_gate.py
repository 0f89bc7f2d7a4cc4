"""The venue's addresses, moves, sanctions and appeals, with a real gate and steward's service."""

import json
import time
from dataclasses import replace

import pytest

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.clock.notifier import notice_for
from olympiad.marshal.clock.timekeeper import Timekeeper
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.keys import FIRST
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.model.protocol import BROWSER_COOKIE, COOKIE, STAFF_HEADER
from olympiad.marshal.history import appeal
from olympiad.marshal.storage import share
from olympiad.marshal.web.seat import door
from tests.marshal.gates import KEYS
from tests.marshal.web.test_desk import PLACES, SPEC, hall, soon  # noqa: F401
from tests.staff.push.conftest import write

INSIDE, OUTSIDE = ({"X-Forwarded-For": address} for address in ("192.0.2.7", "198.51.100.9"))
ANNAS = f"{COOKIE}={KEYS.cookie('anna', FIRST)}"


@pytest.fixture
def venue(hall, fake_api):
    def deploy(**changes):
        fake_api.deploy(spec := replace(SPEC, **changes), None)
        soon(lambda: hall.gate.view.state.spec == spec)

    def log_in(headers):
        form = {"password": KEYS.password("anna")}
        return hall.request("seat-01", "/_olympiad/login", "", headers, data=form)

    def ask(cookie=ANNAS, uri="/api", **headers):
        return hall.request("seat-01", "/ask", cookie, {"X-Forwarded-Uri": uri} | headers)

    def order(action, **given):
        told = hall.desk("cho", action, **{"seat": "seat-01", "reason": "why"} | given).json()
        soon(lambda: len(hall.gate.view.state.orders) == len(fake_api.orders))
        return told

    vars(hall).update(deploy=deploy, log_in=log_in, ask=ask, order=order)
    return hall


def test_from_outside_the_venue_no_slip_cookie_desk_or_wall_works_but_the_staffs_pass(venue):
    venue.gate.start()
    venue.deploy(login_from=("192.0.2.0/24",))
    assert venue.log_in(INSIDE).status_code == 303
    assert "only from the venue" in (refused := venue.log_in(OUTSIDE)).text
    assert "198.51.100.9" in refused.text
    assert soon(lambda: venue.steward.journal("wrong desk"))
    assert [venue.ask(**where).status_code for where in (INSIDE, OUTSIDE)] == [200, 421]
    assert venue.ask(**OUTSIDE, **{STAFF_HEADER: KEYS.staff_pass("anna")}).status_code == 200
    for where, status in ((INSIDE, 200), (OUTSIDE, 403)):
        assert venue.desk("cho", None, where).status_code == status
        assert venue.request("wall", "/_olympiad/wall", "", where).status_code == status


def test_a_move_logs_the_old_desk_out_and_binds_the_new_one_with_the_same_slip(venue):
    venue.gate.start()
    venue.deploy(places=PLACES | {"seat-01": replace(PLACES["seat-01"], ip="192.0.2.7")})
    assert "new laptop's IPv4 address" in venue.order("move", location="spare")["error"]
    assert "IPv4 address" in venue.order("move", location="spare", ip="there")["error"]
    venue.order("move", location="spare", ip="198.51.100.9")
    assert venue.ask(**INSIDE).status_code == venue.log_in(INSIDE).status_code == 403
    cookie = venue.log_in(OUTSIDE).headers.get_list("Set-Cookie")[0].partition(";")[0]
    assert venue.ask(cookie, **OUTSIDE).status_code == 200
    assert venue.shown("roster")["people"]["seat-01"] == {"location": "spare", "ip": "198.51.100.9"}


def test_a_suspended_seat_is_shut_told_to_stop_and_replaced_before_it_resumes(venue, fake_api):
    venue.gate.start()
    assert venue.order("suspend", reason=" ") == {"error": "Give a reason."}
    venue.order("suspend", stopClock="on")
    assert venue.ask().status_code == 423
    assert venue.seat("seat-01", "now").json()["phase"] == "suspended"
    assert venue.seat("seat-02", "now").json()["phase"] == "running"
    notice = notice_for(venue.gate.view.state, PLACES["seat-01"], time.time())
    assert notice["until"] == fake_api.orders[-1]["at"]

    assert venue.order("seat resume") == {"result": {"waiting": True}}
    keeper = Timekeeper(venue.steward.view, [])
    soon(lambda: keeper.keep_time() or not fake_api.get(SEAT_PODS, "seat-01-0"))
    assert fake_api.get(SEAT_PODS, "seat-02-0")
    fake_api.seat("seat-01", born=time.time(), worker="far away")
    soon(lambda: not venue.order("seat resume")["result"]["waiting"])
    assert venue.ask().status_code == 200


def test_two_browsers_on_one_slip_reach_the_desk_and_the_journal(venue, monkeypatch):
    monkeypatch.setattr("olympiad.marshal.hall.model.browsers._OVERLAP_SECONDS", 0)
    venue.gate.start()
    venue.log_in(INSIDE)
    for name in "abab":
        venue.request("seat-01", "/_olympiad/now", f"{ANNAS}; {BROWSER_COOKIE}={name}", INSIDE)
    assert soon(lambda: venue.steward.journal("two browsers"))[0]["addresses"] == ["192.0.2.7"] * 2
    anna, boris = venue.shown("floor").values()
    assert (len(anna["browsers"]), boris["browsers"], boris["loggedIn"]) == (2, [], None)
    assert anna["loggedIn"] <= anna["seen"]


def test_an_appeal_shows_ones_own_frozen_work_in_the_place_of_the_home(venue, monkeypatch):
    cell = {"source": ["a\n", "b"], "outputs": [{"data": {"text/plain": ["1\n", "2"]}}]}
    files = {
        "a b/x#.ipynb": json.dumps({"cells": [cell]}),
        "p.html": "é",
        ".hidden": "",
        "z": "0" * 999,
    }
    write(venue.homes / "anna", files)
    write(venue.homes / "boris", {"his.txt": "no"})
    began = start_order(Round("one", 60), time.time() - 600, lead=0)
    run = record.give(lambda *_: began).recorded.current
    for seat, place in PLACES.items():
        with share.snapshotter(seat, place) as snapshotter:
            snapshotter.pin(share.pin_name(run, run.nominal), place.disk)
    write(venue.homes / "anna", {"p.html": "day two"})
    venue.gate.give("reset")
    cookie = f"{COOKIE}={KEYS.cookie('anna', (1, 0))}"

    def get(uri):
        detour = venue.ask(cookie, uri).headers["Location"]
        return venue.request("seat-01", detour.removeprefix("https://seat-01.hall.test"), cookie)

    assert venue.request("seat-01", "/_olympiad/frozen/files/p.html", cookie).status_code == 423
    venue.order("review", minutes="5", round="one", seat="")
    listing = get("/api/contents?content=1").json()["content"]
    assert [(each["name"], each["type"], each["writable"]) for each in listing] == [
        ("a b", "directory", False),
        ("p.html", "file", False),
        ("z", "file", False),
    ]
    (shown,) = get("/api/contents/a%20b/x%23.ipynb?type=notebook").json()["content"]["cells"]
    assert shown == {"source": "a\nb", "outputs": [{"data": {"text/plain": "1\n2"}}]}
    page = get("/files/p.html")
    assert (page.content.decode(), page.headers["Content-Security-Policy"]) == ("é", "sandbox")
    assert get("/api/contents/p.html/checkpoints").json() == []
    for missing in ("/files/his.txt", "/api/contents/.hidden", "/files/a%20b"):
        assert get(missing).status_code == 404
    monkeypatch.setattr(appeal, "LARGEST", 500)
    assert "hand it back" in get("/api/contents/z").json()["message"]
    assert venue.ask(cookie, "/api/contents/z", **{"X-Forwarded-Method": "PUT"}).status_code == 423
    assert venue.ask(cookie, "/lab").status_code == 200


def test_a_review_loads_no_page_from_a_server_that_its_deadline_is_ending(venue, monkeypatch):
    venue.gate.start(seconds=0, review=600)
    for last_save, status in ((60, 503), (-1, 200)):
        monkeypatch.setattr(door, "LAST_SAVE_SECONDS", last_save)
        assert venue.ask(uri="/lab", **{"Sec-Fetch-Dest": "document"}).status_code == status
