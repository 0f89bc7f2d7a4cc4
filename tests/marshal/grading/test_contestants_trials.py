"""A contestant's trial, from the press to the log, through a real gate and steward."""

import uuid

from olympiad.marshal.grading import folders
from olympiad.marshal.grading.model import gradebook
from olympiad.marshal.grading.model.requests import ReadPublicLog
from tests.marshal.grading.conftest import ANNA, BORIS
from tests.marshal.grading.test_delayed_hand_ins import PRESSED, seat, soon  # noqa: F401
from tests.staff.push.conftest import read, write


def wish(seat, **what):
    seat.wishes.put({"id": (id := uuid.uuid4().hex), **what})
    answer = soon(lambda: seat.answers.get(id))
    seat.graded.settle()
    return answer


def trial(seat, files=PRESSED):
    write(seat.home / "one", files)
    return wish(seat, task="one", trial="True")


def fails(graded, printed):
    (job,) = graded.whose()
    write(folders.of_run(job), {"log.txt": printed})
    graded.runs(verdict="error", error="KeyError", cell=2, detail=f"Traceback of {printed}")


def test_a_trial_uses_no_attempt_and_shows_the_whole_error_and_log(seat):
    graded = seat.graded
    assert trial(seat)["number"] == 1
    (job,) = graded.whose()
    mounted = graded.mounted(job, "run")
    assert read(mounted.pop("/run/hand-in")) == PRESSED
    assert read(mounted.pop("/tasks/practice"))["one/data/test"] == "public"
    assert not mounted, "no hidden set is laid over the public data"
    fails(graded, "<b>mine</b>")

    (task,) = seat.panel()["tasks"]
    assert (task["left"], task["attempts"], task["counts"]) == (3, [], None)
    assert (task["trial"]["detail"], task["trials_left"]) == ("Traceback of <b>mine</b>", 99)
    assert seat.panel(log="one", number=1, trial="true") == {"log": "<b>mine</b>"}
    assert wish(seat, log="one")["tasks"][0]["latest"]["log"] == "<b>mine</b>"
    assert graded.ask(ReadPublicLog(seat=BORIS, task="one", number=1, is_trial=True)) == ""


def test_a_failed_hand_in_is_explained_by_the_public_data_alone(seat):
    graded = seat.graded
    graded.hand_in()
    fails(graded, "the hidden rows")
    assert seat.panel(log="one", number=1) == {"log": ""}
    fails(graded, "the public rows")
    told = wish(seat, log="one")
    assert told["tasks"][0]["attempts"][0]["public"]["detail"] == "Traceback of the public rows"
    assert told["tasks"][0]["latest"]["log"] == "the public rows"
    assert "hidden" not in str(told)


def test_trials_are_bounded_and_take_nothing_from_hand_ins(seat, monkeypatch):
    monkeypatch.setattr(gradebook, "MOST_TRIALS", 3)
    graded, book = seat.graded, seat.graded.grading.book
    assert "no such file" in trial(seat, {})["refusal"]
    assert [trial(seat, {"a.ipynb": f"{n}"})["number"] for n in range(3)] == [1, 2, 3]
    assert "all your trials" in trial(seat)["refusal"]
    kept = (folders.of_hand_in(it.id) for it in book.trials(("practice", "one"), seat.home.name))
    assert [read(each) for each in kept] == [{}, {}, {"a.ipynb": "2"}]
    assert len(graded.jobs) == 1
    assert graded.hand_in(ANNA)["number"] == 1
    answers = [seat.panel(log="one", number=3, trial="true") for _ in range(6)]
    assert "Wait ten seconds" in answers[-1]["error"]
    assert "error" in seat.panel(log="one", number="x")


def test_a_trial_never_becomes_a_hand_in_while_the_steward_is_away(seat):
    seat.lose_the_steward()
    assert "did not get through" in trial(seat)["refusal"]
    seat.regain_the_steward()
    seat.graded.settle()
    assert (seat.kept(), seat.graded.jobs, seat.graded.attempts()["trial"]) == ([], {}, None)
