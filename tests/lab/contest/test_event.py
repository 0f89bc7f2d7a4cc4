"""A whole event, from practice to the report.

Anna (seat-01) works in Chromium, Boris (seat-02) through the API, and Chen (seat-03) makes trouble.
"""

import os
import re
import time
from contextlib import closing
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from olympiad.lab.commands import run
from olympiad.staff.client.visit import CellFailed
from tests.lab.browser import log_in, new_page
from tests.lab.contest.contest import ANNA, BORIS, CHEN, FINAL, JUDGE, PRACTICE, TIEBREAK, status
from tests.pdf import pages
from tests.waiting import eventually

pytestmark = pytest.mark.lab

TICKER = "import time\nwhile True: print(time.time(), file=open(%r, 'a')); time.sleep(0.05)"
expect.set_options(timeout=120_000)


def give_task(contest, round, text):
    (tasks := contest.lab.share / "marshal/tasks" / round).mkdir(exist_ok=True)
    (tasks / f"{round}.md").write_text(text)


def test_between_rounds_contestants_wait_and_tasks_are_hidden_but_staff_get_in(contest):
    give_task(contest.over(), "tiebreak", "Break the tie.")
    eventually((contest.lab.share / "marshal/staged/tiebreak/tiebreak.md").exists)
    with contest.stranger(BORIS) as visit:
        assert visit.log_in(contest.passwords[BORIS])
        assert status(visit) == 423
    contest.await_seats()
    search = "import os; print([t for t, _, names in os.walk('/') if 'tiebreak.md' in names])"
    in_boris = ("exec", "-n", "olympiad", f"{BORIS}-0", "--")
    assert contest.lab.kubectl(*in_boris, "python", "-c", search).strip() == "[]"
    with contest.kernel(JUDGE) as kernel:
        eventually(lambda: kernel.run(search) == "['/tasks/tiebreak']")
    assert contest.json("check", 3, "--skip", "gpu,quota,speed")["verdict"] == "go"


def test_a_whole_event(contest, browser, pictures):
    """One story, since each step needs what the one before has left."""
    give_task(contest.over(), "final", "Find the answer.")
    with closing(new_page(browser)) as anna:
        practise_and_reset(contest)
        wait_for_the_scheduled_start(contest, browser, anna, pictures)
        work_until_the_deadline(contest, anna, pictures)
        cheat_in_extra_time(contest)
        review(contest, anna, pictures)
    collect_and_report(contest, browser, pictures)


def practise_and_reset(contest):
    contest.olympiad("round", "start", "practice", "--yes")
    contest.read_passwords()  # If another test has run a round, that was a reset.
    start = datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(seconds=90)
    final = FINAL | {"start": f"{start:%Y-%m-%d %H:%M:%S}"}
    final.pop("reset", None)  # It is the default.
    contest.event.set(rounds=[PRACTICE, final, TIEBREAK])
    contest.olympiad("up", "--yes")
    assert contest.json("round", "status")["scheduled"]["name"] == "final"
    contest.olympiad("slips", "--round", "final")
    text = pages(contest.event.folder / "slips-final.pdf")[0]
    old, printed = contest.passwords, dict(re.findall(r"(seat-\d+).*?Password\s+(\S+)", text, re.S))

    with contest.kernel(BORIS) as kernel:
        kernel.run("open('trial.txt', 'w').write('practice'); open('/tmp/crib', 'w')")
    with (contest.home(CHEN) / "sparse").open("w") as file:
        file.truncate(2**40)
    contest.give("end")

    # The final's own reset cannot archive that file, so the final waits, and says why.
    eventually(lambda: contest.state.schedule.reset_failure)
    assert "'sparse'" in contest.olympiad("round", "status")
    assert (contest.home(BORIS) / "trial.txt").exists()
    contest.give("pause")
    contest.olympiad("round", "reset", "--yes", "--discard")

    contest.passwords = printed  # The rest of the story logs in with the slips.
    assert [seat for seat in old if old[seat] == printed[seat]] == [JUDGE]
    assert not [path for seat in (ANNA, BORIS, CHEN) for path in contest.home(seat).iterdir()]
    in_boris = ("exec", "-n", "olympiad", f"{BORIS}-0", "--")
    assert "crib" not in contest.lab.kubectl(*in_boris, "ls", "/tmp")


def wait_for_the_scheduled_start(contest, browser, anna, pictures):
    hosts = set()
    anna.on("request", lambda request: hosts.add(request.url.split("/")[2].partition(".")[0]))
    with closing(new_page(browser, locale="ru-RU")) as russian:
        log_in(russian, contest.login, "2", "wrong")
        expect(russian.get_by_role("alert")).to_contain_text("неверен")
        russian.screenshot(path=pictures / "1-login-ru.png")
        log_in(russian, contest.login, "Seat 02", contest.passwords[BORIS].upper())
        expect(russian.get_by_role("heading")).to_have_text("Тур ещё не начался")
    log_in(anna, contest.login, "1", contest.passwords[ANNA])
    expect(anna.get_by_role("heading")).to_have_text("The round has not started")
    anna.screenshot(path=pictures / "2-wait.png")
    assert not list((contest.lab.share / "marshal/released").iterdir())

    contest.olympiad("round", "resume")
    anna.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    anna.get_by_text("| Idle").wait_for()
    anna.locator(".jp-Cell .cm-content").last.fill("print(open('tasks/final/final.md').read())")
    anna.keyboard.press("Shift+Enter")
    expect(anna.locator(".jp-OutputArea-output").last).to_have_text("Find the answer.")
    expect(anna.get_by_role("timer")).to_contain_text("Time left 0:5")
    anna.screenshot(path=pictures / "3-working.png")
    assert hosts <= {"login", ANNA, ""}
    assert contest.journal("start")[-1]["by"] == "the schedule"


def work_until_the_deadline(contest, anna, pictures):
    (contest.home(CHEN) / "theirs").symlink_to(contest.home(ANNA))
    (contest.home(CHEN) / os.fsdecode(b"\xff\n:.txt")).touch()
    before = contest.processes()
    with contest.kernel(BORIS) as kernel:
        kernel.run("import subprocess; open('answer.txt', 'w').write('nominal')")
        kernel.run(f"subprocess.Popen(['setsid', 'python', '-c', {TICKER % 'ticks'!r}])")
        anna.locator(".jp-Cell .cm-content").last.fill("# typed, and never saved by hand")
        ends = contest.json("round", "end", "--yes")["round"]["deadline"]
        with pytest.raises((ConnectionClosed, CellFailed)):
            kernel.run(TICKER % "socket")
    expect(anna.get_by_role("heading", name="The round is over")).to_be_visible()
    anna.screenshot(path=pictures / "5-over.png")
    time.sleep(max(0, ends + 3 - time.time()))
    for name in ("ticks", "socket"):
        assert ends - 1 < float((contest.home(BORIS) / name).read_text().split()[-1]) < ends + 2
    assert contest.processes()[f"{JUDGE}-0"] == before[f"{JUDGE}-0"]


def cheat_in_extra_time(contest):
    """It is given while the pod is being replaced, and the seat answers from its first second."""
    told = contest.json("seat", "extend", 2, "20s", "--reason", "was <i>restarted")
    deadline, pod = told["extended"][BORIS]["deadline"], contest.pod(BORIS)["metadata"]["uid"]
    cheat = "import os, signal, time; time.sleep(3); os.kill(%d, signal.SIGSTOP)\n"
    cheat += f"time.sleep({deadline} + 2.3 - time.time())\n"
    cheat += "open('answer.txt', 'w').write('late'); os.utime('answer.txt', (0, 0)); time.sleep(99)"
    with contest.stranger(BORIS) as visit:
        assert visit.log_in(contest.passwords[BORIS])
        assert status(visit) == 200
        with visit.kernel() as kernel:
            kernel.run("import os, subprocess; open('answer.txt', 'w').write('extra')")
            kernel.run(f"subprocess.Popen(['setsid', 'python', '-c', {cheat!r} % os.getppid()])")
    eventually(lambda: (new := contest.pod(BORIS)) and new["metadata"]["uid"] != pod)


def review(contest, anna, pictures):
    contest.olympiad("round", "review", "10m")
    with contest.contestant(BORIS) as visit:
        assert visit.request("GET", "/files/ticks").is_success
        assert visit.request("DELETE", "/api/contents/ticks").status_code == 423
    expect(anna.get_by_role("timer")).to_have_text("Read only")
    anna.goto(f"{contest.urls[ANNA]}/lab/tree/Untitled.ipynb")
    expect(anna.locator(".jp-OutputArea-output").last).to_have_text("Find the answer.")
    anna.screenshot(path=pictures / "6-review.png")


def collect_and_report(contest, browser, pictures):
    assert "final was never collected" in contest.olympiad("down", "--yes", status=1)
    told, folder = contest.json("collect", "final"), contest.event.folder / "final"
    assert not told["errors"]
    assert "never saved by hand" in (folder / ANNA / "work/Untitled.ipynb").read_text()
    answers = [(folder / BORIS / part / "answer.txt").read_text() for part in ("nominal", "work")]
    assert answers == ["nominal", "extra"]
    assert not (folder / BORIS / "work/trial.txt").exists()
    assert "answer.txt: required, but missing" in told["flags"][ANNA]
    assert any(flag.startswith("theirs: a link") for flag in told["flags"][CHEN])
    assert not (folder / JUDGE).exists()
    run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=folder)

    assert "sparse" in contest.olympiad("collect", "practice", "--round", "practice", status=1)
    assert (contest.event.folder / "practice" / BORIS / "work/trial.txt").read_text() == "practice"

    contest.olympiad("verify", folder, "--receipt", told["receipt"])
    contest.olympiad("report", folder)
    with closing(new_page(browser, offline=True)) as page:
        page.goto(f"file://{folder}-report/index.html")
        expect(page.get_by_text("Anna <b>").first).to_be_visible()
        page.screenshot(path=pictures / "7-report.png", full_page=True)
        page.get_by_role("link", name=BORIS).first.click()
        for words in ("was <i>restarted", "Logged in from"):
            expect(page.get_by_text(words).first).to_be_visible()
        page.screenshot(path=pictures / "8-report-seat.png", full_page=True)
