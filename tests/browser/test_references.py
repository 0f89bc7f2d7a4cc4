"""References in Chromium: Debian's manual of Python, and a manual whose scripts are nosy."""

import pytest
from playwright.sync_api import expect

from olympiad.marshal.references import following
from tests.browser.hall import RUSSIAN
from tests.manuals import DEBIANS, needs_debians
from tests.marshal.references.served import running_library
from tests.staff.push.conftest import write

pytestmark = pytest.mark.parametrize("hall", [{"seats": 1}], indirect=True)

WITH_A_CDN = """<!doctype html>
<script>refused = [];
addEventListener("securitypolicyviolation", (event) => refused.push(event.blockedURI))</script>
<link rel="stylesheet" href="{cdn}/a.css"><script src="{cdn}/a.js"></script><img src="{cdn}/a.png">
<h1>Loaded</h1>"""
NOSY = """async ([seat, desk, login]) => {
  const tried = (work) => work().then(() => "done", () => "refused");
  const framed = (src) => new Promise((done, fail) => {
    const frame = Object.assign(document.createElement("iframe"), { src });
    frame.onload = () => (frame.contentDocument ? done() : fail());
    document.body.append(frame);
  });
  const how = { credentials: "include", mode: "no-cors" };
  const form = { method: "POST", action: `${login}/`, target: "nowhere" };
  document.body.appendChild(Object.assign(document.createElement("iframe"), { name: "nowhere" }));
  document.body.appendChild(Object.assign(document.createElement("form"), form)).submit();
  document.cookie = `__Host-olympiad=x; Secure; Path=/; Domain=${location.hostname.slice(11)}`;
  return {
    read: await tried(() => fetch(`${seat}/_olympiad/messages`, how)),
    call: await tried(() => fetch(`${seat}/_olympiad/messages`, { ...how, method: "POST" })),
    desk: await tried(() => fetch(`${desk}/_olympiad/desk/now`, how)),
    frame: await tried(() => framed(`${seat}/_olympiad/wait`)),
    "the gate's frame": await tried(() => framed("/_olympiad/shared/page.css")),
    worker: await tried(() => navigator.serviceWorker.register("worker.js")),
    wall: (await fetch("/_olympiad/wall")).status,
    cookies: document.cookie,
    opener: window.opener,
  };
}"""


@pytest.fixture
def push(hall, monkeypatch, tmp_path):
    monkeypatch.setattr(following, "EVERY_SECONDS", 0.05)
    (folder := tmp_path / "event").mkdir()

    def push(files):
        write(folder, files)
        library.push(folder)

    with running_library(hall.steward, hall.gate) as library:
        hall.network.references_url = library.url
        yield push


def opened(device, title):
    """The tab that the panel's link opens. From now on it is the device's page."""
    with device.page.context.expect_page() as new:
        device.part("references").get_by_role("link", name=title).click()
    (device.page, seats) = new.value, device.page
    device.page.wait_for_load_state()
    return seats


@needs_debians
def test_a_real_manual_opens_from_the_panel_and_its_search_works(hall, push, tmp_path):
    pupil = hall.panel("seat-01")
    pupil.loses(pupil.part("references"))
    (tmp_path / "event/python").symlink_to(DEBIANS)
    push({"<i>Rules/index.html": "rules"})
    pupil.sees(pupil.part("references"), "<i>Rules")
    pupil.photograph("references-panel")
    opened(pupil, "python 3.")
    page = pupil.page
    page.get_by_role("textbox", name="Quick search").first.fill("bisect_left")
    page.keyboard.press("Enter")
    pupil.sees(results := page.locator("#search-results"), "Search finished")
    pupil.sees(results.locator(".context").first, "bisect")  # It is fetched from the page itself.
    pupil.photograph("references-search")
    results.get_by_role("link", name="bisect.bisect_left").click()
    expect(page.locator("[id='bisect.bisect_left']")).to_be_in_viewport()


def test_a_missing_page_and_a_server_that_is_away_are_explained(hall, push):
    push({"numpy 2.3/index.html": "<a href='gone.html'>On</a>", "Правила/index.html": "rules"})
    opened(pupil := hall.panel("seat-01", **RUSSIAN), "numpy")
    pupil.page.get_by_role("link").click()
    pupil.sees(pupil.page.get_by_role("alert"), "Такой страницы")
    pupil.photograph("references-missing-ru")
    url, hall.network.references_url = hall.network.references_url, None
    pupil.page.get_by_role("link", name="Правила").click()
    pupil.sees(pupil.page.get_by_role("main"), "сейчас недоступны")
    pupil.photograph("references-away-ru")
    hall.network.references_url = url
    pupil.sees(pupil.page.locator("body"), "rules")


def test_a_manual_waits_for_no_cdn_and_reaches_nothing_of_the_hall(hall, push):
    cdn = hall.spec.url("cdn")  # It would answer, so only the policy keeps requests from it.
    push({"nosy/index.html": WITH_A_CDN.format(cdn=cdn), "nosy/worker.js": ""})
    seats = opened(pupil := hall.panel("seat-01"), "nosy")
    pupil.sees(pupil.page.get_by_role("heading"), "Loaded")
    pupil.until(lambda: len(pupil.page.evaluate("refused")) == 3)
    found = pupil.page.evaluate(NOSY, [*map(hall.spec.url, ("seat-01", "desk", "login"))])
    assert [found.pop(name) for name in ("wall", "cookies", "opener")] == [404, "", None]
    assert set(found.values()) == {"refused"}
    assert hall.network.hosts_asked_from["references"] == {"references"}

    # It can still open a window, as a link would, but it gets no hold on that.
    with seats.context.expect_page() as new:
        pupil.page.evaluate("(url) => void (window.held = open(url))", seats.url)
    new.value.locator("#olympiad-panel").wait_for()
    assert pupil.page.evaluate("held.closed")
