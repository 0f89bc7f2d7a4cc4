"""Both days of an event, run from five phones over a network that loses every first reply."""

import time
from collections import Counter

import pytest
from playwright.sync_api import expect

from olympiad.marshal.hall.model.round_passwords import round_password
from tests.browser.hall import PHONE
from tests.marshal.gates import KEYS

ANSWER = "Use this:\n    model.eval()"


@pytest.mark.parametrize("hall", [{"seats": 3}], indirect=True, ids=["3 seats"])
def test_nothing_is_applied_twice_and_nothing_typed_is_lost(hall):
    staff = [hall.desk(login, **PHONE) for login in ("cho", "cai", "jun", "joy", "ida")]
    for each in staff:
        each.connection.loses_first_replies = True
    the_first_day(hall, *staff)
    hall.gate.give("collected", round="day-1")
    the_second_day(hall, *staff)

    orders = [(each["kind"], each["by"]) for each in hall.api.orders if each["by"] != "a test"]
    assert orders == [
        *[("start", "cho"), ("extend", "cho"), ("end", "cai")],
        *[("prepare", "cai"), ("reset", "cai"), ("start", "cho"), ("end", "cai")],
    ]
    kinds = "announcement", "answer", "claim"
    staff[0].until(lambda: len(hall.steward.journal(*kinds)) >= 6)
    assert Counter(
        (it["kind"], it["by"], it.get("text")) for it in hall.steward.journal(*kinds)
    ) == {
        ("claim", "jun", None): 1,
        ("answer", "jun", ANSWER): 1,
        ("announcement", "joy", "The power is back"): 1,
        ("announcement", "joy", "Good morning"): 1,
        ("claim", "ida", None): 1,
        ("answer", "ida", "Done."): 1,
    }
    for each in staff:  # The network did what it was meant to.
        assert each.connection.lost


def both(first, second, order, **fields):
    """Two chiefs decide on the same order. The second is shown that of the first, and leaves it."""
    for chief in (first, second):
        chief.begin(order, **fields)
    first.confirm()
    first.loses(first.dialog)
    second.confirm()
    second.press(second.dialog, "Leave it at that")


def the_first_day(hall, cho, cai, jun, joy, ida):
    cho.begin("Start day-1")
    cho.sees(cho.dialog, "No tasks have been pushed")
    hall.push("day-1", "spirals")
    hall.push("day-2", "maze")
    cho.confirm()
    hall.ask("seat-02", "How do I switch dropout off?")
    jun.press(jun.card("seat-02"), "Take")
    jun.card("seat-02").get_by_label("Answer", exact=True).fill(ANSWER)
    joy.sees(joy.card("seat-02"), "Taken by jun")
    jun.press(jun.card("seat-02"), "Send")
    joy.announce("The power is back")
    both(cho, cai, "Extend", Minutes="10", Reason="power cut")
    ida.sees(ida.part("bar"), "+10 min")
    cai.order("End the round")
    ida.sees(ida.part("bar"), "day-1 · Over")


def the_second_day(hall, cho, cai, jun, joy, ida):
    joy.announce("Good morning")
    jun.pane("news").locator("textarea").fill("Half a thought")
    hall.call("seat-03", "fault")
    ida.press(ida.card("seat-03"), "Take")
    hall.attend(["seat-02"])
    cai.order("Prepare day-2")

    clock = hall.gate.view.state.clock(time.time())
    contestant = hall.panel("seat-01", round_password(KEYS, "day-2", "home-1", clock))
    contestant.sees(contestant.part("floor").locator("#olympiad-notices"), "Good morning")
    ida.press(ida.card("seat-03"), "Done")
    cho.begin("Start day-2")
    cho.sees(cho.dialog, "Tasks: maze\nSeats up: 3 of 3.\nLogged in: 1 of 3.")
    cho.photograph("desk-checklist")
    expect(cho.part("counts")).to_contain_text("not logged in: 2")
    cho.confirm()
    cai.sees(cai.part("bar"), "day-2 · Running")
    cai.order("End the round")
    jun.expect_draft(jun.part("announce"), "Half a thought")
