"""Orders from the desk of a real gate, when two chiefs act at once or a reply is lost."""

import time
import uuid
from dataclasses import replace

import pytest

from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from tests.marshal.floor import STAFF
from tests.marshal.gates import KEYS
from tests.marshal.web.test_desk import SPEC, hall, soon  # noqa: F401


@pytest.fixture
def running(hall, fake_api):
    fake_api.deploy(replace(SPEC, staff=STAFF | {"chi": "chief"}), None)
    soon(lambda: "chi" in hall.gate.view.state.spec.staff)
    hall.gate.start()
    return hall


def dialog(hall, login, action, **given):
    """A dialog that is opened now. Each call is a press of its button."""
    kept = {"id": uuid.uuid4().hex, "seen": str(hall.desk(login).json()["seen"])}

    def press(action=action, **more):
        told = hall.desk(login, action, **given | kept | more).json()
        soon(lambda: len(hall.gate.view.state.orders) == len(hall.fake_api.orders))
        return told.get("result", told)

    return press


def test_two_chiefs_extend_once_for_one_mishap_unless_the_second_insists(running):
    first, second = (dialog(running, each, "extend", minutes="10") for each in ("cho", "chi"))
    assert first(reason="power cut")["order"]["total"] == 600
    told = second()
    assert (told["outdated"], told["orders"][0]["by"]) == ("unseen", "cho")
    assert dialog(running, "chi", "extend", minutes="10")()["outdated"] == "twin"
    assert running.desk("chi").json()["given"] == 600

    assert second(seen=str(told["seen"]), again="yes")["order"]["total"] == 1200
    latest = [(it["kind"], it["by"]) for it in running.shown("roster")["orders"]]
    assert latest == [("extend", "chi"), ("extend", "cho"), ("start", "a test")]


def test_a_repeat_is_acknowledged_and_one_with_other_values_shows_what_stands(running):
    press = dialog(running, "cho", "extend", seat="seat-01")
    assert press(minutes="2,5")["order"] == press(minutes="2.5")["order"]
    told = press(minutes="5")
    assert (told["outdated"], told["orders"][0]["seconds"]) == ("differs", 150)
    assert press("cancel")["order"]["total"] == 150
    assert press(minutes="2,5")["left"] > 3600


def test_an_order_that_was_cancelled_cannot_arrive_late(running):
    press = dialog(running, "cho", "pause")
    assert press("cancel") == {"order": None}
    assert "cancelled" in press()["error"]
    assert "Reload" in running.desk("cho", "pause", seen="").json()["error"]


def test_a_double_tap_changes_a_password_once_and_restarts_a_seat_once(running, fake_api):
    press = dialog(running, "cho", "reissue", seat="seat-01")
    assert press()["password"] == press()["password"] == KEYS.password("anna", (0, 1))
    press("restart")
    fake_api.seat("seat-01", worker="far away")
    soon(lambda: "seat-01-0" in running.steward.view.seat_pods)
    assert press("restart") is None
    assert fake_api.get(SEAT_PODS, "seat-01-0")


def test_after_the_end_the_desk_shows_who_works_on_and_extends_only_to_reopen(hall):
    ends = hall.gate.start(seconds=1).current.nominal
    for seat, home in (("seat-01", "anna"), ("seat-02", "boris")):
        hall.gate.give("extend", seat=seat, home=home, seconds=600)
    hall.gate.give("suspend", seat="seat-02", home="boris", stop_clock=True)
    press = dialog(hall, "cho", "extend", minutes="5")
    time.sleep(max(0, ends - time.time()))
    feed, people = hall.desk("cho").json(), hall.shown("roster")["people"]
    assert (feed["phase"], feed["reopens"], feed["overtime"]["seats"]) == ("over", True, 1)
    assert people["seat-01"]["deadline"] == pytest.approx(ends + 600, abs=5)
    assert (people["seat-02"]["stopped"], "deadline" in people["seat-02"]) == (True, False)
    assert press()["outdated"] == "reopens"
    assert press(reopen="yes", regardless="yes")["left"] == pytest.approx(300, abs=5)


def test_refusals_come_in_the_desks_language_also_from_the_steward(running, fake_api):
    def refusal(action, **given):
        return running.desk("cho", action, {"Accept-Language": "ru"}, **given).json()["error"]

    assert refusal("resume") == "Тур не приостановлен."
    assert refusal("restore", seat="seat-01", path="a", version="0").startswith("Эта версия")
    assert refusal("grade", round="final") == "В туре final у кого-то ещё есть время."
    assert refusal("rerun", number="x") == "Не выполнено. Причина, по-английски: say which hand-in"
    assert "501" in refusal("pause", reason="я" * 501)
    fake_api.failing = 500
    assert "руку" not in refusal("pause")
