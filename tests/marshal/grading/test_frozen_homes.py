"""What counts for someone who handed in nothing."""

import json
import time

import pytest

from olympiad.marshal.grading.hand_ins import frozen_homes
from olympiad.marshal.storage import share
from tests.marshal.grading.conftest import ANNA, BORIS, SCALED
from tests.marshal.grading.notebooks import notebook
from tests.staff.push.conftest import read, write
from tests.staff.rounds.conftest import DAY, PRACTICE

STARTER, CORRECTED = notebook("guess = 0"), notebook("guess = 1")
RUN_AND_SAVED = notebook("guess = 0", "", kernel="another").replace(
    '"outputs": []', '"outputs": [1]'
)
TOO_LARGE = "x" * (2**20 + 1)


@pytest.fixture
def graded(graded):
    graded.push({"task.yaml": SCALED + "\nsize: 1Mi", "starter/a.ipynb": STARTER})
    return graded


def saved(graded, text, seat=BORIS):
    write(graded.home(seat), {"one/a.ipynb": text})


def his_row(graded):
    return next(row for row in graded.table() if row[1] == "Boris")


def test_someone_who_never_logged_in_has_no_rank_and_is_below_a_hand_in_that_failed(graded):
    graded.hand_in()
    graded.runs(verdict="error")
    saved(graded, STARTER)
    graded.end()
    graded.grade()
    assert graded.table() == [(1, "Anna", 0, "one: error"), (None, "Boris", 0, "absent")]
    assert graded.results()["final"]


@pytest.mark.parametrize(
    ("text", "total", "notes"),
    [
        (STARTER, 0, "one: starter only"),
        (RUN_AND_SAVED, 0, "one: starter only"),
        (CORRECTED, 0, "one: starter only"),
        (None, 0, "one: nothing"),
        (notebook("guess = 2"), 100, "one: frozen home"),
    ],
    ids=["untouched", "run", "corrected", "deleted", "edited"],
)
def test_a_starter_is_nobodys_work_in_any_version(graded, text, total, notes):
    graded.push({"starter/a.ipynb": CORRECTED})
    graded.log_in(BORIS)
    if text:
        saved(graded, text)
    graded.end()
    graded.grade()
    assert his_row(graded) == (1, "Boris", total, notes)


def test_a_starter_does_not_meet_a_requirement_either(graded):
    graded.deploy(rounds=[PRACTICE | {"required": ["*.ipynb"]}, DAY])
    saved(graded, RUN_AND_SAVED)
    saved(graded, notebook("guess = 2"), ANNA)
    graded.end()
    flags = json.loads(graded("collect", graded.hall.folder / "day", "--json").out)["flags"]
    assert flags == {BORIS: ["*.ipynb: required, but only the starter"]}


def test_what_an_earlier_round_left_is_not_this_rounds_work(graded, monkeypatch):
    monkeypatch.setattr(frozen_homes, "GRACE_SECONDS", 0)
    graded.push({"task.yaml": SCALED, "jury/score.py": ""}, round="day")
    graded.log_in(BORIS)
    saved(graded, "from practice")
    graded.end()
    time.sleep(0.05)  # A file's clock is coarser than ours.
    graded.start("day")
    graded.end()
    graded.grade("--round", "day")
    assert graded.table("--round", "day")[0] == (1, "Boris", 0, "one: nothing")


def test_a_login_from_before_a_reset_does_not_make_someone_present(graded):
    graded.push({"task.yaml": SCALED, "jury/score.py": ""}, round="day")
    graded.log_in(BORIS)
    graded.end()
    graded.give("reset")
    graded.log_in(ANNA)  # On the waiting page, before the start.
    graded.start("day")
    graded.end()
    graded.grade("--round", "day")
    assert [row[3] for row in graded.table("--round", "day")] == ["one: nothing", "absent"]


def test_a_seat_that_is_reopened_after_grading_is_examined_again(graded):
    def reopened(text):
        graded.give("extend", seat=BORIS, home=graded.home(BORIS).name, seconds=0.5)
        saved(graded, text)
        time.sleep(0.5)
        assert not graded.results()["final"]

    saved(graded, "first")
    graded.end()
    graded.grade(score=0.25)
    assert (his_row(graded)[2], graded.results()["final"]) == (25, True)
    reopened("better")
    graded.grade(score=0.75)
    assert (his_row(graded)[2], graded.results()["final"]) == (75, True)
    reopened("better")
    graded("grade", "--no-wait")
    assert (graded.jobs, his_row(graded)[2], graded.results()["final"]) == ({}, 75, True)


def test_work_over_the_size_is_flagged_and_the_jury_can_count_it(graded):
    saved(graded, TOO_LARGE)
    graded.end()
    assert f"For the jury: {BORIS}, one, frozen home not graded" in graded.grade().out
    assert his_row(graded) == (1, "Boris", 0, "one: too large, frozen home")

    assert "grades it" in graded("count", 2, "one", "frozen", "--reason", "only outputs").out
    assert read(graded.mounted(*graded.whose(), "run")["/run/hand-in"]) == {"a.ipynb": TOO_LARGE}
    assert "For the jury" not in graded.grade().out
    assert his_row(graded) == (1, "Boris", 100, "one: frozen home, jury's choice")


def test_a_corrected_size_has_the_homes_examined_again(graded):
    saved(graded, TOO_LARGE)
    graded.end()
    graded.grade()
    graded.push({"task.yaml": SCALED}, reason="the limit was a slip")
    assert not graded.results()["final"]
    graded.grade()
    assert his_row(graded) == (1, "Boris", 100, "one: frozen home")


def test_work_that_lacks_a_file_says_which(graded):
    graded.push({"task.yaml": SCALED + "\nsubmit: [a.ipynb, weights.pt]"})
    saved(graded, "mine")
    graded.end()
    assert "it lacks weights.pt" in graded.grade().out
    assert his_row(graded)[3] == "one: incomplete, frozen home"


@pytest.mark.parametrize("harm", ["deleted", "damaged", "never frozen"])
def test_work_that_the_hall_lost_is_no_verdict_and_waits_for_the_jury(graded, harm):
    saved(graded, "mine")
    graded.end()
    graded("collect", graded.hall.folder / "day")
    store = share.store_of(graded.home(BORIS).name)
    (content,), (pin,) = store.folder.glob("contents/*"), store.folder.glob("pinned/*")
    if harm == "never frozen":
        (work := store.pinned(pin.stem)).files, work.notes = {}, {"one": "unreadable"}
        store.save(work, pin.stem)
    else:
        content.unlink() if harm == "deleted" else content.write_text("noise")

    assert graded.grade_and_wait().status == 1
    assert his_row(graded)[3] == "one: lost, frozen home, provisional"
    assert f"lost some of the frozen work of {BORIS}" in graded.results()["cautions"][0]
    graded("overrule", 2, "one", 0.5, "--reason", "from the history")
    assert (graded.grade_and_wait().status, graded.results()["final"]) == (0, True)
