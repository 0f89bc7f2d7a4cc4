"""A round's tasks, as a contestant meets them in the browser."""

import json

import pytest
import typst

from olympiad.staff.push.new_task import new_task
from tests.events import event
from tests.lab.page.tabs import NOTEBOOK, sources
from tests.staff.push.conftest import write

pytestmark = pytest.mark.lab

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60"><circle r="60"/></svg>'
WIDTH = "picture => picture.naturalWidth"


@pytest.fixture
def round(seat):
    final = event({"rounds": [{"name": "final", "duration": "1h"}]})
    return new_task(final, seat.server.tasks.parent, "final/spirals").parent


def test_statements_open_with_their_pictures_and_the_starter_runs(seat, round, early_tab):
    tab, page = early_tab, early_tab.page
    html = "<h1>Web task</h1><img src='a.svg'><script>document.write('scripted')</script>"
    write(round, {"web/statement.html": html, "web/statement.ru.md": "Нет", "web/a.svg": PICTURE})
    write(round, {"typeset/statement.pdf": (pdf := typst.compile(b"= Typeset task"))})
    seat.server.start()

    tab.sees(page.locator(".jp-MarkdownViewer"), "Two spirals")
    tab.until(lambda: page.locator(".jp-MarkdownViewer img").evaluate(WIDTH) == 320)
    tab.photograph("statement-markdown")
    page.get_by_role("tab", name="statement.html").click()
    frame = page.frame_locator(".jp-HTMLViewer iframe")
    tab.until(lambda: frame.locator("img").evaluate(WIDTH) == 90)
    assert "scripted" not in frame.locator("body").inner_text()
    tab.photograph("statement-html")
    page.get_by_role("tab", name="statement.pdf").click()
    page.locator(".jp-PDFContainer").wait_for()
    fetch = "async path => (await (await fetch(path)).blob()).size"
    assert page.evaluate(fetch, "/files/tasks/final/typeset/statement.pdf") == len(pdf)
    page.wait_for_timeout(1000)
    tab.photograph("statement-pdf")

    page.evaluate(f"jupyterapp.commands.execute('docmanager:open', {{path: 'spirals/{NOTEBOOK}'}})")
    tab.await_notebook()
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    tab.until((seat.server.home / "spirals/submission.csv").exists)


def test_a_correction_is_shown_and_no_edit_is_lost_not_even_in_the_tasks_own_copy(
    seat, round, early_tab
):
    tab, page, home = early_tab, early_tab.page, seat.server.home
    seat.server.start()
    tab.sees(page.locator(".jp-MarkdownViewer"), "Two spirals")
    (home / "spirals" / NOTEBOOK).write_text("mine")
    starter = (round / "spirals/starter" / NOTEBOOK).read_text().replace("much better", "better")
    changed = {"spirals/statement.md": "# Three spirals", f"spirals/starter/{NOTEBOOK}": starter}
    write(round, changed | {".corrections.json": json.dumps([list(changed)])})

    tab.sees(page.locator(".jp-MarkdownViewer"), "Three spirals")
    for words in ("corrected: spirals/statement.md", "in spirals/solution.corrected-1.ipynb"):
        page.get_by_text(words).wait_for()
    tab.photograph("correction")
    assert (home / "spirals" / NOTEBOOK).read_text() == "mine"
    assert (home / "spirals/solution.corrected-1.ipynb").read_text() == starter

    path = f"tasks/final/spirals/starter/{NOTEBOOK}"
    page.evaluate(f"jupyterapp.commands.execute('docmanager:open', {{path: '{path}'}})")
    tab.await_notebook()
    tab.type("# typed in the wrong place")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # Or it waits 10 s.
    tab.sees(tab.notices, "is read-only. Your edits are saved in solution.edited-1.ipynb")
    tab.photograph("read-only")
    assert "wrong place" in sources(home / "solution.edited-1.ipynb")[-1]
