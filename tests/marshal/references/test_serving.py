"""The references' host over HTTP: its own server, and what the gate answers there."""

import http.client
import subprocess
import time
from dataclasses import replace
from types import SimpleNamespace

import httpx2
import pytest

from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place
from olympiad.marshal.hall.model.kube_objects import OWN_PODS
from olympiad.marshal.hall.model.protocol import COOKIE, DESK_COOKIE
from olympiad.marshal.references import following, server, shelf
from olympiad.marshal.references.model.catalogue import CATALOGUE, LIST_PAGE
from olympiad.marshal.web.seat.door import password_of
from tests.marshal.floor import STAFF, running_steward
from tests.marshal.gates import KEYS, NO_REUSE, running_gate
from tests.marshal.references.served import running_library
from tests.marshal.served import own_pod
from tests.staff.push.conftest import write
from tests.waiting import eventually

PLACES = {"seat-01": Place("anna", True, 1), "seat-02": Place("boris", True, 1, "203.0.113.7")}
SPEC = HallSpec("Final", "hall.test", 443, PLACES, (), Keeping(1, 1, 1), staff=STAFF)
SITE = {"g/index.html": "first", "g/api/index.html": "api", "g/a.js": "1", "g/я.txt": "я"}
A_PAGE = {"Sec-Fetch-Dest": "document"}


@pytest.fixture
def hall(fake_api, monkeypatch, tmp_path):
    monkeypatch.setattr(following, "EVERY_SECONDS", 0.05)
    fake_api.deploy(SPEC)
    with (
        running_steward(fake_api, monkeypatch, tmp_path / "homes", tmp_path / "marshal") as steward,
        running_gate() as gate,
        running_library(steward, gate) as library,
        httpx2.Client(trust_env=False, limits=NO_REUSE) as client,
    ):

        def ask(url, headers=(), host="references", method="GET", address="192.0.2.1"):
            sent = {"X-Forwarded-Host": f"{host}.hall.test", "X-Forwarded-For": address}
            return client.request(method, url, headers=sent | dict(headers))

        def push(files):
            write(tmp_path / "event", files)
            library.push(tmp_path / "event")

        def now():
            cookie = password_of(PLACES["seat-01"], gate.view.state.clock(time.time()), KEYS)[1]
            headers = {"Cookie": f"{COOKIE}={cookie}"}
            return ask(f"{gate.url}/_olympiad/now", headers, "seat-01").json()

        eventually(lambda: gate.view.state, 10, 0.02)
        yield SimpleNamespace(
            file=lambda path, *more, **how: ask(library.url + path, *more, **how),
            page=lambda path, *more, **how: ask(gate.url + path, *more, **how),
            push=push,
            serve=steward.serve,
            now=now,
            view=gate.view,
            url=library.url,
        )


def test_with_no_references_nothing_is_listed_or_started(hall, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a server was started"))
    (empty := shelf.Shelf()).look()
    empty.supervise()
    assert "references" not in hall.now()
    assert "is not in the references" in hall.page(f"{LIST_PAGE}?missing=1").text


def test_a_seat_is_told_the_links_and_keeps_them_while_the_steward_is_away(hall, fake_api):
    hall.push({"<b>a#b/index.html": ""})
    links = [{"title": "<b>a#b", "url": "https://references.hall.test/%3Cb%3Ea%23b/index.html"}]
    assert hall.now()["references"] == links
    assert hall.file("/%3Cb%3Ea%23b/index.html").status_code == 200
    assert ">&lt;b&gt;a#b</a>" in hall.page(LIST_PAGE).text
    hall.serve(*shelf.Shelf().routes)  # A new steward, which has not read the share yet.
    time.sleep(4 * following.EVERY_SECONDS)
    fake_api.put(OWN_PODS, own_pod("steward-1", "steward", ready=False))
    eventually(lambda: not hall.view.steward, 10, 0.02)
    time.sleep(4 * following.EVERY_SECONDS)
    assert hall.now()["references"] == links
    away = hall.page("/away")
    assert (away.status_code, "cannot be reached just now" in away.text) == (503, True)


def test_files_are_served_as_a_static_site_and_a_push_shows_in_the_next_page(hall):
    hall.push(SITE)
    for path, text in {"/g/": "first", "/g/api/": "api", "/g/я.txt": "я"}.items():
        assert hall.file(path).text == text
    assert hall.file("/g/api").headers["Location"] == "/g/api/"
    assert hall.file("/g/я.txt").headers["Content-Type"] == "text/plain; charset=utf-8"
    assert hall.file("/g/a.js?v=1").headers["Cache-Control"] == "max-age=300"
    assert hall.file("/g/", {"Range": "bytes=1-2"}).text == "ir"
    first = hall.file("/g/?v=1")
    assert first.headers["Cache-Control"] == "no-cache"
    had = {"If-None-Match": first.headers["Etag"]}
    assert hall.file("/g/", had).status_code == 304
    hall.push({"g/index.html": "FIRST"})
    assert hall.file("/g/", had).text == "FIRST"


def test_every_answer_has_the_policy_and_a_person_is_sent_to_the_list(hall):
    hall.push(SITE)
    answers = {
        200: hall.file("/g/"),
        301: hall.file("/g"),
        302: hall.file("/g/none.html", A_PAGE),
        403: hall.file("/g/a.js", {"Service-Worker": "script"}),
        404: hall.file("/g/none.png"),
        405: hall.file("/g/", method="PUT"),
    }
    for status, answer in answers.items():
        assert answer.status_code == status
        assert {name: answer.headers[name] for name in server.HEADERS} == server.HEADERS
    missing = hall.page(answers[302].headers["Location"])
    assert (missing.status_code, "is not in the references" in missing.text) == (404, True)
    assert hall.file("/", A_PAGE).headers["Location"] == LIST_PAGE


@pytest.mark.parametrize("up", ["/..", "/g/../..", "/%2e%2e", "/g%2f..%2f..", "/{share}", "/g/out"])
def test_nothing_else_of_the_share_is_served(hall, up):
    hall.push(SITE)
    (own := shelf.folder().parent).joinpath("answers.csv").write_text("the answers")
    (shelf.folder() / "g/out").symlink_to(own)
    connection = http.client.HTTPConnection(hall.url.removeprefix("http://"))
    connection.request("GET", f"{up.format(share=own)}/answers.csv")
    answer = connection.getresponse()
    assert (answer.status, answer.read()) == (403, b"")
    connection.close()


def test_the_gates_other_pages_do_not_exist_on_that_host(hall):
    hall.push(SITE)
    staff = {"Cookie": f"{DESK_COOKIE}={KEYS.desk_cookie('cho', 'a', {})}"}
    assert hall.page("/_olympiad/desk/now", staff, "desk").status_code == 200
    for name in ("wall", "now", "wait", "messages", "desk/now", "results", "lab.js"):
        assert hall.page(f"/_olympiad/{name}", staff).status_code == 404
    assert hall.page("/_olympiad/login", method="POST").status_code == 405
    style = hall.page("/_olympiad/shared/page.css").raise_for_status()
    assert "frame-ancestors 'none'" in style.headers["Content-Security-Policy"]


def test_with_login_from_only_the_venue_and_a_seats_own_address_may_read(hall, fake_api):
    hall.push(SITE)
    fake_api.deploy(replace(SPEC, login_from=("192.0.2.0/24",)))
    eventually(lambda: hall.view.state.spec.login_from, 10, 0.02)
    statuses = {"192.0.2.9": 200, "203.0.113.7": 200, "203.0.113.8": 403}
    for address, status in (statuses | {"192.0.2.9, 203.0.113.8": 403, "": 403}).items():
        assert hall.file("/g/", address=address).status_code == status
        assert hall.file(f"/{CATALOGUE}", address=address).status_code == status
        assert hall.page(LIST_PAGE, address=address).status_code == status
    sent_to = hall.file("/g/", A_PAGE, address="203.0.113.8").headers["Location"]
    assert "only from the venue" in hall.page(sent_to, address="203.0.113.8").text
