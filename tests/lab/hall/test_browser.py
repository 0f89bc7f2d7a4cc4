"""A contestant's first minute, in Chromium."""

import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.waiting import eventually

pytestmark = pytest.mark.lab


@pytest.fixture
def page(hall, tmp_path):
    """In a browser that trusts the lab's authority, and is not told to overlook anything."""
    store = tmp_path / ".pki/nssdb"
    store.mkdir(parents=True)
    for action in (
        ["-N", "--empty-password"],
        ["-A", "-n", "lab", "-t", "C,,", "-i", hall.event.authority],
    ):
        subprocess.run(["certutil", "-d", f"sql:{store}", *action], check=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium", path="/usr/bin"),
            args=["--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND"],
            env=os.environ | {"HOME": str(tmp_path)},
        )
        page = browser.new_page()
        page.set_default_timeout(120_000)
        yield page
        page.screenshot(path=tmp_path / "last.png")


def test_log_in_run_a_cell_and_find_it_saved(hall, page, tmp_path):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with hall.stranger("seat-02"):
        page.goto(hall.urls["seat-02"])
    page.screenshot(path=tmp_path / "login.png")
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
    assert [url for url in requested if not url.startswith(hall.urls["seat-02"])] == []
