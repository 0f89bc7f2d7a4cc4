"""A Chromium that slows the timers of hidden tabs, as a contestant's does.

Playwright starts its own with that switched off, and no tab is hidden while it is attached.
"""

import os
import subprocess
from contextlib import contextmanager, suppress

import httpx2
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from tests.waiting import eventually

_OPTIONS = (
    *("--headless", "--no-sandbox", "--no-first-run", "--window-size=1280,800"),
    *("--remote-debugging-port=0", "--disable-background-networking"),
    "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND",
    "--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/1",  # Usually five minutes.
)


class ThrottlingChromium:
    def __init__(self, browser_type, home, profile):
        """`home` holds the certificates that it trusts."""
        command = "/usr/bin/chromium", *_OPTIONS, f"--user-data-dir={profile}", "about:blank#first"
        environment = os.environ | {"HOME": str(home)}
        self._process = subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
        self._type, self._told = browser_type, profile / "DevToolsActivePort"

    @contextmanager
    def first_tab(self):
        with eventually(self._attached, 90) as browser:
            yield next(it for it in browser.contexts[0].pages if it.url != "about:blank")

    def hide_first_tab(self):
        """Open another in front of it. Its page must take the title "hidden" when it is."""

        def first():
            pages = (each for each in self._ask("list").json() if each["type"] == "page")
            return next(each for each in pages if each["url"] != "about:blank")

        def is_hidden():
            if not (has_worked := first()["title"] == "hidden"):
                self._ask(f"activate/{first()['id']}")
                self._ask("new")
            return has_worked

        eventually(is_hidden, 30, 1)

    def close(self):
        self._process.terminate()
        self._process.wait()

    def _attached(self):
        """Playwright can wait for ever if it attaches while Chromium is still opening a tab."""
        with suppress(PlaywrightTimeout):
            return self._type.connect_over_cdp(self._address, timeout=15_000)

    def _ask(self, what):
        return httpx2.put(f"{self._address}/json/{what}", trust_env=False, timeout=30)

    @property
    def _address(self):
        lines = eventually(lambda: self._told.exists() and self._told.read_text(), pause=0.1)
        return f"http://127.0.0.1:{lines.split()[0]}"
