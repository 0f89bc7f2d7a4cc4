"""A contestant's panel, two members of staff and the wall, all at once."""

import json
import time
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.browser.desk import Desk
from tests.lab.page.tabs import NOTEBOOK, Tab, sources
from tests.marshal.floor import running_steward
from tests.marshal.gates import KEYS
from tests.staff.push.conftest import write

pytestmark = pytest.mark.lab

MARKUP = "<img src=x onerror=alert(1)> & <b>"
PHONE = {"viewport": {"width": 375, "height": 700}, "locale": "ru-RU"}


@pytest.fixture
def steward(seat, fake_api, monkeypatch, tmp_path):
    with running_steward(fake_api, monkeypatch, tmp_path, tmp_path / "marshal") as steward:
        yield steward


@pytest.fixture
def visitor(seat, browser, pictures):
    """Opens the desk as that login, or the wall."""
    with ExitStack() as opened:

        def visit(host, login=None, **device):
            page = opened.enter_context(browser.new_context(**device)).new_page()
            tab = Desk(page, pictures) if login else Tab(page, pictures)
            tab.page.goto(seat.url.replace("seat-01", host))
            if login:
                tab.page.fill("#name", login)
                tab.page.fill("#password", KEYS.desk_password(login))
                tab.page.keyboard.press("Enter")
                tab.await_first_answer()
            return tab

        yield visit


def overlap(page, *selectors):
    a, b = (page.locator(each).bounding_box() for each in selectors)
    return all(
        a[at] < b[at] + b[size] - 1 and b[at] < a[at] + a[size] - 1
        for at, size in (("x", "width"), ("y", "height"))
    )


def test_the_floor_of_a_round(seat, steward, tab, visitor):
    """One story, since four browsers take long to open."""
    chief, invigilator = visitor("desk", "cho"), visitor("desk", "ida", **PHONE)
    wall = visitor("wall")
    an_announcement(tab, chief, wall)
    a_question_and_a_call(tab, chief, invigilator)
    a_pause(tab, chief, wall)
    a_restore(seat, steward, tab, chief)
    assert not [each.prompts for each in (tab, chief, invigilator, wall) if each.prompts]
    done = [(each["kind"], each["by"]) for each in steward.journal("claim", "answer", "pause")]
    of_a_call, of_a_question = ([("claim", by), ("answer", by)] for by in ("ida", "cho"))
    assert done[:5] == [*of_a_call, *of_a_question, ("pause", "cho")]


def an_announcement(tab, chief, wall):
    tab.type("typing")
    chief.announce(f"Task 2 {MARKUP}")
    tab.sees(tab.notices, f"Announcement: Task 2 {MARKUP}")
    tab.page.keyboard.type(" on")
    assert tab.cells == ["typing on"]
    for ours in ("#olympiad-notices", "#olympiad-panel", "#olympiad-time"):
        tab.until(lambda ours=ours: not overlap(tab.page, ours, "#main"))
    tab.photograph("announcement")
    wall.sees(wall.page.get_by_role("status"), MARKUP)
    wall.photograph("wall")
    tab.page.get_by_role("button", name="Got it").click()
    assert tab.notices.inner_text() == ""
    tab.sees(tab.page.locator("#olympiad-announcements"), MARKUP)


def a_question_and_a_call(tab, chief, invigilator):
    page = tab.page
    page.get_by_text("Ask the jury").click()
    page.get_by_label("Question").press_sequentially(f"May I dd {MARKUP}?")
    page.get_by_role("button", name="Send").click()
    page.get_by_text("Call an invigilator").click()
    page.get_by_role("button", name="Water").click()

    invigilator.press(invigilator.part("open"), "Взять")
    tab.sees(page.locator("#olympiad-call"), "Someone is coming")
    tab.photograph("asked")
    invigilator.press(invigilator.part("open"), "Готово")
    chief.sees(question := chief.part("open").locator(".question"), MARKUP)
    chief.sees(chief.part("answered-title"), "Answered (1)")
    chief.press(question, "Take")
    chief.press(question, "No comment")
    tab.sees(tab.notices, f"May I dd {MARKUP}?\nAnswer: No comment.")


def a_pause(tab, chief, wall):
    chief.order("Pause")
    tab.sees(tab.curtain.get_by_role("timer"), "Time left 0:5")
    wall.sees(wall.page.get_by_role("heading"), "THE ROUND IS PAUSED")
    chief.announce("Stay seated")
    tab.sees(tab.curtain, "Announcement: Stay seated")
    tab.photograph("paused-with-news")
    time.sleep(1.5)  # Each cut is made again a second later.
    chief.order("Resume")
    tab.curtain.wait_for(state="hidden")


def a_restore(seat, steward, tab, chief):
    for text in (" first", " second"):
        tab.type(text)
        tab.page.keyboard.press("Control+s")
        tab.until(lambda: sources(seat.server.home / NOTEBOOK) == tab.cells)
        steward.snapshot("seat-01")
    tab.sees(tab.page.locator("#olympiad-saved"), "Saved at")
    tab.page.get_by_text("File history").click()
    tab.page.get_by_role("button", name="Restore").last.click()
    tab.sees(tab.page.locator("#olympiad-history"), "Restored as solution.restored-1.ipynb")
    assert sources(seat.server.home / "solution.restored-1.ipynb") == ["typing on first"]
    tab.photograph("history")

    chief.press(chief.open_seat("seat-01"), "File history")
    chief.sees(chief.page.locator("#olympiad-seat"), "Restore")
    chief.photograph("desk-seat")


def test_a_cell_that_prints_without_end_leaves_the_page_alive_and_saved(seat, tab):
    flood = "for n in range(10**9): print(n, 'x' * 30); n % 200 or __import__('time').sleep(0.01)"
    tab.run(flood, "Output was cut")
    tab.page.wait_for_timeout(5000)
    tab.type("# still here")
    seat.gate.give("end")
    tab.sees(tab.curtain, "Your saved work has been kept")
    assert sources(notebook := seat.server.home / NOTEBOOK)[-1] == "# still here"
    assert notebook.stat().st_size < 2**20


@pytest.mark.parametrize("seat", [{"seconds": 310}], indirect=True, ids=["near its end"])
def test_what_goes_wrong_is_explained(seat, tab):
    error = 'NVML_SUCCESS == r INTERNAL ASSERT FAILED at "CUDACachingAllocator.cpp":830'
    tab.sees(tab.notices, "Time left: 5 min")
    tab.run(f"raise RuntimeError({error!r})", "RuntimeError")
    tab.sees(tab.notices, "your GPU's memory is full")
    killed = {"rounds": [], "usage": {"memory": [1, 2**30], "memoryKills": 1}}
    tab.page.route("**/olympiad/seat", lambda route: route.fulfill(json=killed))
    tab.sees(tab.notices, "ran out of memory (1.0 GiB)")
    full = {"status": 500, "json": {"message": "No space left on device"}}
    saves = f"**/olympiad/notebook/{NOTEBOOK}"
    tab.page.route(
        saves, lambda r: r.fulfill(**full) if r.request.method == "PUT" else r.fallback()
    )
    tab.page.keyboard.press("Control+s")
    tab.sees(tab.notices, f"{NOTEBOOK} could not be saved")
    tab.photograph("troubles")


def test_a_request_that_meets_an_ingress_with_no_routes_waits(seat, tab):
    seat.routes.file.write_text("{}")
    tab.page.wait_for_timeout(500)
    tab.page.evaluate("void jupyterapp.commands.execute('filebrowser:refresh')")
    tab.page.wait_for_timeout(1000)
    seat.routes.publish()
    tab.run("6 * 7", "42")
    assert tab.dialogs.count() == 0
    assert tab.page.evaluate("async () => (await fetch('/api/contents/nothing')).status") == 404
    assert not tab.page.locator("[data-jp-item-name=interfaceSwitcher]").count()


def test_a_review_opens_a_notebook_with_no_dialog_and_takes_no_typing(seat, early_tab):
    for kind, details in (("pause", {}), ("end", {}), ("review", {"seconds": 600})):
        seat.gate.give(kind, **details)
    seat.server.start()
    (tab := early_tab).page.goto(f"{seat.url}/lab/tree/{NOTEBOOK}")
    tab.page.locator("#jupyterlab-splash").wait_for(state="detached")
    tab.page.wait_for_timeout(2500)
    tab.type("too late")
    tab.page.keyboard.press("Control+s")
    tab.page.wait_for_timeout(1000)
    tab.photograph("review-opened")
    assert (tab.cells, tab.dialogs.count(), tab.notices.inner_text()) == ([""], 0, "")


def test_the_language_other_interfaces_and_logging_out(seat, early_tab):
    site = seat.server.tasks.parent / "opt/olympiad/python/lib/python3/site-packages"
    pack, info = "jupyterlab_language_pack_ru_RU", "jupyterlab_language_pack_ru_ru-1.dist-info"
    heading = {"domain": "jupyterlab", "language": "ru-RU", "plural_forms": "nplurals=1; plural=0;"}
    russian = json.dumps({"": heading, "Launcher": ["Запуск"]})
    write(site / pack, {"__init__.py": "", "locale/ru_RU/LC_MESSAGES/jupyterlab.json": russian})
    entry = f"[jupyterlab.languagepack]\nru_RU = {pack}\n"
    write(site / info, {"METADATA": f"Name: {pack}\nVersion: 1\n", "entry_points.txt": entry})
    seat.server.start()
    page = (tab := early_tab).page
    page.get_by_role("menuitem", name="File").wait_for()
    for path in ("/tree", "/nbclassic/tree", f"/notebooks/{NOTEBOOK}"):
        served = page.evaluate("async path => (await fetch(path)).text()", path)
        assert "/static/notebook/" not in served
        assert "/static/nbclassic/" not in served

    page.evaluate("void jupyterapp.commands.execute('filemenu:logout')")
    page.fill("#seat", "место 1")
    assert page.evaluate("async () => (await fetch('/api/contents')).status") == 403
    page.get_by_role("link", name="Русский").click()
    expect(page.get_by_label("Место")).to_have_value("место 1")
    page.fill("#password", KEYS.password("home"))
    page.get_by_role("button").click()
    page.get_by_role("tab", name="Запуск").wait_for()
    tab.sees(page.locator("#olympiad-panel"), "Вопрос жюри")
