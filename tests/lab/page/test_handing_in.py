"""Handing in from the panel and from a terminal."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import pytest
from playwright.sync_api import expect

from olympiad.marshal import kube
from olympiad.marshal.grading import folders
from olympiad.marshal.grading.model.grading_entries import Ran, Scored
from olympiad.marshal.hall.model.kube_objects import OWN_PODS
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import Part, TaskRules
from tests.lab.page.tabs import Tab
from tests.lab.page.test_floor import MARKUP, steward, visitor  # noqa: F401
from tests.staff.push.conftest import read, write
from tests.waiting import eventually

pytestmark = pytest.mark.lab

RULES = TaskRules(
    "final", "one", MARKUP, ("a.py",), "a.py", "out", attempts=5, baseline=0, target=1
)


def about_of(made):
    about = {"seat": "seat-01", "home": "home", "round": "final", "task": "one"}
    return about | {"number": made.receipt.number, "hand_in": made.id, "worker": "worker-1"}


def finish(book, number, **result):
    """What the grader writes when a hand-in's Jobs have ended."""
    made = book.made(RULES.key, "home")[number - 1]
    about = about_of(made) | {"digest": ""}
    book.write(Ran(**about, **result if "verdict" in result else {"verdict": "ran"}, seconds=2.5))
    if "verdict" not in result:
        book.write(Scored(**about, **result, verdict="scored", of=made.history[-1]["id"]))


def test_from_a_hand_in_to_its_verdict(seat, steward, tab, tmp_path, pictures):
    book, home = steward.grading.book, seat.server.home
    write(tmp_path, {"marshal/tasks/.grading.json": json.dumps([asdict(RULES)])})
    kube.keep_doing(steward.grading.recorder.catch_up, 0.1)
    panel = tab.page.locator("#olympiad-panel")
    hand_in = panel.get_by_role("button", name="Hand in", exact=True)

    def kept(number):
        return read(folders.of_hand_in(book.made(RULES.key, "home")[number - 1].id))["a.py"]

    hand_in.click()
    tab.sees(panel, "Not handed in. The task's folder has no such file: a.py")
    tab.sees(panel, MARKUP)

    write(home, {"one/a.py": "saved"})
    other = Tab(tab.page.context.new_page(), pictures)
    other.page.goto(f"{seat.url}/lab/workspaces/second/tree/one/a.py")
    other.page.locator("#jupyterlab-splash").wait_for(state="detached")
    other.sees(other.page.locator(".jp-FileEditor"), "saved")
    other.sees(other.page.locator("#olympiad-panel"), "Attempts left")
    other.type(", typed in another tab")
    hand_in.click()
    tab.sees(panel, "Received as no. 1")
    assert kept(1) == "saved, typed in another tab"

    other.type(", and more")
    tab.run("!submit one && submit", "waiting  <- counts")
    tab.sees(tab.page.locator(".jp-OutputArea").first, "Received one as no. 2")
    assert kept(2).endswith("and more")
    finish(book, 1, live=0.5, final=0.25)
    finish(book, 2, verdict="error", error="KeyError", cell=3, detail=MARKUP)
    tab.sees(panel, "Score 0.5 · counts")
    tab.sees(panel, "Error: KeyError in code cell 3")
    tab.photograph("hand-ins")
    panel.get_by_label("Count no. 2").click()
    tab.sees(panel, "in code cell 3 · counts")
    tab.sees(panel.get_by_role("alert"), "You have chosen a hand-in that failed")
    panel.get_by_label("Count no. 2").click()
    tab.sees(panel, "Score 0.5 · counts")

    other.type(", at the last moment")
    seat.gate.give("end")
    hand_in.dispatch_event("click")
    tab.until(lambda: seat.server.has_ended)
    tab.sees(panel, "Received as no. 3")
    assert kept(3).endswith("at the last moment")
    assert not hand_in.count()


def test_hand_ins_wait_for_the_steward_past_edits_and_the_deadline(
    seat, steward, tab, tmp_path, fake_api
):
    book, home, view = steward.grading.book, seat.server.home, seat.gate.view
    write(tmp_path, {"marshal/tasks/.grading.json": json.dumps([asdict(RULES)])})
    kube.keep_doing(book.follow_the_tasks, 0.1)
    panel = tab.page.locator("#olympiad-panel")
    hand_in = panel.get_by_role("button", name="Hand in", exact=True)
    hand_in.click()
    tab.sees(panel, "no such file: a.py")  # While the button rests, the gate asks for the rules.

    pod = fake_api.get(OWN_PODS, "steward-1")
    fake_api.remove(OWN_PODS, "steward-1")
    tab.until(lambda: not view.steward)
    for number in (1, 2, 3):
        write(home, {"one/a.py": f"version {number}"})
        with tab.page.expect_response("**/olympiad/submit"):
            hand_in.click()
        tab.sees(panel, "You can go on working")
    tab.photograph("hand-in-delayed")
    fake_api.put(OWN_PODS, pod)
    tab.sees(panel, "Received as no. 3")
    tab.until(lambda: not any((home / ".cache/hand-ins").iterdir()))

    # This steward hangs until the seat has stopped, so the receipt cannot come by way of the seat.
    with share.lock("home.hand-in"):
        write(home, {"one/a.py": "version 4"})
        with tab.page.expect_response("**/olympiad/submit") as answer:
            hand_in.click()
            tab.until(lambda: list(home.glob(".cache/hand-ins/*/a.py")))
            seat.gate.give("end")
        assert answer.value.ok
        write(home, {"one/a.py": "too late"})
        tab.until(lambda: seat.server.has_ended)
    tab.sees(panel, "Received as no. 4")
    kept = [read(folders.of_hand_in(each.id)) for each in book.made(RULES.key, "home")]
    assert kept == [{"a.py": f"version {number}"} for number in (1, 2, 3, 4)]


def test_trials_parts_and_slices(seat, steward, tab, visitor, tmp_path):
    book, parts = steward.grading.book, (Part("easy", 40), Part("hard", 60))
    rules = replace(RULES, title="Spirals", parts=parts, public_program="score.py")
    write(tmp_path, {"marshal/tasks/.grading.json": json.dumps([rules.stored()])})
    write(seat.server.home, {"one/a.py": "mine"})
    kube.keep_doing(steward.grading.recorder.catch_up, 0.1)
    panel, dialog = (tab.page.locator(f"#olympiad-{it}") for it in ("panel", "floor dialog"))
    failure = {"verdict": "error", "error": "KeyError", "cell": 3}
    traceback = (
        f"Traceback (most recent call last):\n  \x1b[31mrow[name]\x1b[0m\nKeyError: {MARKUP}"
    )

    def on_public_data(made, **result):
        digests = rules.digests(DataSet.PUBLIC)
        write(folders.of_run(id := f"run-{made.id}"), {"log.txt": "epoch 1\n" * 500 + MARKUP})
        about = about_of(made) | {"data_set": "public"}
        book.write(Ran(**about, digest=digests.data, seconds=2.5, **result), id)

    def trials():
        return book.trials(RULES.key, "home")

    panel.get_by_role("button", name="Try on public data").click()
    tab.sees(panel, "Received as trial 1")
    on_public_data(trials()[0], **failure, detail=traceback)
    panel.get_by_role("button", name="Error and log").click()
    tab.sees(dialog, f"row[name]\nKeyError: {MARKUP}")
    tab.sees(dialog, f"epoch 1\n{MARKUP}")
    tab.photograph("trial-error")
    dialog.get_by_role("button", name="Close").click()

    with ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: on_public_data(eventually(lambda: trials()[1:])[0], **failure))
        tab.run("!submit --tria one; submit --trial one | tail -4", "Trial 2 on the public data")
    tab.sees(panel, "Attempts left: 5")

    for number in (1, 2, 3):
        panel.get_by_role("button", name="Hand in", exact=True).click()
        tab.sees(panel, f"Received as no. {number}")
    _, second, third = book.made(RULES.key, "home")
    given = {"easy": 0.5, "hard": "row 7 is empty"}
    finish(book, 1, live_parts=given, final_parts=given | {"easy": 0.75})
    book.write(Ran(**about_of(second), digest="", verdict="ran", on_extra=True, seconds=9.0))
    of, given = second.history[-1]["id"], {"easy": 0.25, "hard": 0.1}
    scored = {"verdict": "scored", "of": of, "on_extra": True, "live_parts": given}
    book.write(Scored(**about_of(second), digest="", **scored))
    finish(book, 3, **failure, detail="the hidden rows")
    on_public_data(third, **failure, detail=traceback)
    for text in ("Points: 20 · counts", "hard: 0 of 60 (row 7 is empty)", "smaller GPU slice"):
        tab.sees(panel, text)
    tab.sees(panel, "On the public data: Error: KeyError in code cell 3")
    tab.run("!submit", "easy: 20 of 40 (0.5)")
    tab.photograph("parts")

    (jury := visitor("desk", "jun")).pane("grading")
    table, marks = (jury.page.locator(f"#olympiad-{name}") for name in ("standings", "marks"))
    jury.sees(table, "easy 30 · hard 0")
    table.get_by_role("button", name="30").click()
    jury.sees(marks, "worker-1 · extra slice")
    marks.get_by_label("Reason").fill("an appeal")
    marks.get_by_label("The score is for").select_option("hard")
    marks.get_by_label("raw score").fill("0.5")
    marks.get_by_role("button", name="Overrule").click()
    jury.sees(marks, "overruled: hard 0.5")
    jury.photograph("desk-parts")
    marks.get_by_role("button", name="Close").click()
    jury.sees(table, "easy 30 · hard 30")
    jury.photograph("desk-parts-standings")

    others = [replace(rules, name=name).stored() for name in ("радар", "three", "four", "five")]
    write(tmp_path, {"marshal/tasks/.grading.json": json.dumps([rules.stored(), *others])})
    for text in ("Читайте условие внимательно. " * 30, "for row in rows:\n    print(row)"):
        keeper = seat.gate.view.messages
        keeper.post(keeper.board.announce(text, None, "jun", time.time()))
    tab.page.set_viewport_size({"width": 1280, "height": 600})
    tab.page.context.add_cookies([{"name": "language", "value": "ru", "url": seat.url}])
    tab.page.evaluate("jupyterapp.shell.currentWidget.context.save()")  # Or the browser would ask.
    tab.page.reload()
    tab.await_notebook()
    tab.sees(panel, "На открытых данных")
    expect(buttons := panel.get_by_role("button", name="Сдать")).to_have_count(5)
    panel.get_by_text("Вопрос жюри").click()
    for each in (*buttons.all(), *panel.locator(".bottom summary").all()):
        expect(each).to_be_in_viewport(ratio=1)
    tab.photograph("parts-ru")
    tab.run("\n!submit", "one (a.py); осталось попыток: 2")
    assert not tab.prompts + jury.prompts
