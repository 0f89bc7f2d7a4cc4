"""What reaches the home in a round's last seconds, and at a pause."""

import re
import time

import pytest

from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from tests.lab.page.tabs import NOTEBOOK, Tab, sources

pytestmark = pytest.mark.lab

TICKER = "import time\nwhile True: print(time.time(), file=open('ticks', 'a')); time.sleep(0.02)"
LATE_TIMERS = "setInterval = (real => (step, ms) => real(step, Math.max(ms, 1000)))(setInterval)"


def test_the_last_keystroke_counts_and_what_was_only_looked_at_is_not_saved(seat, tab, pictures):
    home = seat.server.home
    tab.run("open('submission.csv', 'w').write('a\\nold')", "5")
    tab.open("submission.csv")
    tab.open(NOTEBOOK)
    tab.page.keyboard.press("Control+s")
    tab.until(lambda: "old" in sources(home / NOTEBOOK)[0])
    forgotten = Tab(tab.page.context.new_page(), pictures)
    forgotten.page.goto(f"{seat.url}/lab/workspaces/second/tree/{NOTEBOOK}")
    forgotten.await_notebook()
    tab.page.bring_to_front()
    tab.run("open('submission.csv', 'w').write('a\\nbetter')", "8")
    tab.run(f"import subprocess; subprocess.Popen(['setsid', 'python', '-c', {TICKER!r}])", "Popen")
    tab.until((home / "ticks").exists)

    deadline = seat.gate.give("end").current.deadline()
    tab.type_until_the_curtain_falls()
    tab.until(lambda: seat.server.has_ended)

    assert (home / "submission.csv").read_text() == "a\nbetter"
    assert sources(home / NOTEBOOK) == tab.cells
    assert (home / NOTEBOOK).stat().st_ctime < deadline + GRACE_SECONDS
    assert deadline - 1 < float((home / "ticks").read_text().split()[-1]) < deadline + 1
    assert not list(home.glob("*.edited-*"))
    for each in (tab, forgotten):
        each.sees(each.curtain, "Your saved work has been kept")
        assert not each.page.get_by_text("File Changed").count()
    tab.photograph("over")


def test_edits_that_meet_a_newer_file_go_beside_it_until_the_contestant_chooses(seat, tab):
    home = seat.server.home
    (answer := home / "answer.txt").write_text("old")
    tab.open("answer.txt")
    answer.write_text("better")
    tab.page.evaluate("void jupyterapp.commands.execute('docmanager:save-all').catch(() => {})")
    tab.sees(tab.notices, "answer.txt was changed outside this tab")
    assert not list(home.glob("*.edited-*"))

    for text in (", by hand", ", twice"):
        tab.type(text)
        tab.page.keyboard.press("Control+s")
        tab.sees(tab.notices, "Your edits are saved in answer.edited-1.txt")
    tab.until(lambda: (home / "answer.edited-1.txt").read_text() == "old, by hand, twice")
    tab.photograph("conflict")
    assert (answer.read_text(), tab.dialogs.count()) == ("better", 0)
    tab.page.get_by_role("button", name="Replace it with this one").click()
    tab.until(lambda: not list(home.glob("*.edited-*")))
    assert answer.read_text() == "old, by hand, twice"

    answer.write_text("best")
    tab.page.locator("#olympiad-toggle").focus()  # As after any click in the panel.
    tab.page.keyboard.press("Control+s")
    tab.page.get_by_role("button", name="Load that version").click()
    tab.sees(tab.page.locator(".jp-FileEditor"), "best")

    # What another tab saved of this notebook holds no typing, so it is no reason for a copy.
    notebook = home / NOTEBOOK
    tab.open(NOTEBOOK)
    notebook.write_text(
        notebook.read_text().replace('"execution_count": null', '"execution_count": 7')
    )
    tab.type("typed = 1")
    tab.page.keyboard.press("Control+s")
    tab.until(lambda: sources(notebook) == ["typed = 1"])
    assert (tab.notices.inner_text(), answer.read_text()) == ("", "best")


def test_a_save_that_is_asked_for_while_the_file_loads_is_guarded_too(seat, early_tab):
    tab = early_tab
    tab.page.add_init_script(LATE_TIMERS)
    (answer := seat.server.home / "answer.txt").write_text("old")
    seat.server.start()
    tab.page.get_by_role("listitem").get_by_text("answer.txt").wait_for()
    tab.page.evaluate("new Promise(done => setTimeout(done, 1100))")  # JupyterLab has been noticed.

    def change_it(route):
        answer.write_text("better")
        route.continue_()

    look_before_saving = re.compile(r"/answer\.txt\?.*content=0&hash=1")
    tab.page.route(look_before_saving, change_it, times=1)
    tab.page.evaluate("""async () => {
        const view = await jupyterapp.commands.execute("docmanager:open", { path: "answer.txt" });
        view.context.save().catch(() => {});
    }""")
    tab.sees(tab.notices, "answer.txt was changed outside this tab")
    assert (answer.read_text(), tab.dialogs.count()) == ("better", 0)


def test_a_pause_saves_and_keeps_the_kernel_and_so_does_an_end_that_follows(seat, tab):
    notebook = seat.server.home / NOTEBOOK
    tab.run("kept = 42; kept", "42")
    for order, more in (("resume", "before the first"), ("end", "before the second")):
        tab.type(f"# typed {more}\n")
        seat.gate.give("pause")
        tab.sees(tab.curtain, "The clock is stopped")
        tab.until(lambda: sources(notebook) == tab.cells)
        tab.photograph("paused")
        tab.page.keyboard.press("Escape")
        assert tab.curtain.is_visible()
        time.sleep(1.5)  # Each cut is made again a second later.
        seat.gate.give(order)
        if order == "resume":
            tab.curtain.wait_for(state="hidden")
            tab.run("kept + 1", "43")
    tab.sees(tab.curtain, "Your saved work has been kept")
    assert "before the second" in sources(notebook)[-1]
