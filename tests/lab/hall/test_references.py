"""References from a push to a browser: Traefik's routes, the steward's server and the gates."""

import shutil
import ssl
from contextlib import closing

import psutil
import pytest
from playwright.sync_api import expect

from olympiad.marshal.references.model.catalogue import LIST_PAGE
from olympiad.staff.client.visit import Visit
from olympiad.staff.push.software.lock import lock_file
from tests.lab.browser import chromium, log_in, new_page
from tests.manuals import DEBIANS, needs_debians, sphinx, zipped
from tests.waiting import eventually

pytestmark = pytest.mark.lab


@pytest.fixture
def folder(hall):
    (folder := hall.event.folder / "references").mkdir()
    yield folder
    shutil.rmtree(folder)
    folder.mkdir()
    assert "References in the panel: none." in hall.olympiad("push")
    folder.rmdir()
    lock_file(hall.event.stack_file).unlink()


def servers(hall):
    """The references' servers of this lab, which are those that have its share."""
    ours = hall.lab.share / "marshal"
    found = (it for it in psutil.process_iter(["cmdline"]) if it.info["cmdline"])
    named = (it for it in found if it.info["cmdline"][-2:] == ["olympiad.marshal", "references"])
    return [it for it in named if ours.samefile(f"/proc/{it.pid}/root/share/marshal")]


def test_a_pushed_zip_is_served_on_its_own_host_with_no_deployment(hall, folder):
    (folder / "numpy.zip").write_bytes(zipped(sphinx("NumPy", "1.24"), "numpy-html/"))
    said = hall.run_olympiad("push").stderr
    assert "references/numpy describes numpy 1.24, but the seats have 2." in said
    origin = hall.urls["seat-01"].replace("seat-01", "references")
    trust = ssl.create_default_context(cafile=hall.event.authority)
    with hall.contestant("seat-01") as seat, closing(Visit(origin, trust)) as reader:
        links = eventually(lambda: seat.request("GET", "/_olympiad/now").json().get("references"))
        assert links == [{"title": "numpy 1.24", "url": f"{origin}/numpy/index.html"}]
        eventually(lambda: reader.request("GET", "/numpy/").text == "<h1>NumPy</h1>")
        eventually(lambda: "numpy 1.24" in reader.request("GET", LIST_PAGE).text)
        assert reader.request("GET", "/_olympiad/wall").status_code == 404

        (server,) = servers(hall)
        assert server.nice() == 19
        server.kill()
        eventually(lambda: "cannot be reached" in reader.request("GET", "/numpy/").text, pause=0.05)
        eventually(lambda: reader.request("GET", "/numpy/").is_success)


@pytest.mark.slow("loads JupyterLab")
@pytest.mark.release
@needs_debians
def test_a_real_manual_opens_from_beside_jupyterlab_and_can_be_searched(hall, folder, tmp_path):
    (folder / "python").symlink_to(DEBIANS)
    hall.olympiad("push")
    with chromium(hall.event.authority, tmp_path) as browser:
        log_in(page := new_page(browser), hall.urls["seat-03"], "3", hall.passwords["seat-03"])
        page.locator(".jp-LauncherCard").first.wait_for()
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        with page.context.expect_page() as new:
            page.locator("#olympiad-references").get_by_role("link").click()
        page.screenshot(path=tmp_path / "references-beside-jupyterlab.png")
        manual = new.value
        manual.get_by_role("textbox", name="Quick search").first.fill("heapq")
        manual.keyboard.press("Enter")
        expect(manual.locator("#search-results")).to_contain_text("finished", timeout=60_000)
        expect(manual.get_by_role("link", name="heapq.heappush").first).to_be_visible()
