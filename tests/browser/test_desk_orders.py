"""Orders from the desk, when there are two chiefs and the network loses things."""

import time

from playwright.sync_api import expect

from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.web.seat.door import password_of
from tests.browser.hall import PHONE, RUSSIAN
from tests.marshal.gates import KEYS


def minutes_added(hall):
    return [each["seconds"] / 60 for each in hall.given("extend")]


def test_two_chiefs_who_act_on_one_mishap_add_the_time_once(hall):
    hall.gate.start("day-1")
    cho, cai = hall.desk("cho"), hall.desk("cai", **PHONE, **RUSSIAN)
    cai.begin("Продлить", Минуты="2,5")
    cho.order("Extend", Minutes="10", Reason="power cut")
    cho.sees(cho.receipt, "Done. Everyone: 10 min added · Ends at")
    cai.confirm()
    cai.sees(cai.dialog, "Всем: добавлено 10 мин\ncho · power cut")
    cai.photograph("desk-overtaken")
    assert minutes_added(hall) == [10]

    cai.press(cai.dialog, "Выполнить и моё")
    cho.sees(cho.part("given"), "Everyone: 2.5 min added · 12.5 min in all\ncai")
    cho.begin("Extend", Minutes="10")  # Even one who could have seen it is asked.
    cho.sees(cho.dialog, "Given so far: 12.5 min")
    cho.confirm()
    cho.sees(cho.dialog, "an order like this was given only minutes ago")
    cho.press(cho.dialog, "Leave it at that")
    assert minutes_added(hall) == [10, 2.5]


def test_time_that_a_seat_is_owed_is_granted_once(hall, monkeypatch):
    monkeypatch.setattr(Floor, "_lost_and_owed", lambda *_: {"seat-02": (50, 60)})
    hall.gate.start("day-1")
    cho = hall.desk("cho")
    cho.begin("Grant 1 min", "seat-02")
    hall.gate.give("extend", seat="seat-02", home="home-2", seconds=60, by="cai")
    cho.confirm()
    cho.sees(cho.dialog, "seat-02: 1 min added\ncai")
    assert minutes_added(hall) == [1]


def test_an_order_whose_reply_is_lost_is_never_mistaken_for_another(hall):
    hall.gate.start("day-1")
    cho = hall.desk("cho", **PHONE)
    cho.begin("Extend", Minutes="50")
    cho.connection.lose_reply(action="extend", then_cut=True)
    cho.confirm()
    cho.sees(cho.dialog, "it may have arrived")
    cho.dialog.get_by_label("Minutes").fill("5")
    cho.connection.mend()
    cho.sees(cho.dialog, "Your earlier press did arrive, and stands")
    cho.sees(cho.dialog, "50 min added")
    cho.press(cho.dialog, "Leave it at that")

    cho.begin("Pause")
    cho.connection.delay_request(action="pause")
    cho.confirm()
    cho.press(cho.dialog, "Cancel")
    cho.sees(cho.receipt, "Pause: cancelled. Nothing was changed.")
    with cho.page.expect_response(lambda it: "pause" in (it.request.post_data or "")) as late:
        cho.connection.mend()
    assert (late.value.status, hall.given("pause"), minutes_added(hall)) == (409, [], [50])


def test_a_double_tap_changes_a_password_once_and_leaves_it_in_sight(hall):
    cho = hall.desk("cho", **PHONE)
    cho.begin("New password", "seat-02")
    cho.dialog.get_by_role("button", name="New password").dblclick(delay=100)
    cho.page.keyboard.press("Enter")
    cho.sees(cho.dialog, "Give it to the contestant")
    state = hall.gate.view.state
    password, _ = password_of(state.spec.places["seat-02"], state.clock(time.time()), KEYS)
    cho.sees(cho.dialog, password)
    cho.photograph("desk-password")
    assert len(hall.given("reissue")) == 1


def test_an_order_that_waits_for_a_seat_can_go_on_without_it(hall):
    hall.gate.start("day-1")
    hall.gate.give("suspend", seat="seat-01", home="home-1", stop_clock=True)
    hall.gate.give("blackout", since=(cut := time.time()), seconds=0, paused=cut)
    cho = hall.desk("cho")
    cho.sees(cho.part("trouble"), "The whole hall was down from")
    cho.order("Resume")
    cho.loses(cho.part("trouble"))
    hall.gate.give("suspend", seat="seat-05", home="home-5")  # Nothing here replaces its pod.
    cho.begin("Resume", "seat-05")
    cho.confirm()
    cho.sees(cho.dialog, "The order has not taken effect yet")
    cho.press(cho.dialog, "Go on without them")
    cho.sees(cho.receipt, "seat-05: resumed")
    cho.press(cho.part("seat"), "Close")

    cho.begin("End the round")
    cho.confirm()
    cho.sees(cho.dialog.locator(".failed"), "seat-01")
    cho.dialog.get_by_label("Discard the time").check()
    cho.confirm()
    expect(cho.receipt).to_contain_text("Ended the round")
    assert hall.given("end")[0]["discard_time"]
