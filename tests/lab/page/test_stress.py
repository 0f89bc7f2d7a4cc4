"""A contestant who types on through large outputs, a restart, a cut network and a second tab."""

import json
import subprocess
from contextlib import closing

import pytest
from playwright.sync_api import expect

from olympiad.marshal import kube
from olympiad.marshal.grading import folders
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.storage import share
from tests.lab.browser import log_in
from tests.lab.page.tabs import NOTEBOOK, PATIENCE, Tab, enlarge, sources
from tests.lab.page.test_floor import steward  # noqa: F401
from tests.lab.page.test_handing_in import RULES
from tests.lab.page.throttled import ThrottlingChromium
from tests.marshal.gates import KEYS
from tests.staff.push.conftest import read, write
from tests.waiting import eventually

pytestmark = pytest.mark.lab

CELLS = "jupyterapp.shell.currentWidget.content.model.cells"
AS_JUPYTER_WRITES = """import nbformat, sys
text = open(sys.argv[1]).read()
nbformat.validate(notebook := nbformat.reads(text, 4))
del notebook.cells[:-2]
cells = nbformat.writes(notebook).partition('"cells": [')[2]
assert text.endswith(cells + "\\n")"""
WORK_WHILE_HIDDEN = """() => new Promise((hasBegun) => {
    let pulsesWithNoTimer = 0;
    setInterval(() => { pulsesWithNoTimer = 0; }, 20);
    const pulse = new Blob(["setInterval(() => postMessage(0), 200)"], { type: "text/javascript" });
    new Worker(URL.createObjectURL(pulse)).onmessage = () => {
        hasBegun(); // Playwright holds a new worker back, and for good if it leaves meanwhile.
        if (!document.hidden || document.querySelector("#olympiad-curtain").open) return;
        document.title = "hidden";
        const mark = ++pulsesWithNoTimer > 3 ? "throttled " : "hidden ";
        jupyterapp.shell.currentWidget.context.model.sharedModel.cells[0].source += mark;
    };
})"""


def outputs(path):
    return [cell["outputs"] for cell in json.loads(path.read_text())["cells"]]


def open_beside(tab, seat, path, pictures):
    other = Tab(tab.page.context.new_page(), pictures)
    other.page.goto(f"{seat.url}/lab/workspaces/second/tree/{path}")
    other.page.locator(".jp-FileEditor .cm-content").wait_for()
    other.page.locator("#jupyterlab-splash").wait_for(state="detached")
    return other


def test_the_last_keys_overtake_outputs_that_never_arrive(seat, early_tab, jupyterlab):
    tab, page, notebook = early_tab, early_tab.page, seat.server.home / NOTEBOOK
    enlarge(notebook, 5)
    before, sizes = outputs(notebook)[:-1], []
    seat.server.start()
    page.get_by_role("listitem").get_by_text(NOTEBOOK).dblclick()
    tab.await_notebook()
    page.evaluate(f"for (const cell of {CELLS}) cell.trusted = true")
    tab.go_to_the_last_cell()
    tab.run("print('é\\nb'); display({'text/html': '<i id=own>mine</i>'}, raw=True)", "mine")
    page.keyboard.press("Control+s")
    tab.until(lambda: len(outputs(notebook)[5]) == 2)
    subprocess.run([jupyterlab / "bin/python", "-c", AS_JUPYTER_WRITES, notebook], check=True)
    page.evaluate("jupyterapp.shell.currentWidget.context.revert()")
    assert page.evaluate(f"{CELLS}.get(5).trusted")
    expect(page.locator(".jp-Cell .cm-content")).to_have_count(7, **PATIENCE)

    def starve_large_requests(route):
        sizes.append(len(route.request.post_data_buffer))
        if sizes[-1] < 50_000:
            route.continue_()

    page.route("**/olympiad/notebook/*", starve_large_requests)
    tab.run("display({'application/x-noise': 'x' * 10**5}, raw=True); print('shown')", "shown")
    page.keyboard.press("Control+s")
    tab.until(lambda: max(sizes, default=0) > 10**5)
    deadline = seat.gate.give("end").current.deadline()
    tab.type_until_the_curtain_falls()
    tab.until(lambda: seat.server.has_ended)

    assert sources(notebook) == tab.cells
    assert notebook.stat().st_ctime < deadline + GRACE_SECONDS
    assert max(sizes) < 2 * 10**5
    whole = next(notebook.parent.glob(".ipynb_checkpoints/*-outputs.ipynb"), notebook)
    assert outputs(whole)[:5] == before
    tab.sees(tab.curtain, "Your saved work has been kept")
    assert "may not" not in tab.curtain.inner_text()


def test_no_key_is_lost_to_a_restart_a_cut_network_or_a_failed_save(seat, early_tab):
    tab, page, notebook = early_tab, early_tab.page, seat.server.home / NOTEBOOK
    saved, typed = page.locator("#olympiad-saved"), []
    write(seat.server.tasks, {f"final/{task}/statement.md": f"# {task}" for task in "ab"})
    seat.server.start()
    tab.sees(page.locator(".jp-MarkdownViewer:visible"), "a")
    tab.open(NOTEBOOK)
    tab.await_notebook()
    tab.type("#")

    def type_until(condition):
        def step():
            typed.append(f" {len(typed)}")
            page.keyboard.type(typed[-1])
            page.wait_for_timeout(150)
            return condition()

        tab.until(step)

    def is_whole():
        return tab.cells == ["#" + "".join(typed)] == sources(notebook)

    seat.server.stop()
    seat.server.start()
    with page.expect_response(is_a_new_session):
        type_until(lambda: len(typed) > 20)
    type_until(lambda: len(typed) > 35)
    tab.until(is_whole)
    tab.sees(saved, "Saved at")

    seat.traefik.fall_silent()
    type_until(lambda: "lost its connection" in tab.notices.inner_text())
    tab.sees(saved, "Not saving")
    tab.photograph("cut-off")
    seat.traefik.restart()
    type_until(lambda: not tab.notices.inner_text())
    tab.until(is_whole)
    tab.run("\n6 * 7", "42")

    (text := seat.server.home / "notes.txt").write_text("")
    tab.open(text.name)
    full = {"status": 500, "json": {"message": "No space left on device"}}
    page.route(
        "**/notes.txt?*", lambda r: r.fulfill(**full) if r.request.method == "PUT" else r.fallback()
    )
    tab.type("before")
    page.keyboard.press("Control+s")
    tab.sees(tab.notices, "No space left on device")
    page.keyboard.type(", after")
    page.unroute_all()
    page.keyboard.press("Control+s")
    tab.until(lambda: text.read_text() == "before, after")
    assert tab.dialogs.count() == 0

    seat.gate.give("pause")
    tab.curtain.wait_for()
    seat.gate.give("resume")
    tab.curtain.wait_for(state="hidden")
    page.keyboard.type(", and on")
    seat.gate.give("end")
    tab.until(lambda: seat.server.has_ended)
    assert text.read_text() == "before, after, and on"
    seat.gate.give("review", seconds=600)
    seat.server.start()
    page.goto(f"{seat.url}/lab")
    page.locator("#olympiad-tasks li").first.wait_for()
    page.locator("#jupyterlab-splash").wait_for(state="detached")
    page.locator("#olympiad-tasks").get_by_role("button", name="b", exact=True).click()
    tab.sees(page.locator(".jp-MarkdownViewer:visible"), "b")


def is_a_new_session(answer):
    return "/api/sessions" in answer.url and answer.status == 201


def test_one_press_is_one_attempt_with_the_file_that_was_meant(
    seat, steward, tab, tmp_path, pictures
):
    book, home, page = steward.grading.book, seat.server.home, tab.page
    write(tmp_path, {"marshal/tasks/.grading.json": json.dumps([RULES.stored()])})
    write(home, {"one/a.py": "good"})
    kube.keep_doing(steward.grading.recorder.catch_up, 0.1)
    panel = page.locator("#olympiad-panel")
    hand_in = panel.get_by_role("button", name="Hand in", exact=True)

    def handed_in():
        made = book.made(RULES.key, "home")
        return [read(folders.of_hand_in(each.id))["a.py"] for each in made]

    steward.snapshot("seat-01")
    stale = open_beside(tab, seat, "one/a.py", pictures)
    page.evaluate(
        "jupyterapp.commands.execute('docmanager:open', {path: 'one/a.py'}).then(() => 0)"
    )
    tab.sees(page.locator(".jp-FileEditor"), "good")
    tab.type(", ruined")
    hand_in.dblclick(delay=100)
    tab.sees(panel, "Received as no. 1")
    page.keyboard.type(" on")  # The press has left the keyboard in the editor.

    stale.type("x")
    page.route("**/hand-ins?press=*", lambda route: route.abort())
    with share.lock("home.hand-in"):  # The steward answers only once the connection is gone.
        hand_in.click()
        tab.until(lambda: list(home.glob(".cache/hand-ins/*/a.py")))
        seat.traefik.restart()
    tab.until(lambda: len(handed_in()) == 2)
    tab.until(lambda: page.evaluate("fetch('/api/status').then(it => it.ok)"))
    hand_in.click()
    tab.sees(panel, "Received as no. 2")
    tab.sees(panel, "is not part of it, and is in one/a.edited-1.py")
    stale.page.get_by_role("button", name="Hand in", exact=True).click()
    stale.sees(stale.page.locator("#olympiad-panel"), "Choose a version in the red strip")
    stale.page.close()

    page.get_by_text("File history").click()
    page.get_by_role("button", name="Restore").last.click()
    tab.sees(tab.notices, "Hand-ins and the jury still get one/a.py")
    tab.photograph("restored")
    page.get_by_role("button", name="Use the copy instead").click()
    tab.sees(tab.notices, "What it held before is in one/a.replaced-1.py")
    expect(page.locator(".jp-FileEditor .cm-content")).to_have_text("good", **PATIENCE)
    hand_in.click()
    tab.sees(panel, "Received as no. 3")
    assert handed_in() == ["good, ruined", "good, ruined on", "good"]
    assert (home / "one/a.replaced-1.py").read_text() == "good, ruined on"


def test_a_tab_whose_timers_are_throttled_saves_and_meets_its_deadline(
    seat, browser, pictures, tmp_path
):
    notebook, profile = seat.server.home / NOTEBOOK, tmp_path / "profile"
    seat.server.start()
    with closing(ThrottlingChromium(browser.browser_type, pictures, profile)) as laptop:
        with laptop.first_tab() as page:
            log_in(page, f"{seat.url}/_olympiad/wait", "1", KEYS.password("home"))
            page.get_by_role("listitem").get_by_text(NOTEBOOK).dblclick(**PATIENCE)
            Tab(page, pictures).await_notebook()
            page.evaluate(WORK_WHILE_HIDDEN)
        laptop.hide_first_tab()
        eventually(lambda: "throttled" in sources(notebook)[0], 30, 0.2)
        seat.gate.give("end")
        eventually(lambda: seat.server.has_ended, 30, 0.2)
        with laptop.first_tab() as page:
            tab = Tab(page, pictures)
            tab.sees(tab.curtain, "Your saved work has been kept")
            assert (sources(notebook), tab.notices.inner_text()) == (tab.cells, "")
