"""What happens to people over two days, from the CLI and from the desk, up to the wipe."""

import json
import re
import zipfile
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from olympiad.lab.layout import CONTROL, DOMAIN, VENUE_HOST, WORKERS
from olympiad.marshal.journal.model import journal
from tests.lab.browser import chromium, log_in, new_page
from tests.lab.contest.contest import ANNA, BORIS, CHEN, Contest, status
from tests.lab.hall.hall import new_cluster
from tests.pdf import pages
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("runs two days on a cluster of its own")]

ROSTER = "name,code,region,extra time\nAnna,K1,North,\nФёдоров,K2,South,25%\nChen,,East,\n"
ROUNDS = [{"name": name, "duration": "1h", "reset": True} for name in ("day-1", "day-2")]
TICKER = "import time\nwhile True: open('ticks', 'a').write('.'); time.sleep(0.1)"


class Day:
    def __init__(self, contest, browser, pictures, stack):
        self.contest, self._pictures = contest, pictures
        self._browser, self._stack = browser, stack
        self.desk = self.page()

    def page(self):
        """In a browser of its own. If it is open at the end, a picture of it is kept."""
        page = self._stack.enter_context(closing(new_page(self._browser)))
        self._stack.callback(lambda: page.is_closed() or self.picture(page, f"last-{id(page)}"))
        return page

    def sit(self, seat):
        log_in(page := self.page(), self.contest.login, seat, self.contest.passwords[seat])
        return page

    def picture(self, page, name):
        page.screenshot(path=self._pictures / f"{name}.png", full_page=True)

    def at_the_desk(self, seat, action, again=None, **fields):
        """For one seat, or with None for the hall. `again` is the button that a warning brings."""
        place = self.desk.locator("#olympiad-seat" if seat else "#olympiad-orders")
        if seat:
            self.desk.locator("#olympiad-map").get_by_role("button", name=seat).click()
        place.get_by_role("button", name=action, exact=True).click()
        form = self.desk.locator("#olympiad-sure")
        for label, value in {"Reason": "at the desk", **fields}.items():
            control = form.get_by_label(label)
            control.check() if value is True else control.fill(value)
        self.picture(self.desk, f"desk-{action}")
        form.get_by_role("button", name=action).click()
        if again:
            form.get_by_role("button", name=again).click()
        expect(form).to_be_hidden()
        if seat:
            self.picture(self.desk, f"desk-after-{action}")
            place.get_by_role("button", name="Close").click()

    def clock(self):
        return self.contest.json("round", "status")


@pytest.mark.release
def test_two_days(supplies, beside_the_cache, tmp_path):
    expect.set_options(timeout=120_000)
    with new_cluster(beside_the_cache / "people", supplies, 3) as event, ExitStack() as stack:
        before(contest := Contest(event))
        day = Day(
            contest, stack.enter_context(chromium(event.authority, tmp_path)), tmp_path, stack
        )
        anna = arriving(day)
        anna = moving(day, anna)
        taking_time_back(day)
        suspending(day)
        disqualifying(day)
        appealing(day, anna)
        reporting(day)
        stack.close()
        wiping(contest)


def before(contest):
    (roster := contest.event.folder / "roster.csv").write_text(ROSTER)
    contest.event.set(
        seats={"count": None, "roster": "roster.csv", "memory": "700Mi", "readyTimeout": "4m"}
        | {"rosterColumns": {"details": ["code", "region"]}},
        network={"loginFrom": ["10.40.0.0/24", "127.0.0.1"]},
        rounds=ROUNDS,
    )
    contest.deploy()
    contest.login, homes = contest.event.outputs()["login"], contest.state.spec.places
    roster.write_text(ROSTER.replace("ё", "е"))
    contest.olympiad("seat", "rename", 3, "Chen Wei")
    changes = [(each["kind"], each["name"]) for each in contest.json("plan")["changes"]]
    assert changes == [("renamed", "Федоров"), ("renamed", "Chen Wei")]
    assert [seat["home"] for seat in contest.json("plan")["seats"]] == [
        place.home for place in homes.values()
    ]
    contest.olympiad("slips", "--round", "day-2")
    contest.olympiad("slips", "--door-list")


def arriving(day):
    contest = day.contest

    def post(source):
        curl = ("curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}")
        path = ("--interface", source, "--connect-to", f"::{WORKERS['worker-1']}:")
        form = (
            "-d",
            f"seat=1&password={contest.passwords[ANNA]}",
            "--cacert",
            contest.event.authority,
        )
        return int(contest.run_inside(*curl, *path, *form, f"https://login.{DOMAIN}/"))

    eventually(lambda: [post(VENUE_HOST), post(CONTROL)] == [403, 307], pause=3)
    day.desk.goto(contest.login.replace("login", "desk"))
    day.desk.get_by_label("Login").fill("chief")
    day.desk.get_by_label("Password").fill(contest.keyring.logins.desk_password("chief"))
    day.desk.get_by_role("button").click()
    anna, accomplice = day.sit(ANNA), day.sit(ANNA)
    expect(day.desk.locator("#olympiad-needy")).to_contain_text("in several browsers")
    day.picture(day.desk, "desk-two-browsers")
    accomplice.close()
    day.at_the_desk(None, "Start day-1", again="Start with no tasks")
    clock = day.clock()
    assert clock["extended"][BORIS]["deadline"] == clock["round"]["deadline"] + 900

    anna.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    anna.get_by_text("| Idle").wait_for()
    run_cell(anna, "answer = 6 * 7; print('of\\nday one')", "of day one")
    anna.keyboard.press("Control+s")
    anna.get_by_role("button", name="Rename").click()
    eventually(lambda: contest.json("status")["seats"][0]["saved"])
    assert "1 of 3 contestants have logged in; not seat-02, seat-03" in contest.olympiad("status")
    return anna


def run_cell(page, source, output):
    page.locator(".jp-Cell .cm-content").last.fill(source)
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-OutputArea-output").last).to_have_text(output)


def moving(day, old):
    deadline = day.clock()["round"]["deadline"]
    day.at_the_desk(ANNA, "Move", **{"The new location": "spare 1"})
    expect(old.get_by_role("heading", name=re.compile("logged out|your slip"))).to_be_visible()
    old.close()
    day.contest.olympiad("seat", "move", 1, "spare 2")
    (new := day.sit(ANNA)).wait_for_url("**/lab**")
    new.goto(f"{day.contest.urls[ANNA]}/lab/tree/Untitled.ipynb")
    new.get_by_text("| Idle").wait_for()
    run_cell(new, "print(answer)", "42")
    assert day.clock()["round"]["deadline"] == deadline
    return new


def taking_time_back(day):
    contest, deadline = day.contest, day.clock()["round"]["deadline"]
    contest.olympiad("round", "extend", "50m")
    day.at_the_desk(None, "Take time back", Minutes="45")
    day.at_the_desk(CHEN, "Extend", Minutes="50")
    assert "has 50m" in contest.olympiad("seat", "shorten", 3, "1h", status=1)
    told = contest.json("seat", "shorten", 3, "45m")
    assert told["round"]["deadline"] == pytest.approx(deadline + 300, abs=0.01)
    assert told["extended"][CHEN]["deadline"] == pytest.approx(deadline + 600, abs=0.01)


def suspending(day):
    contest, boris = day.contest, day.sit(BORIS)
    with contest.kernel(BORIS) as kernel:
        kernel.run(f"import subprocess; subprocess.Popen(['setsid', 'python', '-c', {TICKER!r}])")
    eventually((ticks := contest.home(BORIS) / "ticks").exists)
    boris.get_by_role("timer").wait_for()
    others = {name: it for name, it in contest.processes().items() if BORIS not in name}
    day.at_the_desk(BORIS, "Suspend", **{"Stop its clock": True})
    expect(boris.get_by_role("heading", name="Your seat is suspended")).to_be_visible()
    day.picture(boris, "suspended")
    shut = day.clock()["shut"][BORIS]
    told = contest.json("seat", "resume", 2)
    assert told["extended"][BORIS]["left"] == pytest.approx(shut["left"], abs=1)
    expect(boris.get_by_role("heading", name="Your seat is suspended")).to_be_hidden()
    assert ticks.stat().st_mtime < shut["since"] + 2
    assert others.items() <= contest.processes().items()
    boris.close()
    contest.olympiad("seat", "suspend", 2, "--reason", "talking")
    day.at_the_desk(BORIS, "Resume")
    contest.olympiad("seat", "reissue", 2)


def disqualifying(day):
    contest = day.contest
    with contest.contestant(CHEN) as chen:
        crib = {"type": "file", "format": "text", "content": "copied"}
        chen.request("PUT", "/api/contents/crib.txt", json=crib).raise_for_status()
        day.at_the_desk(CHEN, "Disqualify", Reason="a phone")
        eventually(lambda: status(chen) == 423)
    contest.olympiad("collect", "chen", "--seat", 3)
    assert (contest.event.folder / "chen" / CHEN / "work/crib.txt").read_text() == "copied"
    contest.over()
    assert "is disqualified: a phone" in contest.olympiad("collect", "day-1")


def appealing(day, anna):
    contest = day.contest
    anna.close()
    contest.olympiad("round", "start", "day-2")
    contest.read_passwords()
    text = pages(contest.event.folder / "slips-day-2.pdf")[0]
    printed = dict(re.findall(r"(seat-\d+).*?Password\s+(\S+)", text, re.S))
    assert printed.keys() == contest.passwords.keys()
    contest.passwords = printed  # From here on, everyone logs in with their slip.
    (contest.home(ANNA) / "second.txt").write_text("day two")
    contest.over()

    day.at_the_desk(None, "Open for review")
    (anna := day.sit(ANNA)).get_by_text("second.txt").wait_for()
    contest.olympiad("round", "review", "--round", "day-1")
    anna.locator(".jp-DirListing-item", has_text="Untitled.ipynb").dblclick()
    expect(anna.locator(".jp-OutputArea-output").first).to_have_text("of day one")
    expect(anna.get_by_role("timer")).to_have_text("day-1 · Read only")
    expect(anna.locator(".jp-DirListing-item", has_text="second.txt")).to_be_hidden()
    day.picture(anna, "appeal")
    assert not anna.locator(".jp-Dialog").count()
    assert not (contest.home(ANNA) / "Untitled.ipynb").exists()

    day.at_the_desk(CHEN, "Reinstate")
    contest.olympiad("seat", "disqualify", 3, "--yes", "--reason", "by mistake")
    contest.olympiad("seat", "reinstate", 3, "--reason", "appeal upheld")
    with contest.contestant(CHEN) as chen:
        assert chen.request("GET", "/_olympiad/frozen/files/crib.txt").text == "copied"


def reporting(day):
    contest, folder = day.contest, day.contest.event.folder
    assert "day-2 was never collected" in contest.olympiad("wipe", "--yes", status=1)
    steps = {
        "day-1": (
            *("In use in several browsers", "Moved to spare 1", "Moved to spare 2"),
            *("0:45:00 of extra time taken back", "Suspended, with its clock stopped"),
            *("Suspended, with its clock running", "Suspension ended", "Given a new password"),
            *(
                "Disqualified",
                "Disqualification undone",
                "Opened for review",
                "Allowance",
                "Федоров",
                "South",
            ),
        ),
        "day-2": ("Disqualification undone", "appeal upheld"),
    }
    for round, words in steps.items():
        contest.olympiad("collect", name := f"{round}-final", "--round", round)
        contest.olympiad("report", name)
        (page := day.page()).goto(f"file://{folder}/{name}-report/index.html")
        day.picture(page, f"report-{round}")
        assert [each for each in words if each not in page.inner_text("body")] == []
    contest.olympiad("hand-back", "day-1-final", "day-2-final")
    with zipfile.ZipFile(folder / "hand-back/seat-01 Anna.zip") as archive:
        assert json.loads(archive.read("day-1/work/Untitled.ipynb"))["cells"]
        assert archive.read("day-2/work/second.txt") == b"day two"


def wiping(contest):
    home = contest.home(ANNA).name
    assert f"homes/{home}" in contest.olympiad("wipe", "--yes")
    assert not [path for path in contest.lab.share.rglob("*") if not path.is_dir()]
    assert "olympiad-system" not in contest.get("namespaces")
    (kept,) = contest.event.folder.glob("*.journal-*.jsonl")
    assert "wipe" in [entry["kind"] for entry in journal.read(kept.read_bytes())]
