"""Marks, rulings and appeals, with two jurors at once and a network that loses replies."""

import json
import time
import uuid

import pytest
from playwright.sync_api import expect

from olympiad.marshal.grading.model.grading_entries import GradingBegun, Overruled, Verdict
from olympiad.marshal.grading.model.requests import TakeHandIn
from olympiad.marshal.results.model.rulebook import Medal, Rulebook
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.task_rules import HAND, Part, TaskRules
from tests.browser.hall import PHONE, RUSSIAN
from tests.staff.push.conftest import write
from tests.waiting import eventually

MEDALS = Rulebook(medals=(Medal("gold", 1), Medal("silver", 2)))
pytestmark = pytest.mark.parametrize(
    "hall", [{"seats": 4, "rulebook": MEDALS}], indirect=True, ids=[""]
)

PARTS = Part("idea", 4, baseline=0, target=4), Part("proof", 6, baseline=0, target=6)
ESSAY = TaskRules("day-1", "essay", submit=("*",), marking=HAND, parts=PARTS)
MAZE = TaskRules("day-2", "maze", submit=("out.csv",), output="out.csv", baseline=0, target=10)
MARKUP = "<img src=x onerror=alert(1)>"
PLOT = '<svg xmlns="http://www.w3.org/2000/svg" height="60"><circle r="25" cx="30" cy="30"/></svg>'
CELLS = [
    {"cell_type": "markdown", "source": ["## Why it overfits\n", MARKUP]},
    {"cell_type": "code", "source": "plot(loss)", "outputs": [{"data": {"image/svg+xml": PLOT}}]},
]
WORK = {
    "report.ipynb": json.dumps({"cells": CELLS}),
    "plot.svg": PLOT,
    "page.html": MARKUP,
}


def play(hall, rules, files, seats=("seat-01", "seat-02", "seat-03")):
    """Hold a round in which these seats hand in."""
    write(share.OWN, {"tasks/.grading.json": json.dumps([ESSAY.stored(), MAZE.stored()])})
    hall.gate.start(rules.round)
    grading = hall.steward.grading
    eventually(lambda: grading.recorder.catch_up() or grading.book.rounds[rules.round].tasks, 20)
    for seat in seats:
        write(share.HOMES / hall.spec.places[seat].home / rules.name, files)
        press = TakeHandIn(seat=seat, task=rules.name, id=uuid.uuid4().hex, at=time.time())
        assert grading.contestants.hand_in(press).number
    *_, start = orders = hall.api.orders
    start["seconds"] = time.time() - start["start"]
    hall.api.deploy(hall.spec, orders)
    eventually(lambda: hall.gate.view.state.orders == hall.steward.view.state.orders, 20)


def test_two_jurors_mark_blind_and_a_contestant_appeals(hall):
    play(hall, ESSAY, WORK)
    jun, joy = hall.desk("jun"), hall.desk("joy", **PHONE, **RUSSIAN)
    jun.press(jun.pane("grading"), "Mark blind")
    jun.sees(his := jun.part("marking"), MARKUP)
    expect(his.locator("img")).to_have_count(2)
    assert "seat-" not in his.inner_html()
    joy.press(joy.pane("grading"), "Проверять вслепую")
    joy.sees(hers := joy.part("marking"), "Why it overfits")
    script = his.locator("select").input_value()
    assert hers.locator("select").input_value() != script

    hers.locator("select").select_option(script)
    joy.sees(hers, "сейчас смотрит и jun")
    hers.get_by_label("idea").fill("1")
    his.get_by_label("idea").fill("3,5")
    his.get_by_label("proof").fill("60")
    his.get_by_label("Comment").last.fill("The last step is missing.")
    jun.page.keyboard.press("Shift+Tab")
    jun.page.keyboard.press("Enter")
    jun.sees(his, "60 is not a mark from 0 to 6")
    jun.photograph("marking")
    jun.page.reload()
    jun.press(jun.pane("grading"), "Mark blind")
    expect(his.get_by_label("idea")).to_have_value("3,5", timeout=jun.patience)
    his.get_by_label("proof").fill("5")
    jun.connection.lose_reply(action="mark")
    jun.press(his, "Save and next")
    jun.sees(his, "idea 3.5, proof 5.")
    expect(his.get_by_label("idea")).to_have_value("")

    joy.sees(hers, "jun: 3.5")
    expect(hers.get_by_label("idea")).to_have_value("1")
    hers.get_by_label("Причина").fill("второе чтение")
    joy.press(hers, "Сохранить и далее")
    joy.sees(hers, "Ничего не сохранено")
    joy.photograph("marking-phone")
    joy.press(hers, "Сохранить и далее")
    joy.sees(hers, "Сохранено")
    given = hall.steward.journal("mark")
    assert [(it["by"], it["part"], it["score"], it["blind"]) for it in given] == [
        ("jun", "idea", 3.5, True),
        ("jun", "proof", 5, True),
        ("joy", "idea", 1, True),
    ]

    hall.steward.grading.book.write(GradingBegun(round="day-1"))
    hall.gate.give("review", seconds=600)
    contestant = hall.panel(seat := given[0]["seat"])
    contestant.sees(results := contestant.part("results"), "Points: 6.00 of 10")
    contestant.sees(results, "The jury's comment: The last step is missing.")
    results.get_by_text("Appeal this task").click()
    results.locator("textarea").fill(f"My idea is right.\n{MARKUP}")
    contestant.connection.lose_reply(task="essay")
    results.get_by_role("button", name="Send the appeal").click()
    contestant.sees(results, "The jury has it")
    expect(results.locator("textarea")).to_have_value("")
    contestant.photograph("own-results")

    jun.page.keyboard.press("Escape")
    jun.sees(jun.part("appeals"), MARKUP)
    jun.photograph("jury-pane")
    jun.press(jun.part("appeals"), f"{seat}: day-1/essay")
    (case := jun.part("marks")).get_by_label("The answer").fill("It is not.")
    jun.photograph("appeal")
    jun.press(case, "Reject")
    jun.sees(case, "The answer is in the journal")
    contestant.sees(results, "It is not.")
    assert len(hall.steward.journal("appeal", "appeal answer")) == 2

    hall.gate.give("reset")
    hall.gate.give("review", seconds=600, round="day-1")
    (later := hall.panel(seat)).sees(later.part("results"), "It is not.")
    assert not jun.prompts + joy.prompts + contestant.prompts


def test_each_ruling_can_be_given_from_the_dialog_which_follows_the_grading(hall):
    def rule(button):
        dialog.get_by_label("Reason").fill("an appeal")
        dialog.get_by_role("button", name=button).first.click()
        expect(dialog.get_by_label("Reason")).to_have_value("", timeout=jun.patience)

    play(hall, MAZE, {"out.csv": ""}, seats=["seat-01"] * 2)
    jun, book = hall.desk("jun"), hall.steward.grading.book
    jun.pane("grading").locator("tr", has_text="seat-01").get_by_role("button").click()
    jun.sees(dialog := jun.part("marks"), "No. 2")
    step = book.made(MAZE.key, "home-1")[0].next_step(MAZE)
    book.write(step.entry(Verdict.FAULT, {"detail": MARKUP}))
    jun.sees(dialog, MARKUP)
    for button in ("Count this one", "Run again", "Withdraw", "Record the reason"):
        rule(button)

    dialog.get_by_label("Reason").fill("an appeal")
    dialog.get_by_label("raw score").fill("75")
    jun.press(dialog, "Overrule")
    jun.sees(dialog, "It would be worth 100 points")
    rule("Overrule")
    given = hall.steward.journal("count", "rerun", "appeal", "overrule")
    assert [each["kind"] for each in given] == ["count", "rerun", "count", "appeal", "overrule"]
    assert not jun.prompts


def test_a_ruling_knows_what_its_juror_saw_and_the_total_has_medals(hall):
    play(hall, ESSAY, WORK, seats=["seat-02"])
    play(hall, MAZE, {"out.csv": ""})
    about = {"round": "day-1", "task": "essay", "seat": "seat-02", "home": "home-2"}
    hall.steward.grading.book.write(Overruled(**about, score=9, by="cho", reason="an appeal"))
    jun, joy = hall.desk("jun"), hall.desk("joy", **PHONE)
    for juror in (jun, joy):
        juror.pane("grading").locator("tr", has_text="seat-01").get_by_role("button").click()
        juror.sees(juror.part("marks"), "No. 1")
    his, hers = jun.part("marks"), joy.part("marks")
    hers.get_by_label("Reason").fill("the scorer is stuck")
    hers.get_by_label("raw score").fill("3")

    his.get_by_label("Reason").fill("graded on my laptop")
    his.get_by_label("raw score").fill("2,5")
    jun.connection.lose_reply(action="overrule")
    jun.press(his, "Overrule")
    jun.sees(his, "journalled as the decision of jun")
    expect(his.get_by_label("Reason")).to_have_value("")

    joy.sees(hers, "jun: graded on my laptop")
    joy.press(hers, "Overrule")
    joy.sees(hers, "Nothing was done")
    joy.photograph("attempts-phone")
    assert [it["score"] for it in hall.steward.journal("overrule")] == [9, 2.5]

    joy.page.keyboard.press("Escape")
    joy.part("grading-orders").locator("select").select_option("All rounds")
    joy.sees(table := joy.part("standings"), "day-1/essay")
    rows = [" ".join(each.split()) for each in table.locator("tbody tr").all_inner_texts()]
    assert rows[0].startswith("1 gold seat-01 25.00")
    assert rows[1].startswith("2 silver seat-02 9.00 9.00 overruled")
    joy.photograph("standings-phone")
