"""Questions, calls and announcements at the desk, with several of the staff at once."""

from playwright.sync_api import expect

from olympiad.marshal.messages.model.requests import ClaimTicket
from tests.browser.hall import PHONE, RUSSIAN

CODE = "    for x in xs:\n\tprint('<b>', x)"
UNTIL_IT_IS_GONE = """async (it) => {
  while (it.isConnected) await new Promise((done) => setTimeout(done, 10));
}"""
LISTEN = """
  window.rung = [];
  navigator.vibrate = () => rung.push("vibration");
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (at) { rung.push("note"); start.call(this, at); };
"""


def answers(hall, ticket):
    return [(each["by"], each["text"]) for each in hall.board.ticket(ticket).answers]


def test_two_jurors_give_one_answer_and_a_draft_can_still_correct_it(hall):
    ticket = hall.ask("seat-07", "May we use the test set?")
    jun, joy = hall.desk("jun", **PHONE), hall.desk("joy")
    jun.press(jun.card("seat-07"), "Take")
    jun.card("seat-07").get_by_label("Answer", exact=True).fill("Only its inputs")
    joy.sees(joy.card("seat-07"), "Taken by jun")
    joy.loses(joy.card("seat-07").get_by_role("button", name="No", exact=True))

    jun.connection.lose_polls()
    joy.press(joy.card("seat-07"), "Take over")
    joy.press(joy.card("seat-07"), "No")
    joy.sees(joy.card("seat-07"), "joy\n\nNo.")
    jun.press(jun.card("seat-07"), "Yes")
    jun.sees(jun.card("seat-07"), "Not sent: joy has already answered.")
    jun.photograph("desk-draft-kept")
    assert answers(hall, ticket) == [("joy", "No.")]

    jun.connection.mend()
    jun.page.reload()
    jun.expect_draft(jun.card("seat-07"), "Only its inputs")
    jun.press(jun.card("seat-07"), "Send as a correction")
    joy.part("answered-title").click()
    joy.sees(joy.part("answered"), "joy · corrected since")
    joy.press(joy.part("answered"), "Correct")
    joy.press(joy.card("seat-07"), "No comment")
    joy.sees(joy.part("answered"), "No comment.")
    assert answers(hall, ticket)[1:] == [("jun", "Only its inputs"), ("joy", "No comment.")]


def test_a_tap_that_was_aimed_at_one_question_never_answers_another(hall):
    first, second = hall.ask("seat-01", "One?"), hall.ask("seat-02", "Two?")
    for ticket in (first, second):
        hall.gate.view.messages.claim(ClaimTicket(ticket=ticket, by="jun"))
    page = (jun := hall.desk("jun", **PHONE)).page
    spot = jun.card("seat-01").get_by_role("button", name="Yes").bounding_box()
    hall.answer(first, "no", by="jun")
    # The finger comes down just after the second card has taken the place of the first.
    jun.card("seat-01").evaluate(UNTIL_IT_IS_GONE)
    page.touchscreen.tap(spot["x"] + 5, spot["y"] + 5)
    yes = jun.card("seat-02").get_by_role("button", name="Yes")
    assert yes.bounding_box() == spot
    yes.tap(trial=True)
    assert answers(hall, second) == []
    yes.tap()
    jun.sees(jun.card("seat-02"), "jun\n\nYes.")


def test_a_call_rings_and_says_where_its_person_now_sits(hall):
    hall.gate.give("move", seat="seat-07", home="home-7", desk="row 9, window", ip="")
    ida = hall.desk("ida", **PHONE, **RUSSIAN)
    ida.page.evaluate(f"() => {{ {LISTEN} }}")
    ida.pane("hall")
    expect(ida.part("bell").get_by_role("button")).to_have_attribute("aria-pressed", "true")
    hall.ask("seat-03", "This one is for the jury")
    ida.sees(ida.part("tabs").locator(".queue"), "1")
    assert ida.page.evaluate("rung") == []
    ticket = hall.call("seat-07", "fault")
    ida.sees(ida.part("tabs").locator(".queue"), "2")
    assert set(ida.page.evaluate("rung")) == {"vibration", "note"}
    ida.sees(call := ida.card("seat-07"), "row 9, window")
    call.get_by_role("button", name="Взять").dblclick(delay=100)
    ida.sees(call, "У вас")
    ida.photograph("desk-call")
    assert not ida.page.evaluate("getSelection().toString()")
    assert (call.locator(".failed").count(), answers(hall, ticket)) == (0, [])
    assert not ida.page.locator("textarea:visible, #olympiad-orders button").count()


def test_an_announcement_arrives_once_and_as_written_and_can_be_withdrawn(hall):
    jun = hall.desk("jun")
    jun.pane("news").locator("textarea").focus()
    jun.page.keyboard.insert_text(long := "word " * 900)
    jun.press(jun.part("announce"), "Announce")
    jun.sees(jun.part("announce"), "4499 / 4000")
    jun.part("announce").get_by_label("To").select_option("seat-03")
    jun.page.reload()
    jun.expect_draft(jun.part("announce"), long)

    jun.connection.lose_reply(action="announce", then_cut=True)
    jun.announce(CODE)
    jun.sees(jun.part("announce"), "it may have arrived")
    jun.connection.mend()
    jun.sees(jun.receipt, "Announced (seat-03)")
    jun.expect_draft(jun.part("announce"), "")
    assert jun.part("announced").locator(".written").all_inner_texts() == [CODE]

    jun.press(jun.part("announced"), "Withdraw")
    jun.confirm()
    jun.sees(jun.part("announced"), "Withdrawn by jun")
    assert hall.board.seen_by("home-3")["announcements"] == []
