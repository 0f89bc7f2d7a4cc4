"""The gate over HTTP, asked as Traefik asks it."""

import errno
import socket
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2
import pytest

from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.keys import FIRST
from olympiad.marshal.hall.model.protocol import COOKIE, STAFF_HEADER
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.web import connections
from olympiad.marshal.web.tally import SINGLY
from olympiad.marshal.web.words import WORDS
from tests.marshal.gates import KEYS, NO_REUSE, running_gate
from tests.waiting import eventually

DESK, ELSEWHERE = "192.0.2.1", "192.0.2.2"
PLACES = {
    "seat-01": Place("anna", True, 0),
    "seat-02": Place("boris", True, 0, DESK),
    "jury-01": Place("judge", False, 0),
}
HALL_SPEC = HallSpec(
    "Final <b>", "hall.test", 443, PLACES, (Round("final", 3600),), Keeping(1, 1, 1)
)
A_PAGE = {"Sec-Fetch-Dest": "document"}


class Laptop:
    def __init__(self, gate, http):
        self._gate, self._http = gate, http

    def get(self, path, seat="seat-01", headers=(), issue=FIRST):
        home = PLACES[seat].home if seat in PLACES else ""
        cookie = {"Cookie": f"{COOKIE}={KEYS.cookie(home, issue)}"} if issue else {}
        headers = _forwarded(seat, DESK) | cookie | dict(headers)
        return self._http.get(self._gate.url + path, headers=headers)

    def asks(self, line="GET /api/kernels", headers=(), **how):
        method, uri = line.split()
        request = {"X-Forwarded-Method": method, "X-Forwarded-Uri": uri}
        return self.get("/ask", headers=request | dict(headers), **how)

    def types(self, seat, password, address=DESK):
        form, headers = {"seat": seat, "password": password}, _forwarded("login", address)
        return self._http.post(f"{self._gate.url}/", data=form, headers=headers)

    def enters(self, seat="seat-01", address=DESK, headers=()):
        form = {"password": KEYS.password(PLACES[seat].home)}
        headers = _forwarded(seat, address) | dict(headers)
        return self._http.post(f"{self._gate.url}/_olympiad/login", data=form, headers=headers)


def _forwarded(host, address):
    return {"X-Forwarded-Host": f"{host}.hall.test", "X-Forwarded-For": address}


@contextmanager
def a_gate_that_knows_the_hall():
    with running_gate() as gate:
        eventually(lambda: gate.view.state, 10, 0.01)
        yield gate


@pytest.fixture
def gate(fake_api):
    fake_api.deploy(HALL_SPEC)
    with a_gate_that_knows_the_hall() as gate:
        yield gate


@pytest.fixture(scope="module")
def http():
    with httpx2.Client(trust_env=False, timeout=30, limits=NO_REUSE) as client:
        yield client


@pytest.fixture
def laptop(gate, http):
    return Laptop(gate, http)


@pytest.fixture
def full_disk(monkeypatch):
    plain = Path.open

    def refuse(path, mode="r", *more, **options):
        if "w" not in mode:
            return plain(path, mode, *more, **options)
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    return lambda: monkeypatch.setattr(Path, "open", refuse)


def journal(fake_api, count):
    eventually(lambda: len(fake_api.entries) >= count, 10, 0.01)
    return sorted(fake_api.entries, key=lambda entry: entry["at"])


@pytest.mark.parametrize("typed", ["1", "01", "Seat 1", " SEAT-01 "])
def test_a_slip_may_be_typed_loosely(laptop, typed):
    answer = laptop.types(typed, KEYS.password("anna").upper().replace("-", " "))
    assert answer.status_code == 307
    assert answer.headers["Location"] == "https://seat-01.hall.test/_olympiad/login"


def test_a_login_sets_a_guarded_cookie_and_is_noted_once(fake_api, laptop):
    staff = {STAFF_HEADER: KEYS.staff_pass("boris")}
    answers = [laptop.enters(), laptop.enters(), laptop.enters("seat-02", ELSEWHERE, staff)]
    cookie = answers[0].headers.get_list("Set-Cookie")[0]
    assert cookie.startswith(f"{COOKIE}={KEYS.cookie('anna', FIRST)};")
    assert {"HttpOnly", "Secure"} <= set(cookie.split("; "))
    noted = [(each["kind"], each["home"], each["address"]) for each in journal(fake_api, 2)]
    assert noted == [("login", "anna", DESK), ("check", "boris", ELSEWHERE)]


def test_what_was_typed_comes_back_as_text(laptop):
    answer = laptop.types('"><script>', "guess")
    assert answer.status_code == 403
    assert "<script>" not in answer.text
    assert "Final &lt;b&gt;" in answer.text


def test_guessing_is_slowed_for_the_guesser_alone(laptop):
    guesses = [laptop.types("1", "guess", ELSEWHERE).status_code for _ in range(6)]
    assert guesses == [403] * 5 + [429]
    right = [laptop.types("1", KEYS.password("anna"), each) for each in (ELSEWHERE, DESK)]
    assert [answer.status_code for answer in right] == [429, 307]


def test_a_seat_keeps_to_its_desk(fake_api, laptop):
    assert [laptop.enters("seat-02", each).status_code for each in (ELSEWHERE, DESK)] == [403, 303]
    assert [entry["kind"] for entry in journal(fake_api, 2)] == ["wrong desk", "login"]
    assert laptop.asks(seat="seat-02", headers={"X-Forwarded-For": ELSEWHERE}).status_code == 421


def test_guesses_from_many_addresses_make_few_entries(fake_api, laptop):
    for host in range(3, 60):
        assert laptop.types("1", "guess", f"192.0.2.{host}").status_code == 403
    laptop.enters()
    eventually(lambda: any(entry["kind"] == "login" for entry in fake_api.entries), 10, 0.01)
    kinds = [entry["kind"] for entry in journal(fake_api, SINGLY + 1)]
    assert kinds == ["wrong password"] * SINGLY + ["login"]


def test_a_login_is_answered_while_its_entry_cannot_be_sent(fake_api, laptop, monkeypatch):
    send = journal_queue.send
    monkeypatch.setattr(journal_queue, "send", lambda name, text: send(name, text, timeout=600))
    fake_api.answering.clear()
    assert [laptop.enters(seat).status_code for seat in PLACES] == [303] * 3
    assert eventually(lambda: list(journal_queue.SCRATCH.glob("entry-*.json")), 10, 0.01)
    fake_api.answering.set()
    assert [entry["seat"] for entry in journal(fake_api, 3)] == list(PLACES)


def test_with_a_full_disk_and_no_api_server_a_login_works_and_is_noted_later(
    fake_api, laptop, full_disk
):
    full_disk()
    fake_api.failing, before, tried = 500, time.time(), len(fake_api.requests)
    assert laptop.enters().status_code == 303
    eventually(lambda: len(fake_api.requests) > tried + 1, 10, 0.01)
    fake_api.failing, mended = None, time.time()
    (entry,) = journal(fake_api, 1)
    assert before < entry["at"] < mended


def test_a_gate_that_restarts_with_no_api_server_goes_on_from_what_it_knew(fake_api, gate, http):
    gate.start()
    eventually(lambda: "a test" in (journal_queue.SCRATCH / "state.json").read_text(), 10, 0.01)
    fake_api.failing = 500
    with a_gate_that_knows_the_hall() as again:
        assert Laptop(again, http).asks().status_code == 200


def test_but_not_from_a_state_that_a_full_disk_left_behind(fake_api, gate, http, full_disk):
    gate.start()
    eventually((journal_queue.SCRATCH / "state.json").exists, 10, 0.01)
    full_disk()
    gate.give("pause")
    eventually(lambda: not (journal_queue.SCRATCH / "state.json").exists(), 10, 0.01)
    fake_api.failing = 500
    with running_gate() as again:
        assert Laptop(again, http).asks().status_code == 503


def test_only_a_running_round_earns_the_token_but_the_jury_always_does(gate, laptop):
    refusal = laptop.asks()
    assert (refusal.status_code, refusal.json()) == (423, {"message": WORDS["en"]["refused"]})
    assert "Authorization" not in refusal.headers
    sent_on = laptop.asks("GET /lab", A_PAGE).headers["Location"]
    assert sent_on == "https://seat-01.hall.test/_olympiad/wait"
    assert WORDS["en"]["waiting"] in laptop.get("/_olympiad/wait").text
    assert laptop.asks(seat="jury-01").status_code == 200
    gate.start()
    assert laptop.asks().headers["Authorization"] == f"token {KEYS.token('anna')}"
    assert laptop.get("/_olympiad/wait").headers["Location"] == "/lab"


def test_a_reissue_ends_one_seats_logins(gate, laptop):
    gate.start()
    gate.give("reissue", home="anna")
    assert [laptop.asks(seat=seat).status_code for seat in ("seat-01", "seat-02")] == [403, 200]
    assert laptop.get("/_olympiad/now").status_code == 403
    assert WORDS["en"]["slip"] in laptop.get("/_olympiad/wait").text
    assert (laptop.enters().status_code, laptop.asks(issue=(0, 1)).status_code) == (403, 200)


def test_a_page_is_told_its_own_time_and_when_its_files_are_another_rounds(gate, laptop):
    def told(*keys, **how):
        return [laptop.get("/_olympiad/now", **how).json()[key] for key in keys]

    gate.start()
    gate.give("pause")
    gate.give("extend", home="boris", seconds=60)
    (own,), (extended,) = told("seconds"), told("seconds", seat="seat-02")
    assert extended - own == pytest.approx(60)
    assert told("phase", "round", "home") == ["paused", "final", "anna/0"]
    gate.give("end")
    gate.give("reset")
    assert told("phase", "round", "home", issue=(1, 0)) == ["waiting", None, "anna/1"]
    assert told("phase", "round", "home", seat="jury-01") == ["open", None, "judge/0"]


@pytest.mark.parametrize("language", WORDS)
def test_a_seat_that_is_away_is_never_a_success(gate, laptop, language):
    gate.start()
    speaks, words = {"Accept-Language": f"xx, {language}-XX"}, WORDS[language]
    page, call = (laptop.get("/away", headers=speaks | how) for how in (A_PAGE, {}))
    assert (page.status_code, call.status_code) == (503, 503)
    assert words["away"] in page.text
    assert call.json() == {"message": words["away"]}
    assert laptop.get("/away", "seat-99").status_code == 404


def test_no_connection_is_kept_for_long_whether_it_is_used_or_not(gate, monkeypatch):
    """One that Traefik made to another worker's gate must be gone before that worker is."""
    with httpx2.Client(trust_env=False) as http:
        assert http.get(f"{gate.url}/ready").headers["Connection"] == "close"
        assert "Connection" not in http.get(f"{gate.url}/ask").headers
        eventually(lambda: http.get(f"{gate.url}/ask").headers.get("Connection") == "close", 20)
    monkeypatch.setattr(connections, "UNUSED_SECONDS", 0.1)
    with connected_to(gate) as unused:
        assert unused.recv(1) == b""


def test_a_first_request_may_come_later_than_an_idle_connection_is_kept(gate, monkeypatch):
    """As when Traefik or the gate gets no CPU for a while. Traefik would answer 500."""
    monkeypatch.setattr(connections, "UNUSED_SECONDS", 600)
    with connected_to(gate) as late, connected_to(gate) as prompt:
        for connection in (prompt, late):
            connection.sendall(b"GET /ask HTTP/1.1\r\nHost: gate\r\n\r\n")
            with connection.makefile("rb") as until_closed:
                assert until_closed.read().startswith(b"HTTP/1.1 ")


def connected_to(gate):
    return socket.create_connection(("127.0.0.1", httpx2.URL(gate.url).port), timeout=20)
