"""What is taken from a home, when, and what the contestant is told."""

import subprocess
import time

import pytest

from olympiad.marshal.grading.hand_ins import budget, intake
from olympiad.marshal.grading.model.requests import ChooseHandIn, InspectWork
from olympiad.marshal.journal.model import journal
from tests.marshal.grading.conftest import ANNA, BORIS, ended
from tests.staff.push.conftest import read, write


def kept(graded):
    return [read(each) for each in (graded.hall.share / "marshal/grading").glob("hand-ins/*")]


def test_a_receipt_is_for_a_copy_outside_the_home_that_the_journal_has(graded):
    wanted = {"a.ipynb": "mine", "src/ü $x.py": "helper"}
    others = ("notes.txt", "src/.ipynb_checkpoints/a.py", "src/a.txt")
    receipt = graded.hand_in(files=wanted | dict.fromkeys(others, ""), id="hand-in-1")
    command = "sha256sum a.ipynb src/*.py | sha256sum"
    by_hand = subprocess.check_output(command, shell=True, cwd=graded.home(ANNA) / "one", text=True)
    assert (receipt["number"], receipt["sha256"]) == (1, by_hand[:64])
    stored = journal.read((graded.hall.share / "marshal/journal.jsonl").read_bytes())
    assert [it["sha256"] for it in stored if it["kind"] == "hand-in"] == [receipt["sha256"]]

    assert graded.hand_in(files={"a.ipynb": "later"}, id="hand-in-1")["number"] == 1
    assert kept(graded) == [wanted]


@pytest.mark.parametrize(
    ("files", "word", "what"),
    [
        ({"b.ipynb": ""}, "missing", "a.ipynb"),
        ({"a.ipynb": b"x" * 2**20, "src/a.py": "x"}, "too large", "1 MiB"),
        ({"a.ipynb": "", "src/a\nb.py": ""}, "odd name", "'src/a\\nb.py'"),
        ({"a.ipynb": ""} | {f"src/{n}.py": "" for n in range(1000)}, "too many", "1000"),
    ],
)
def test_what_cannot_be_handed_in_is_named_and_uses_no_attempt(graded, files, word, what):
    graded.push({"task.yaml": "run: a.ipynb\nsubmit: [a.ipynb, src/*]\noutput: o\nsize: 1Mi"})
    assert graded.hand_in(files=files if word == "missing" else files | {"src/z.py": ""}) == {
        "declined": f"hand-in {word}",
        "what": what,
        "at": None,
    }
    assert (kept(graded), graded.attempts()["attempts"]) == ([], [])


def test_a_seat_that_has_used_its_room_is_declined_at_no_cost_and_others_are_not(
    graded, monkeypatch
):
    monkeypatch.setattr(budget, "free_bytes", lambda: 40 * 2**20)
    large = {"a.ipynb": b"x" * 7 * 2**20}
    assert graded.hand_in(files=large)["number"] == 1
    assert graded.hand_in(files=large)["declined"] == "hand-in no room"
    assert (graded.hand_in()["number"], graded.hand_in(BORIS, large)["number"]) == (2, 1)


def test_no_link_is_followed_out_of_a_home(graded):
    write(graded.home(BORIS), {"one/a.ipynb": "his"})
    (own := graded.home(ANNA) / "one").symlink_to(graded.home(BORIS) / "one")
    assert graded.hand_in(files={})["declined"] == "hand-in missing"
    own.unlink()
    own.mkdir()
    (own / "a.ipynb").symlink_to(graded.home(BORIS) / "one/a.ipynb")
    assert graded.hand_in(files={})["declined"] == "hand-in missing"
    assert graded.hand_in(task="../seat-02", files={})["what"] == "one"


def test_the_time_is_when_they_asked_and_the_deadline_is_their_own(graded, monkeypatch):
    for seat in (ANNA, BORIS):
        write(graded.home(seat), {"one/a.ipynb": "in time"})
    asked = time.time()
    graded.end()
    graded.give("extend", seconds=60, seat=BORIS, home=graded.home(BORIS).name)
    assert graded.hand_in(files={}, at=asked)["number"] == 1
    assert graded.hand_in(files={})["declined"] == "hand-in closed"
    assert graded.hand_in(BORIS)["number"] == 1
    monkeypatch.setattr(intake, "GRACE_SECONDS", 0)
    time.sleep(0.05)
    assert graded.hand_in(files={"a.ipynb": "late"}, at=asked)["declined"] == "hand-in changed"


def test_attempts_run_out_but_a_fault_of_ours_uses_none(graded):
    graded.graded(0.5)
    graded.hand_in()
    graded.runs(verdict="error", error="KeyError", cell=2)
    graded.runs(verdict="error")  # On the public data.
    graded.hand_in()
    assert graded.hand_in()["declined"] == "hand-in used up"
    graded.runs()
    graded.report(containerStatuses=ended({"verdict": "fault", "detail": "NameError"}))
    assert graded.hand_in()["number"] == 4
    told = graded.attempts()
    assert [each["verdict"] for each in told["attempts"]] == ["scored", "error", "fault", "waiting"]
    assert told["left"] == 0


@pytest.mark.parametrize(("better", "best"), [("higher", 2), ("lower", 1)])
def test_what_counts_is_their_choice_or_the_best_live_score_or_the_last(graded, better, best):
    graded.push({"task.yaml": f"run: a.ipynb\noutput: o\nbetter: {better}"})
    for _ in range(3):
        graded.hand_in()
    assert graded.attempts()["counts"] == 3
    for live, final in ((-1, 9), (2, -9), (0, 0)):
        graded.runs()
        graded.scores(live, final)
    assert graded.attempts()["counts"] == best
    graded.ask(ChooseHandIn(seat=ANNA, task="one", number="3"))
    assert graded.attempts()["counts"] == 3
    graded.ask(ChooseHandIn(seat=ANNA, task="one", number=""))
    assert graded.attempts()["counts"] == best


def test_a_contestant_is_told_nothing_that_their_code_or_the_final_score_could_spell(graded):
    graded.graded(0.123456789, 0.777)
    graded.hand_in()
    graded.runs(verdict="error", error="Hidden1101", cell=1101_1101, detail="hidden 1101")
    graded.runs(verdict="error")  # On the public data.
    graded.hand_in()
    graded.runs(verdict="error", error="KeyError", cell=2, detail="hidden 1101")
    told = [{k: v for k, v in it.items() if v} for it in graded.attempts()["attempts"]]
    assert [it.pop("public", {}).get("detail") for it in told] == [None] * 3
    for each in told:
        del each["at"], each["sha256"], each["number"]
    assert told == [
        {"verdict": "scored", "live": "0.123457"},
        {"verdict": "error", "error": "Exception"},
        {"verdict": "error", "error": "KeyError", "cell": 2},
    ]
    seen = graded.ask(InspectWork(seat=ANNA, task="one"))["attempts"]
    assert (seen[0]["final"], seen[1]["detail"]) == (0.777, "hidden 1101")


def test_a_panel_hears_of_its_own_news_alone(graded):
    before = graded.grading.contestants.versions([ANNA, BORIS, "seat-99"])
    graded.hand_in()
    after = graded.grading.contestants.versions([ANNA, BORIS])
    assert [before[seat] == after[seat] for seat in before] == [False, True]
