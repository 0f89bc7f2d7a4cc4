"""Both days of an event on a real hall, run from five phones that lose every first reply."""

import re

import pytest

from tests.browser.desk import Desk
from tests.browser.hall import PHONE, STAFF
from tests.browser.test_two_days import both
from tests.lab.browser import chromium, log_in, new_page
from tests.lab.contest.contest import ANNA, BORIS, Contest
from tests.lab.hall.hall import new_cluster
from tests.pdf import pages
from tests.staff.push.conftest import write
from tests.waiting import eventually

pytestmark = [
    pytest.mark.lab,
    pytest.mark.slow("runs two days on a cluster of its own"),
    pytest.mark.release,
]

ROUNDS = [{"name": name, "duration": "1h"} for name in ("day-1", "day-2")]
TASKS = {
    "tasks/day-1/spirals/statement.md": "Untangle.",
    "tasks/day-2/maze/statement.md": "Escape.",
}
CODE = "    model.eval()\n    print(1)"
LOSE_FIRST_REPLIES = """{
  const [sent, real] = [new Set(), fetch];
  window.lost = 0;
  window.fetch = async (address, how) => {
    const reply = await real(address, how);
    if (!how?.body || sent.has(how.body)) return reply;
    sent.add(how.body);
    window.lost += 1;
    throw new TypeError("Failed to fetch");
  };
}"""


class Phone(Desk):
    patience = 90_000

    def __init__(self, contest, browser, pictures, login):
        super().__init__(page := browser.new_page(**PHONE), pictures, None)
        page.add_init_script(LOSE_FIRST_REPLIES)
        page.goto(contest.login.replace("login", "desk"))
        page.fill("#name", login)
        page.fill("#password", contest.keyring.logins.desk_password(login))
        page.keyboard.press("Enter")
        self.await_first_answer()


def test_two_days_at_the_desk(supplies, beside_the_cache, tmp_path):
    with (
        new_cluster(beside_the_cache / "desk", supplies, 2) as event,
        chromium(event.authority, tmp_path) as browser,
    ):
        event.set(seats={"memory": "700Mi", "readyTimeout": "4m"}, rounds=ROUNDS, staff=STAFF)
        write(event.folder, TASKS)
        (contest := Contest(event)).deploy()
        contest.login = event.outputs()["login"]
        contest.olympiad("slips", "--round", "day-2")
        staff = [
            Phone(contest, browser, tmp_path, it) for it in ("cho", "cai", "jun", "joy", "ida")
        ]
        the_first_day(contest, *staff)
        the_second_day(contest, new_page(browser), *staff)
        assert all(each.page.evaluate("lost") and not each.errors for each in staff)

        expected = {"start": 2, "extend": 2, "end": 3, "reissue": 1, "prepare": 2, "reset": 1}
        expected |= {"announcement": 2, "withdrawal": 1, "claim": 2, "answer": 3}
        eventually(lambda: len(contest.journal("end")) == 3)
        assert {kind: len(contest.journal(kind)) for kind in expected} == expected


def send(contest, seat, **message):
    with contest.stranger(seat) as visit:
        assert visit.log_in(contest.passwords[seat])
        visit.request("POST", "/_olympiad/messages", json=message).raise_for_status()


def the_first_day(contest, cho, cai, jun, joy, ida):
    assert "Tasks pushed: spirals" in contest.olympiad("round", "prepare")
    cho.order("Start day-1")
    send(contest, BORIS, text="May we use the test set?")
    jun.press(jun.card(BORIS), "Take")
    joy.sees(joy.card(BORIS), "Taken by jun")
    jun.press(jun.card(BORIS), "Yes")
    eventually(lambda: contest.journal("answer"))
    assert "jun has answered" in contest.olympiad("answer", "2-1", "no", status=2)
    contest.olympiad("answer", "2-1", "no", "--correct")

    both(cho, cai, "Extend", Minutes="10", Reason="power cut")
    assert "by cho: power cut" in contest.olympiad("round", "extend", "10m", status=2)
    cho.begin("New password", ANNA)
    cho.confirm()
    cho.sees(cho.dialog, "Give it to the contestant")
    contest.read_passwords()
    cho.sees(cho.dialog, contest.passwords[ANNA])
    cho.press(cho.dialog, "I have passed it on")
    cho.press(cho.part("seat"), "Close")

    cai.order("End the round")
    ida.sees(ida.part("bar"), "day-1 · Over")
    cho.order("Extend", BORIS, Minutes="2,5")
    cho.press(cho.part("seat"), "Close")
    assert f"still working: {BORIS}" in contest.olympiad("status")
    ida.sees(ida.part("bar"), "day-1 · Extra time")
    ida.photograph("overtime")
    cho.order("End the round")
    ida.sees(ida.part("bar"), "day-1 · Over")
    contest.olympiad("collect", "day-1")


def the_second_day(contest, anna, cho, cai, jun, joy, ida):
    joy.announce(CODE)
    joy.expect_draft(joy.part("announce"), "")
    contest.olympiad("announce", "Fire drill")
    contest.olympiad("announce", "--withdraw", 2)
    send(contest, BORIS, call="fault")
    (contest.home(ANNA) / "crib.txt").write_text("day one")
    cai.order("Prepare day-2")
    assert not (contest.home(ANNA) / "crib.txt").exists()

    slips = "".join(pages(contest.event.folder / "slips-day-2.pdf"))
    printed = dict(re.findall(r"(seat-\d+).*?Password\s+(\S+)", slips, re.S))
    log_in(anna, contest.login, ANNA, printed[ANNA])
    anna.get_by_text("model.eval()").first.wait_for(state="attached")
    assert not anna.get_by_text("Fire drill").count()
    ida.press(call := ida.card(BORIS).filter(has_text="Technical fault"), "Take")
    ida.press(call, "Done")
    cho.begin("Start day-2")
    cho.sees(cho.dialog, "Tasks: maze\nSeats up: 2 of 2.\nLogged in: 1 of 2.")
    cho.photograph("checklist")
    assert f"not {BORIS}" in contest.olympiad("round", "status")
    cho.confirm()
    anna.locator(".jp-RenderedMarkdown", has_text="Escape.").wait_for()
    anna.close()
    (announcement, _) = contest.json("announce", "--list")["announcements"]
    assert announcement["text"] == CODE
    cai.order("End the round")
