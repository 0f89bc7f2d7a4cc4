"""A contestant's first minute, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.lab.browser import chromium, new_page
from tests.waiting import eventually

pytestmark = pytest.mark.lab


@pytest.fixture
def page(hall, tmp_path):
    with chromium(hall.event.authority, tmp_path) as browser:
        yield new_page(browser)


def test_log_in_run_a_cell_and_find_it_saved(hall, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with hall.stranger("seat-02"):
        page.goto(hall.urls["seat-02"])
    page.get_by_label("Password").fill(hall.passwords["seat-02"])
    page.get_by_role("button", name="Log in").click()

    page.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-Cell .cm-content").fill("import numpy; print('sum', numpy.arange(10).sum())")
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-OutputArea-output")).to_have_text("sum 45", timeout=120_000)

    # Nobody pressed Save, and JupyterLab by itself would wait for two minutes.
    notebook = hall.home("seat-02") / "Untitled.ipynb"
    eventually(lambda: page.wait_for_timeout(1) or "sum 45" in notebook.read_text(), seconds=90)
    ours = (hall.urls["seat-02"], hall.event.outputs()["login"])
    assert [url for url in requested if not url.startswith(ours)] == []
