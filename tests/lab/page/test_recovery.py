"""A page that finds its own way back, whatever happens to its seat."""

import pytest

from tests.lab.browser import log_in
from tests.lab.page.tabs import NOTEBOOK, sources
from tests.marshal.gates import KEYS

pytestmark = [pytest.mark.lab, pytest.mark.slow("starts JupyterLab again and again")]

SESSIONS = "async () => (await (await fetch('/api/sessions')).json()).map(each => each.path)"


def test_what_missed_a_deadline_is_named_and_then_saved_in_extra_time(seat, tab):
    notebook = seat.server.home / NOTEBOOK
    hanging = []  # As a request does when its worker has died.
    tab.page.route(f"**/olympiad/notebook/{NOTEBOOK}", lambda route: hanging.append(route), times=1)
    seat.server.stop()
    seat.routes.publish(seat_is_ready=False)
    tab.type("late = 6 * 7")
    seat.gate.give("end")
    tab.sees(tab.curtain, f"Your last changes to {NOTEBOOK} may not have been saved")
    assert "kept" not in tab.curtain.inner_text()
    assert hanging
    tab.photograph("over-unsaved")

    seat.gate.give("extend", home="home", seconds=600)
    tab.curtain.wait_for(state="hidden")
    tab.sees(tab.notices, "Your workstation does not answer")
    tab.photograph("no-answer")
    seat.server.start()
    seat.routes.publish()
    tab.until(lambda: sources(notebook) == ["late = 6 * 7"])
    tab.await_notebook()
    tab.run("; late", "42")
    tab.sees(tab.page.get_by_role("timer"), "Time left 0:09")
    tab.photograph("extra-time")
    assert (tab.prompts, tab.dialogs.count(), tab.notices.inner_text()) == ([], 0, "")

    tab.page.route("**/files/too-large", lambda route: route.abort())
    assert tab.page.evaluate("fetch('/files/too-large').catch(() => 'given up')") == "given up"

    # The contestant makes to leave with something unsaved, and thinks better of it.
    tab.type("# the last word")
    tab.page.evaluate("location.reload()")
    tab.until(lambda: tab.prompts == ["beforeunload"])
    seat.gate.give("end")
    tab.sees(tab.curtain, "Your saved work has been kept")
    assert sources(notebook)[-1] == "# the last word"


@pytest.mark.parametrize("seat", [{"review": 600}], indirect=True, ids=["with a review"])
def test_extra_time_after_a_deadline_brings_a_new_kernel_to_the_same_page(seat, tab):
    tab.type("import time; time.sleep(600)")
    tab.page.keyboard.press("Shift+Enter")
    seat.gate.give("end")
    tab.type_until_the_curtain_falls()
    tab.until(lambda: seat.server.has_ended)
    assert sources(seat.server.home / NOTEBOOK) == tab.cells
    seat.server.start()
    tab.sees(tab.page.get_by_role("timer"), "Read only")
    tab.curtain.wait_for(state="hidden")
    tab.page.get_by_text("No Kernel").first.wait_for()
    tab.photograph("review")
    tab.until(lambda: tab.notices.inner_text() == "")  # One may have said that the seat was away.
    seat.gate.give("extend", home="home", seconds=600)
    tab.page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    tab.run("\n6 * 7", "42")
    tab.photograph("new-kernel")
    assert tab.dialogs.count() == 0


def test_a_notebook_in_a_sidebar_is_saved_and_gets_its_new_kernel(seat, tab):
    tab.type("6 * 7")
    tab.move("right")
    seat.gate.give("end")
    tab.until(lambda: seat.server.has_ended)
    assert sources(seat.server.home / NOTEBOOK) == ["6 * 7"]
    seat.server.start()
    seat.gate.give("extend", home="home", seconds=600)
    tab.curtain.wait_for(state="hidden")
    tab.until(lambda: tab.page.evaluate(SESSIONS) == [NOTEBOOK])


def test_a_seats_address_gives_our_page_until_the_seat_is_back(seat, early_tab):
    tab, page, address = early_tab, early_tab.page, f"{seat.url}/lab/tree/{NOTEBOOK}"
    for status, way in (
        (503, {"seat_is_ready": False, "allow_empty_services": True}),
        (502, {}),
        (503, {"seat_is_ready": False}),
    ):
        seat.routes.publish(**way)
        tab.until(lambda status=status: page.goto(address).status == status)
        tab.sees(page.get_by_role("heading"), "Your workstation is starting")
    tab.sees(page.get_by_role("timer"), "Time left")
    tab.photograph("away")
    page.get_by_role("link", name="Русский").click()
    tab.sees(page.get_by_role("timer"), "Осталось")
    tab.sees(page.get_by_role("heading"), "Рабочее место запускается")
    tab.photograph("away-ru")
    page.goto(address)
    seat.server.start()
    seat.routes.publish()
    tab.await_notebook()


def test_unsaved_edits_outlast_a_new_password_but_not_their_round(seat, tab):
    notebook, context = seat.server.home / NOTEBOOK, tab.page.context
    context.set_offline(True)
    tab.type("# before the reissue")
    seat.gate.give("reissue", home="home")
    context.set_offline(False)
    tab.sees(tab.curtain, "You are logged out")
    tab.photograph("logged-out")
    with context.expect_page() as opened:
        tab.curtain.get_by_role("link", name="Log in").click()
    log_in(opened.value, opened.value.url, "1", KEYS.password("home", (0, 1)))
    tab.curtain.wait_for(state="hidden")
    tab.until(lambda: sources(notebook) == ["# before the reissue"])

    seat.server.stop()
    tab.type(", and too late")
    seat.gate.give("pause")
    seat.gate.give("end")
    tab.sees(tab.curtain, "may not have been saved")
    seat.server.start()
    with tab.page.expect_navigation():
        seat.gate.start("day-2")
    tab.page.locator("#jp-main-dock-panel").wait_for()
    assert (tab.prompts, sources(notebook)) == ([], ["# before the reissue"])
