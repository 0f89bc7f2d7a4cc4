"""The desk's map and clocks, and the layout that keeps them in reach."""

import time

import pytest
from playwright.sync_api import expect

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import Round
from tests.browser.hall import PHONE, RUSSIAN

SCROLLS_SIDEWAYS = """() => [document.documentElement, ...document.querySelectorAll(".pane")]
  .some((each) => each.scrollWidth > each.clientWidth)"""


def test_after_the_end_the_desk_shows_who_works_on_and_restarts_are_not_red(hall):
    began = start_order(Round("day-1", 60), time.time() - 70, lead=0) | {"id": "start"}
    before = {"at": began["at"] + 1, "by": "cho"}
    extra = {"id": "extra", "kind": "extend", "seat": "seat-02", "home": "home-2", "seconds": 600}
    stop = {"id": "stop", "kind": "suspend", "seat": "seat-03", "home": "home-3"}
    hall.api.deploy(hall.spec, [began, extra | before, stop | before | {"stop_clock": True}])
    for seat in ("seat-01", "seat-02"):
        hall.api.seat(seat, ready=False, worker="worker-2")
    cho = hall.desk("cho")
    cho.sees(cho.part("bar"), "Extra time\n\nSeats still at work: 1\n\n0:09:")
    cho.sees(cho.part("clocks"), "seat-02\nEnds at")
    cho.sees(cho.part("clocks"), "seat-03\nClock stopped with 0:00:59 left")
    tiles = cho.part("map").get_by_role("button")
    expect(tiles.nth(0)).to_have_class("restarting")
    expect(tiles.nth(1)).to_have_class("down")
    cho.photograph("desk-overtime")
    hall.steward.grading.book.grading["day-1"] = True  # Its runs take the seats' places.
    expect(tiles.nth(1)).to_have_class("restarting")
    cho.begin("Reopen day-1")
    cho.sees(cho.dialog, "opens it again for everyone")


@pytest.mark.parametrize("hall", [{"seats": 462}], indirect=True, ids=["462 seats"])
def test_on_a_phone_the_map_and_the_queue_are_one_tap_away(hall):
    hall.gate.start("day-1")
    hall.gate.give("move", seat="seat-300", home="home-300", desk="spare 1", ip="")
    for number in range(1, 9):
        hall.announce(f"{number}. " + "A long announcement. " * 40)
        hall.ask(f"seat-{number:02}", "x" * 900)
    cho = hall.desk("cho", **PHONE, **RUSSIAN)
    for name in ("news", "round", "queue", "hall"):
        cho.part("tabs").locator(f".{name}").tap()
        cho.part(name).evaluate("pane => pane.scrollTo(0, pane.id.endsWith('hall') ? 0 : 1e6)")
        for always in (cho.part("tabs"), cho.part("time")):
            expect(always).to_be_in_viewport(ratio=0.99)
        assert not cho.page.evaluate(SCROLLS_SIDEWAYS), name
    expect(cho.part("map").get_by_role("button").first).to_be_in_viewport()

    cho.part("find").fill("место 999")
    cho.sees(cho.part("found"), "ничего не найдено")
    cho.part("find").fill("spare 1")
    cho.part("find").press("Enter")
    cho.sees(cho.part("seat").get_by_role("heading", level=2), "seat-300")
    grave = cho.page.locator("#olympiad-seat .grave, #olympiad-orders :is(.caution, .danger)")
    colours = grave.evaluate_all("all => all.map((it) => getComputedStyle(it).backgroundColor)")
    assert len(set(colours)) == 3
