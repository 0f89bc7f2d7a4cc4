"""Chromium, trusting the lab's authority and not told to overlook anything."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright


@contextmanager
def chromium(authority, home):
    store = home / ".pki/nssdb"
    store.mkdir(parents=True)
    for action in (["-N", "--empty-password"], ["-A", "-n", "lab", "-t", "C,,", "-i", authority]):
        subprocess.run(["certutil", "-d", f"sql:{store}", *action], check=True)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium", path="/usr/bin"),
            args=["--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND"],
            env=os.environ | {"HOME": str(home)},
        )


def new_page(browser, **options):
    page = browser.new_page(**options)
    page.set_default_timeout(120_000)
    return page


def log_in(page, address, seat, password):
    page.goto(address)
    page.fill("#seat", seat)
    page.fill("#password", password)
    page.get_by_role("button").click()
