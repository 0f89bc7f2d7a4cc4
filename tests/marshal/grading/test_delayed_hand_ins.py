"""From the press to the receipt, through a real gate and steward, while that comes and goes.

The seat is a stand-in for seat_hand_in.py, which needs JupyterLab. Its staging is the real one.
"""

import json
import queue
import shutil
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

from olympiad.marshal.clock import notifier
from olympiad.marshal.grading import folders
from olympiad.marshal.grading.hand_ins import intake, relay
from olympiad.marshal.grading.model.requests import GetHandInRules, GetOutcome
from olympiad.marshal.hall.model.protocol import COOKIE
from olympiad.marshal.web.seat.door import password_of
from olympiad.seat.seat_staging import stage
from tests.marshal.gates import KEYS, NO_REUSE, running_gate
from tests.marshal.grading.conftest import ANNA, BORIS
from tests.staff.push.conftest import read, write
from tests.waiting import eventually

PRESSED = {"a.ipynb": "pressed", "src/a.py": "helper"}


def soon(condition):
    return eventually(condition, 15, 0.02)


class Seat(ThreadingHTTPServer):
    def __init__(self, graded):
        super().__init__(("127.0.0.1", 0), Relay)
        self.graded, self.home = graded, graded.home(ANNA)
        self.wishes, self.answers, self.has_room = queue.Queue(), {}, True
        self.while_saving = lambda: True

    def press(self, files=PRESSED):
        write(self.home / "one", files)
        time.sleep(0.02)  # A file's clock is coarser than ours.
        self.wishes.put({"id": (id := uuid.uuid4().hex), "task": "one"})
        return id

    def told(self, id, key):
        return soon(lambda: self.answers.get(id, {}).get(key))

    def kept(self):
        made = self.graded.grading.book.made(("practice", "one"), self.home.name)
        return [read(folders.of_hand_in(each.id)) for each in made]

    def panel(self, **query):
        state = self.gate.view.state
        cookie = password_of(state.spec.places[ANNA], state.recorded, KEYS)[1]
        headers = {"X-Forwarded-Host": f"{ANNA}.x", "Cookie": f"{COOKIE}={cookie}"}
        with httpx2.Client(trust_env=False, limits=NO_REUSE, headers=headers) as http:
            return http.get(f"{self.gate.url}/_olympiad/hand-ins", params=query).json()

    def lose_the_steward(self):
        self.steward, self.gate.view.steward = self.gate.view.steward, None

    def regain_the_steward(self):
        self.gate.view.steward = self.steward


class Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        try:
            self.say(self.server.wishes.get(timeout=0.2))
        except queue.Empty:
            self.say({})

    def do_POST(self):
        if self.given() and self.server.while_saving():
            self.say({"unsaved": []})

    def do_PATCH(self):
        given, home = self.given(), self.server.home
        copy, rules = home / intake.STAGING / given["name"], (given["submit"], given["size"])
        self.say({"staged": self.server.has_room and stage(home / "one", copy, *rules)})

    def do_PUT(self):
        given = self.given()
        if "answer" in given and self.server.answers is not None:
            self.server.answers[given["id"]] = given["answer"]
            self.say({"heard": True})

    def given(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def say(self, answer):
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())


@pytest.fixture
def seat(graded, monkeypatch):
    graded.api.seat(BORIS, worker="far away")
    seat = Seat(graded)
    for client in (relay, notifier):
        monkeypatch.setattr(client, "SEAT_PORT", seat.server_port)
    monkeypatch.setattr(relay, "_RULES_SECONDS", 0.02)
    with seat, running_gate() as seat.gate:
        threading.Thread(target=seat.serve_forever, args=[0.02], daemon=True).start()
        asked, rules = [], graded.grading.contestants.hand_in_rules
        graded.steward.serve(GetHandInRules.handled_by(lambda _: asked.append(1) or rules()))
        soon(lambda: len(asked) > 1)
        yield seat
        seat.shutdown()


def test_what_is_edited_while_the_steward_is_away_is_no_part_of_the_hand_in(seat):
    seat.lose_the_steward()
    id = seat.press()
    assert "go on working" in seat.told(id, "waiting")
    pressed_by = time.time()
    write(seat.home / "one", {"a.ipynb": "edited", "src/b.py": "new"})
    (seat.home / "one/src/a.py").unlink()
    seat.regain_the_steward()
    assert seat.told(id, "at") < pressed_by
    assert seat.kept() == [PRESSED]
    assert seat.panel(press=id) == seat.answers[id]


def edit(folder):
    (folder / "a.ipynb").write_text("edited")


def swap(folder):
    (folder / "src").rename(folder / "unused")
    (folder / "spare").rename(folder / "src")


@pytest.mark.parametrize(
    ("where", "change", "what"),
    [
        ("a full home", edit, "a.ipynb"),
        ("a full home", lambda folder: (folder / "src/b.py").write_text("new"), "src/b.py"),
        ("a full home", lambda folder: (folder / "src/a.py").unlink(), "one/"),
        ("the copy", edit, "a.ipynb"),
        ("the copy", swap, "one/"),
        ("the copy is deleted", edit, "a.ipynb"),
    ],
)
def test_a_change_to_what_waits_declines_it_at_no_cost(seat, monkeypatch, change, what, where):
    monkeypatch.setattr(intake, "GRACE_SECONDS", 0)
    seat.has_room, folder = where != "a full home", seat.home / "one"
    seat.lose_the_steward()
    id = seat.press(PRESSED | {"spare/a.py": "another"})
    assert ("Change nothing" in seat.told(id, "waiting")) is not seat.has_room
    if where == "the copy":
        (folder,) = (seat.home / intake.STAGING).iterdir()
        (seat.home / "one/spare").rename(folder / "spare")
    elif seat.has_room:
        shutil.rmtree(seat.home / ".cache")
    time.sleep(0.02)
    change(folder)
    seat.regain_the_steward()
    refusal = seat.told(id, "refusal")
    assert f"{what} changed after you pressed" in refusal
    (task,) = seat.panel()["tasks"]
    assert (seat.kept(), task["left"], task["declined"][0]["refusal"]) == ([], 3, refusal)


def test_every_press_of_an_outage_is_taken_in_its_order_or_is_declined_aloud(seat, monkeypatch):
    monkeypatch.setattr(relay, "MOST_AT_ONCE", 7)
    seat.graded.push({"task.yaml": "{run: a.ipynb, output: out.csv}"})
    time.sleep(0.3)  # The gate asks for the rules again.
    seat.lose_the_steward()
    ids = []
    for number in range(7):
        ids.append(seat.press({"a.ipynb": f"{number}"}))
        seat.told(ids[-1], "waiting")
    assert "7 of your hand-ins are waiting" in seat.told(seat.press(), "refusal")
    seat.regain_the_steward()
    assert [seat.told(id, "number") for id in ids] == [1, 2, 3, 4, 5, 6, 7]
    assert seat.kept() == [{"a.ipynb": f"{number}"} for number in range(7)]


def test_one_that_waits_outlives_its_gate_its_seat_and_its_deadline(seat):
    seat.lose_the_steward()
    seat.told(id := seat.press(), "waiting")
    soon(lambda: seat.graded.steward.journal("hand-in delayed"))
    seat.answers = None
    seat.graded.end()
    seat.graded.restart_the_steward()  # The gate never finds it again.
    assert seat.kept() == [PRESSED]
    assert seat.graded.ask(GetOutcome(id=relay.id_of_press(seat.home.name, id)))["number"] == 1


def test_a_steward_that_hangs_is_waited_for_and_takes_it_once(seat, monkeypatch):
    monkeypatch.setattr(relay, "PATIENCE_SECONDS", 0.2)
    with intake.share.lock(f"{seat.home.name}.hand-in"):
        seat.told(id := seat.press(), "waiting")
        write(seat.home / "one", {"a.ipynb": "edited"})
        soon(lambda: seat.graded.steward.journal("hand-in delayed"))
    assert seat.told(id, "number") == 1
    seat.graded.settle()
    assert seat.kept() == [PRESSED]


def test_what_was_declined_is_not_taken_later(seat):
    for _ in range(3):
        seat.graded.hand_in()
    seat.lose_the_steward()
    seat.told(id := seat.press(), "waiting")
    seat.regain_the_steward()
    assert "all your attempts" in seat.told(id, "refusal")
    soon(lambda: seat.graded.steward.journal("hand-in delayed"))
    seat.graded.push({"task.yaml": "{run: a.ipynb, output: out.csv, attempts: 9}"})
    seat.graded.restart_the_steward()
    assert len(seat.kept()) == 3


@pytest.mark.parametrize(("files", "key"), [(PRESSED, "number"), ({"b.ipynb": ""}, "refusal")])
def test_when_the_seat_stops_at_its_deadline_the_gate_tells_how_it_ended(seat, files, key):
    def stop():
        seat.graded.end()
        soon(lambda: not seat.gate.view.state.recorded.is_running(time.time()))

    seat.while_saving, seat.answers = stop, None
    id = seat.press(files)
    soon(lambda: seat.graded.grading.contestants.take_delayed() or seat.panel(press=id).get(key))
    assert seat.kept() == [files] * (key == "number")


def test_a_seat_that_cannot_say_that_it_has_saved_uses_no_attempt(seat):
    seat.while_saving = lambda: False
    assert "could not be saved" in seat.told(seat.press(), "refusal")
    assert seat.kept() == []


def test_staging_follows_no_link_and_leaves_nothing_if_it_cannot_be_done(tmp_path):
    write(folder := tmp_path / "one", PRESSED | {"model.bin": "large"})
    (folder / "src/link.py").symlink_to(folder / "a.ipynb")
    assert stage(folder, tmp_path / "copy", ["a.ipynb", "src"], 100)
    assert read(tmp_path / "copy") == PRESSED
    assert not stage(folder, tmp_path / "other", ["a.ipynb", "src"], 3)
    assert not (tmp_path / "other").exists()
