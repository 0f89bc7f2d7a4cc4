"""What the desk says of a blackout and of a stopped clock, in a real browser."""

import time

import pytest

from tests.lab.page.test_floor import visitor  # noqa: F401

pytestmark = pytest.mark.lab


def test_the_chief_is_told_of_a_blackout_and_asked_about_a_stopped_clock(seat, visitor, fake_api):
    chief = visitor("desk", "cho")
    page, trouble = chief.page, chief.page.locator("#olympiad-trouble")
    seat.gate.give("suspend", seat="seat-01", home="home", stop_clock=True)
    seat.gate.give("blackout", since=(cut := time.time()), seconds=0, paused=cut)
    chief.sees(trouble, "The whole hall was down from")

    page.locator("#olympiad-orders").get_by_role("button", name="End the round").click()
    page.get_by_label("Reason").press("Enter")
    chief.sees(page.locator("#olympiad-sure"), "stopped clock of seat-01")
    page.get_by_label("Discard the time").check()
    page.get_by_label("Reason").press("Enter")
    chief.until(lambda: fake_api.orders[-1].get("discard_time"))
    chief.until(lambda: "whole hall" not in trouble.inner_text())
