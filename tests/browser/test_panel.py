"""The contestant's panel on a small screen: its messages, and what must stay in sight."""

import time
from itertools import product

import pytest
from playwright.sync_api import expect

from tests.browser.hall import PHONE, RUSSIAN

CODE = "Use this:\nfor row in rows:\n    if row:\n        print(row)"
SMALL = {"viewport": {"width": 1280, "height": 600}}


def post(hall, message):
    hall.gate.view.messages.post(message)
    return message


def test_text_arrives_as_written_and_can_be_withdrawn_or_corrected(hall):
    pupil = hall.panel("seat-01", **SMALL)
    page, notices = pupil.page, pupil.notices
    drill = post(hall, hall.board.announce("Fire drill", None, "jun", time.time()))
    hall.announce(CODE)
    for place in (notices, pupil.part("announcements")):
        pupil.sees(place, "Fire drill")
        pupil.until(lambda place=place: CODE in place.inner_text())
    post(hall, hall.board.announcements.withdraw(drill["id"], "jun", time.time()))
    expect(pupil.part("floor")).not_to_contain_text("Fire drill")

    page.get_by_text("Ask the jury").click()
    page.get_by_label("Question").fill(long := "word " * 220)
    page.get_by_role("button", name="Send").click()
    assert (page.get_by_label("Question").input_value(), pupil.connection.posted) == (long, [])
    page.get_by_label("Question").fill(CODE)
    pupil.connection.lose_reply(text=CODE)
    page.get_by_role("button", name="Send").click()
    pupil.sees(pupil.part("ask"), "did not get through")
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_label("Question")).to_have_value("")
    ((name, ticket),) = hall.board.tickets.items()
    assert ticket.asked["text"] == CODE

    for seen, answer in enumerate(("yes", "no")):
        post(hall, hall.board.answer(name, answer, "jun", time.time(), seen=seen))
        pupil.sees(notices, f"Answer: {answer.title()}.")
    pupil.sees(notices, "Corrected answer")
    assert "Yes." not in notices.inner_text()
    pupil.sees(pupil.part("ask").locator("del"), "Yes.")
    pupil.photograph("panel-corrected")


@pytest.mark.parametrize("hall", [{"seats": 1}], indirect=True)
def test_asking_and_calling_stay_in_sight_and_a_lost_network_is_shown(hall):
    for number in range(6):
        hall.announce(f"Объявление {number}. " + "Читайте условие внимательно. " * 20)
    pupil = hall.panel("seat-01", **SMALL, **RUSSIAN)
    pupil.sees(pupil.part("announcements"), "Более ранние: 4")
    for screen, name in product((PHONE, SMALL), ("ask", "call")):
        pupil.page.set_viewport_size(screen["viewport"])
        pupil.part(name).locator("summary").click()
        expect(pupil.page.get_by_role("heading", level=1)).to_be_in_viewport(ratio=1)
        assert pupil.notices.bounding_box()["width"] > 300
        expect(pupil.part(name).get_by_role("button").last).to_be_in_viewport(ratio=1)
        for each in pupil.page.locator(".bottom summary").all():
            expect(each).to_be_in_viewport(ratio=1)
    pupil.connection.is_cut = True
    pupil.sees(first := pupil.notices.locator("> div").first, "потерял связь")
    expect(first).to_be_in_viewport(ratio=1)
    pupil.photograph("panel-cut-off-ru")
