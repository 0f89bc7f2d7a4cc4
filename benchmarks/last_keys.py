"""How much of what was typed before the curtain reaches the home, beside large outputs.

usage: .venv/bin/python -m pytest -qs benchmarks/last_keys.py

Chromium, Traefik, the gate and JupyterLab are real, as in tests/lab/page. A contestant types until
the curtain falls. Each run prints how many characters are missing from the file, and when the file
was last written. Keep the machine busy meanwhile, to see what a slow laptop and a full worker do.
"""

import pytest

from tests.lab.conftest import *  # noqa: F403
from tests.lab.page.conftest import *  # noqa: F403
from tests.lab.page.conftest import Seat
from tests.lab.page.tabs import NOTEBOOK, Tab, enlarge, sources

PRINTING = "import time\nwhile True: print(time.time(), 'x' * 60, flush=True); time.sleep(0.002)"
DRAWING = (
    "import os, time\n"
    "while not time.sleep(0.3): display({'application/x-noise': os.urandom(2**18).hex()}, raw=True)"
)


@pytest.mark.parametrize("run", range(3))
@pytest.mark.parametrize(
    ("megabytes", "code"),
    [(30, ""), (0, PRINTING), (30, DRAWING)],
    ids=["30 MB", "printing", "30 MB and growing"],
)
def test_the_last_keys(
    seat: Seat, early_tab: Tab, megabytes: int, code: str, run: int, request: pytest.FixtureRequest
) -> None:
    tab, notebook = early_tab, seat.server.home / NOTEBOOK
    enlarge(notebook, megabytes)
    seat.server.start()
    tab.page.get_by_role("listitem").get_by_text(NOTEBOOK).dblclick()
    tab.await_notebook()
    tab.go_to_the_last_cell()
    tab.type(code)
    tab.page.keyboard.press("Shift+Enter")
    tab.page.wait_for_timeout(4000)
    tab.go_to_the_last_cell()
    tab.type("#")
    deadline = seat.gate.give("end").current.deadline()
    while not tab.curtain.is_visible():
        tab.page.keyboard.type("123", delay=20)
    tab.until(lambda: seat.server.has_ended)
    tab.page.wait_for_timeout(1000)

    missing = len("".join(tab.cells)) - len("".join(sources(notebook)))
    facts, is_warned = notebook.stat(), "may not have been saved" in tab.curtain.inner_text()
    print(
        f"\n{request.node.callspec.id}: {missing} of {len(tab.cells[-1])} characters missing;"
        f" {facts.st_size / 1e6:.1f} MB written at {facts.st_ctime - deadline:+.2f} s;"
        f" {'warned' if is_warned else 'no warning'}"
    )
