"""The desk, the panel's requests and the wall, over HTTP, with the steward's real service."""

import re
import time
import uuid
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.keys import FIRST
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, OWN_PODS, SEAT_PODS
from olympiad.marshal.hall.model.protocol import COOKIE, DESK_COOKIE
from olympiad.marshal.messages.model.board import MESSAGES
from olympiad.marshal.web import server
from olympiad.marshal.web.desk import feed, order_actions
from olympiad.marshal.web.desk.actions import ACTIONS
from olympiad.marshal.web.seat.login import seat_meant
from tests.marshal.floor import STAFF, Steward, running_steward
from tests.marshal.gates import KEYS, NO_REUSE, running_gate
from tests.waiting import eventually

PLACES = {"seat-01": Place("anna", True, 2**30), "seat-02": Place("boris", True, 2**30)}
SPEC = HallSpec(
    "Final",
    "hall.test",
    443,
    PLACES,
    (Round("final", 3600),),
    Keeping(1, 2**30, 2**20),
    staff=STAFF,
)


def soon(condition):
    return eventually(condition, 10, 0.02)


@pytest.fixture
def hall(fake_api, monkeypatch, tmp_path):
    monkeypatch.setattr(feed, "FRESH_SECONDS", 0)
    fake_api.deploy(SPEC)
    for seat, place in PLACES.items():
        (tmp_path / "homes" / place.home).mkdir(parents=True)
        fake_api.seat(seat, born=time.time() - 60, worker="far away")
    with (
        running_steward(fake_api, monkeypatch, tmp_path / "homes", tmp_path / "own") as steward,
        running_gate() as gate,
        httpx2.Client(base_url=gate.url, trust_env=False, limits=NO_REUSE) as http,
    ):

        def request(host, path, cookie="", headers=(), **body):
            sent = {"X-Forwarded-Host": f"{host}.hall.test", "Cookie": cookie} | dict(headers)
            return http.request("POST" if body else "GET", path, headers=sent, **body)

        def desk(login, action=None, headers=(), query="", **given):
            """Unless `seen` is given, an order comes from someone who knows all and is sure."""
            if action in order_actions.ACTIONS and "seen" not in given:
                given |= {"seen": str(len(fake_api.orders))}
                given |= dict.fromkeys(("again", "reopen", "noTasks"), "yes")
            body = {"json": {"action": action, "id": uuid.uuid4().hex, **given}} if action else {}
            cookie = f"{DESK_COOKIE}={KEYS.desk_cookie(login, 'a', {})}"
            path = "/_olympiad/desk" if action else f"/_olympiad/desk/now?{query}"
            return request("desk", path, cookie, headers, **body)

        def shown(part):
            """The whole of the roster, the board or the floor."""
            changes = desk("ida").json()["changes"][part]
            return changes and changes["patches"][0]

        def seat(name, page, issue=FIRST, **given):
            cookie = f"{COOKIE}={KEYS.cookie(PLACES[name].home, issue)}"
            return request(name, f"/_olympiad/{page}", cookie, **({"json": given} if given else {}))

        soon(lambda: gate.view.state and gate.view.steward)
        yield SimpleNamespace(**locals(), homes=tmp_path / "homes")


def test_a_login_needs_its_own_password_in_either_layout_and_guessing_is_slowed(hall):
    def log_in(name, password):
        return hall.request("desk", "/", data={"name": name, "password": password})

    russian = KEYS.desk_password("jun").translate(
        str.maketrans("acdefhjkmnprtuvwxy", "фсвуарольтзкегмцчн")
    )
    assert DESK_COOKIE in log_in("Jun", russian.upper()).headers["Set-Cookie"]
    assert soon(lambda: hall.steward.journal("desk login"))[0]["by"] == "jun"
    for name, password in (("cho", KEYS.desk_password("jun")), ("x", KEYS.desk_password("x"))):
        assert log_in(name, password).status_code == 403
    assert [log_in("ida", "guess").status_code for _ in range(6)] == [403] * 5 + [429]


def test_no_contestants_login_or_page_reaches_the_desk(hall, fake_api):
    theirs = KEYS.cookie("anna", FIRST)
    for cookie in ("", f"{COOKIE}={theirs}", f"{DESK_COOKIE}=cho:{theirs}", f"{DESK_COOKIE}=cho:"):
        assert hall.request("desk", "/_olympiad/desk/now", cookie).status_code == 403
    for foreign in ({"Origin": "https://seat-01.hall.test"}, {"Sec-Fetch-Site": "same-site"}):
        assert hall.desk("cho", "announce", foreign, text="Hello").status_code == 403
        assert hall.desk("cho", None, foreign).status_code == 403
    chiefs = f"{DESK_COOKIE}={KEYS.desk_cookie('cho', 'a', {})}"
    assert hall.request("seat-01", "/_olympiad/desk/now", chiefs).status_code == 404
    assert not fake_api.items(CONFIG_MAPS, MESSAGES)

    fake_api.deploy(replace(SPEC, staff={"ida": "invigilator"}), None)
    soon(lambda: hall.desk("cho").status_code == 403)


@pytest.mark.parametrize(
    ("login", "may"),
    [
        ("ida", {"claim", "answer"}),
        (
            "jun",
            {
                "claim",
                "answer",
                "announce",
                "withdraw",
                "standings",
                "inspect",
                "rerun",
                "count",
                "overrule",
                "script",
                "mark",
                "appeal",
                "answer appeal",
            },
        ),
    ],
)
def test_a_role_is_refused_all_that_is_not_its_own(hall, fake_api, login, may):
    hall.gate.start()
    assert set(hall.desk(login).json()["may"]) == may
    for action in ACTIONS.keys() - may:
        told = hall.desk(login, action, seat="seat-01", minutes="5", text="Hello").json()
        assert told == {"error": "Your role may not do that."}
    assert len(fake_api.orders) == 1


def test_calls_are_anyones_but_questions_are_the_jurys_and_all_is_journalled(hall):
    hall.seat("seat-01", "messages", text="May I?", task="one").raise_for_status()
    hall.seat("seat-02", "messages", call="water").raise_for_status()
    assert "may not" in hall.desk("ida", "answer", ticket="1-1", text="yes").json()["error"]
    hall.desk("ida", "claim", ticket="2-1").raise_for_status()
    assert "has taken it" in hall.desk("jun", "claim", ticket="2-1").json()["error"]
    hall.desk("jun", "answer", ticket="1-1", text="yes").raise_for_status()
    assert hall.seat("seat-02", "messages").json()["tickets"][0]["claimed"]
    soon(lambda: hall.steward.journal("answer"))
    entries = hall.steward.journal("question", "call", "claim", "answer")
    assert [(each["seat"], each.get("by")) for each in entries] == [
        ("seat-01", None),
        ("seat-02", None),
        ("seat-02", "ida"),
        ("seat-01", "jun"),
    ]


@pytest.mark.parametrize("body", [b"", b"[]", b'{"text": 7}', b"\xff", b"[" * 5000])
def test_a_request_that_makes_no_sense_is_refused_in_words(hall, body):
    cookie = f"{COOKIE}={KEYS.cookie('anna', FIRST)}"
    answer = hall.request("seat-01", "/_olympiad/messages", cookie, content=body)
    assert (answer.status_code, "raise your hand" in answer.json()["error"]) == (400, True)
    assert hall.request("seat-02", "/_olympiad/messages", cookie).status_code == 403


def test_a_question_that_cannot_be_kept_is_not_called_sent(hall, fake_api):
    fake_api.failing = 500
    assert "did not get through" in hall.seat("seat-01", "messages", text="?").json()["error"]
    assert not hall.seat("seat-01", "messages").json()["tickets"]


def test_a_new_cluster_gets_its_board_back_and_a_reset_takes_it_down(hall, fake_api):
    hall.gate.start()
    hall.desk("jun", "announce", text="Hello").raise_for_status()
    (entry,) = soon(lambda: hall.steward.journal("announcement"))
    fake_api.remove(CONFIG_MAPS, entry["id"])
    Steward().write()
    assert fake_api.get(CONFIG_MAPS, entry["id"])

    for kind in ("pause", "end", "reset"):
        hall.gate.give(kind)
    soon(lambda: not fake_api.items(CONFIG_MAPS, MESSAGES))
    assert len(hall.steward.journal("announcement")) == 1


def test_an_order_waits_for_the_seats_counts_once_and_meets_the_clocks_guards(hall, fake_api):
    fake_api.seat("seat-02", ready=False, worker="far away")
    start = {"round": "final", "id": uuid.uuid4().hex, "reason": "all seated"}
    assert hall.desk("cho", "start", **start).json() == {"result": {"waiting": True}}
    assert not fake_api.orders
    for _ in range(2):
        told = hall.desk("cho", "start", **start, regardless="yes").json()
        assert told["result"]["order"]["reason"] == "all seated"
        soon(lambda: hall.gate.view.state.orders)
    assert [(each["by"], each["reason"]) for each in fake_api.orders] == [("cho", "all seated")]
    assert hall.desk("cho", "resume").json() == {"error": "The round is not paused."}
    for minutes in ("0", "-5", "1e9", "٥", "1441", "1,000"):
        assert "number of minutes" in hall.desk("cho", "extend", minutes=minutes).json()["error"]


def test_the_map_shows_time_lost_until_it_is_granted(hall):
    def seat():
        return hall.shown("floor")["seat-01"]

    start = hall.gate.start().current.start
    down = {
        "id": "down-1",
        "kind": "down",
        "seat": "seat-01",
        "home": "anna",
        "why": "",
        "at": start,
    }
    soon(lambda: hall.steward.journal("start"))
    hall.steward.scribe.journal.add([down, down | {"id": "up-1", "kind": "up", "at": start + 0.05}])
    assert soon(lambda: seat()["owed"]) == 60
    hall.desk("cho", "extend", seat="seat-01", minutes="1").raise_for_status()
    soon(lambda: (seat()["owed"], seat()["extra"]) == (0, 60))


def test_the_chief_restarts_a_seat_and_gives_a_new_password(hall, fake_api):
    hall.desk("cho", "restart", seat="seat-02", reason="stuck").raise_for_status()
    assert not fake_api.get(SEAT_PODS, "seat-02-0")
    assert soon(lambda: hall.steward.journal("seat restart"))[0]["by"] == "cho"
    soon(lambda: hall.shown("floor")["seat-02"]["down"])

    told = hall.desk("cho", "reissue", seat="seat-01").json()["result"]
    assert told["password"] == KEYS.password("anna", (0, 1))
    soon(lambda: hall.seat("seat-01", "now").status_code == 403)


def test_with_the_steward_away_the_clock_and_the_queue_work(hall, fake_api):
    hall.gate.start()
    fake_api.remove(OWN_PODS, "steward-1")
    soon(lambda: hall.shown("floor") is None)
    hall.seat("seat-01", "messages", call="fault").raise_for_status()
    hall.desk("cho", "pause").raise_for_status()
    assert hall.desk("cho", "restart", seat="seat-01").status_code == 503
    assert [each["why"] for each in hall.shown("board")["tickets"].values()] == ["fault"]


def test_a_contestant_restores_their_own_file_but_nothing_from_before_a_reset(hall):
    def save(text):
        time.sleep(0.02)
        (hall.homes / "anna/a.py").write_text(text)
        hall.steward.snapshot("seat-01")

    assert "not running" in hall.seat("seat-01", "history").json()["error"]
    hall.gate.start()
    save("practice")
    old = hall.seat("seat-01", "history").json()["files"][0]["versions"][0]["id"]
    for kind in ("pause", "end", "reset"):
        hall.gate.give(kind)
    hall.gate.start("day")
    save("first")
    save("second")

    (file,) = hall.seat("seat-01", "history", (1, 0)).json()["files"]
    assert [each["size"] for each in file["versions"]] == [len("second"), len("first")]
    assert (
        "no longer kept" in hall.seat("seat-01", "history", (1, 0), path="a.py", version=old).text
    )
    first = {"path": "a.py", "version": file["versions"][1]["id"]}
    copy = hall.seat("seat-01", "history", (1, 0), **first).json()["copy"]
    assert (hall.homes / "anna" / copy).read_text() == "first"
    assert soon(lambda: hall.steward.journal("restore"))[0]["by"] == "the contestant"
    assert hall.seat("seat-02", "history", (1, 0)).json() == {"files": []}
    assert "ten seconds" in [hall.seat("seat-01", "history", (1, 0)).text for _ in range(3)][-1]


def test_the_wall_needs_no_login_and_has_nothing_of_any_one_seat(hall):
    hall.gate.start()
    hall.gate.give("extend", home="anna", seconds=600)
    hall.desk("jun", "announce", text="To all")
    hall.desk("jun", "announce", text="To Anna", seat="seat-01")
    hall.seat("seat-01", "messages", text="A hint?")
    hall.desk("jun", "answer", ticket="1-1", text="A hint.", to="all")
    told = hall.request("wall", "/_olympiad/wall?words=en").json()
    assert (told.pop("announcement")["text"], told.pop("seconds") <= 3600) == ("To all", True)
    of_the_reader = {"language", "direction", "edition", "reads"}
    assert told.keys() == {"phase", "round", "isAppeal", "now", "timezone", *of_the_reader}


@pytest.mark.parametrize(
    ("typed", "seat"),
    [
        *(
            (each, "seat-02")
            for each in ("2", "Seat 02", "seat-2", "место 2", "Место №2", "ыуфе-02")
        ),
        ("jury 1", "jury-01"),
        ("seating-1", "seating-01"),
        ("место", ""),
    ],
)
def test_a_seat_is_understood_as_people_type_it(typed, seat):
    assert seat_meant(typed, ["Seat", "Место"]) == seat


def test_a_desk_is_sent_only_what_has_changed(hall):
    def changes(since):
        query = "&".join(f"{name}={each['version']}" for name, each in since.items())
        return hall.desk("ida", query=query).json()["changes"]

    def patches(found):
        return {name: each["patches"] for name, each in found.items() if each["patches"]}

    hall.seat("seat-01", "messages", call="water")
    whole = changes({})
    assert patches(whole).keys() == {"roster", "board", "floor"}
    assert patches(changes(whole)) == {}
    hall.seat("seat-02", "messages", call="fault")
    hall.fake_api.seat("seat-02", ready=False, worker="far away")
    news = soon(lambda: "floor" in (found := patches(changes(whole))) and found)
    assert news.pop("floor") == [{"seat-02": {"down": True}}]
    assert [list(patch["tickets"]) for patch in news.pop("board")] == [["2-1"]]
    assert not news


def test_only_scripts_and_styles_are_served_and_every_one_that_is_named_is(hall):
    folder = Path(server.__file__).parent
    for file in (each for each in folder.rglob("*") if each.is_file()):
        status = hall.http.get(f"/_olympiad/{file.relative_to(folder)}").status_code
        assert status == (200 if file.suffix in (".css", ".js") else 404), file
        if file.suffix in (".html", ".js"):
            for address in re.findall(r'/_olympiad/[\w/]+\.(?:css|js)(?=")', file.read_text()):
                assert hall.http.get(address).status_code == 200, address
    added_by_seats = hall.http.get("/_olympiad/lab.js", follow_redirects=True)
    assert added_by_seats.content == (folder / "seat/lab/lab.js").read_bytes()
