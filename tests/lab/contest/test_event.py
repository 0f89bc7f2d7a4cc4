"""A whole event, from practice to the report. One story: the tests run in order.

Anna (seat-01) works in Chromium, Boris (seat-02) through the API, and Chen (seat-03) makes trouble.
"""

import csv
import json
import os
import re
import shutil
import time
from contextlib import ExitStack
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pymupdf
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from olympiad.errors import OlympiadError
from olympiad.lab.commands import run
from olympiad.lab.faults import stopped
from olympiad.lab.layout import CONTROL, DOMAIN, VENUE_HOST, WORKERS
from olympiad.visit import CellFailed
from tests.lab.browser import log_in, new_page
from tests.lab.contest.conftest import FINAL, PRACTICE, ROSTER
from tests.waiting import eventually

pytestmark = pytest.mark.lab

ANNA, BORIS, CHEN, JUDGE = (f"seat-0{number}" for number in (1, 2, 3, 4))
TICKER = "import time\nwhile True: print(time.time(), file=open(%r, 'a')); time.sleep(0.05)"
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def anna(browser):
    return new_page(browser)


def status(visit):
    return visit.request("GET", "/api/contents").status_code


def run_cell(page, code, output):
    page.locator(".jp-Cell .cm-content").last.fill(code)
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".jp-OutputArea-output").last).to_have_text(output)


def test_before_a_round_contestants_wait_but_the_jury_and_check_get_in(contest):
    (tasks := contest.lab.share / "marshal/tasks/final").mkdir()
    (tasks / "task.md").write_text("Find the answer.")
    with contest.stranger(BORIS) as visit:
        assert visit.log_in(contest.passwords[BORIS])
        assert status(visit) == 423
    eventually((contest.lab.share / "marshal/staged/final/task.md").exists)
    with contest.kernel(JUDGE) as kernel:
        search = "import os; print([top for top, _, names in os.walk('/') if 'task.md' in names])"
        assert kernel.run(search) == "[]"
    assert contest.json("check", "--skip", "gpu,quota,speed")["verdict"] == "go"


def test_guessing_is_slowed_for_the_guesser_alone_and_a_seat_keeps_to_its_desk(contest):
    def post(source, seat, password):
        host = f"login.{DOMAIN}"
        curl = ("curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}")
        path = ("--interface", source, "--connect-to", f"::{WORKERS['worker-1']}:")
        form = ("-d", f"seat={seat}&password={password}", "-H", f"X-Forwarded-For: {VENUE_HOST}")
        trust = ("--cacert", contest.event.authority)
        return int(contest.run_inside(*curl, *path, *form, *trust, f"https://{host}/"))

    guesses = [post(VENUE_HOST, 1, "guess") for _ in range(20)]
    assert (set(guesses), guesses.count(429) > 5) == ({403, 429}, True)
    assert post(CONTROL, 1, contest.passwords[ANNA]) == 307
    assert [post(desk, 3, contest.passwords[CHEN]) for desk in (CONTROL, VENUE_HOST)] == [403, 307]
    assert eventually(lambda: contest.journal("wrong desk", CHEN))[0]["address"] == CONTROL


def test_a_reset_after_practice_archives_clears_and_changes_the_passwords(contest):
    def slips(*options):
        contest.olympiad("slips", *options)
        text = pymupdf.open(contest.event.folder / "slips.pdf")[0].get_text()
        return dict(re.findall(r"(seat-\d+).*?Password\s+(\S+)", text, re.S))

    old, printed = contest.passwords, slips("--resets", 1)
    contest.olympiad("round", "start")
    with contest.contestant(BORIS) as visit:
        with visit.kernel() as kernel:
            kernel.run("open('trial.txt', 'w').write('practice'); open('/tmp/crib', 'w')")
        assert "practice is still running" in contest.olympiad("round", "reset", "--yes", status=1)
        contest.olympiad("round", "end", "--yes")
        eventually(lambda: status(visit) != 200)
        with (contest.home(CHEN) / "sparse").open("w") as file:
            file.truncate(2**40)
        assert "'sparse' is too large" in contest.olympiad("round", "reset", "--yes", status=1)
        assert (contest.home(BORIS) / "trial.txt").exists()
        contest.olympiad("round", "reset", "--yes", "--discard")
        eventually(lambda: status(visit) == 403)
        assert not visit.log_in(old[BORIS])

    contest.passwords = slips()
    assert contest.passwords == printed
    assert [seat for seat in old if old[seat] == printed[seat]] == [JUDGE]
    assert not [path for seat in (ANNA, BORIS, CHEN) for path in contest.home(seat).iterdir()]
    assert "crib" not in contest.lab.kubectl(
        "exec", "-n", "olympiad", f"{BORIS}-0", "--", "ls", "/tmp"
    )
    contest.olympiad("collect", "practice")
    assert (contest.event.folder / "practice" / BORIS / "work/trial.txt").read_text() == "practice"


def test_the_waiting_page_opens_by_itself_at_the_scheduled_time(contest, browser, anna, pictures):
    anna.on("request", lambda request: hosts.add(request.url.split("/")[2].partition(".")[0]))
    hosts, russian = set(), new_page(browser, locale="ru-RU")
    log_in(russian, contest.login, "2", "wrong")
    expect(russian.get_by_role("alert")).to_contain_text("неверен")
    russian.screenshot(path=pictures / "1-login-ru.png")
    log_in(russian, contest.login, "Seat 02", contest.passwords[BORIS].upper())
    expect(russian.get_by_role("heading")).to_have_text("Тур ещё не начался")
    anna.goto(contest.login)
    anna.screenshot(path=pictures / "1-login.png")
    log_in(anna, contest.login, "1", contest.passwords[ANNA])

    start = datetime.now(ZoneInfo("Asia/Tokyo")) + timedelta(hours=1)
    contest.event.set(rounds=[PRACTICE, FINAL | {"start": f"{start:%Y-%m-%d %H:%M}"}])
    contest.olympiad("up", "--yes")
    expect(anna.get_by_role("timer")).to_contain_text("Starts in 0:5")
    anna.screenshot(path=pictures / "2-wait.png")
    russian.screenshot(path=pictures / "2-wait-ru.png")
    russian.close()

    # Held, its time passes; released, it starts.
    contest.olympiad("round", "pause")
    contest.event.set(
        rounds=[PRACTICE, FINAL | {"start": f"{start - timedelta(hours=1):%Y-%m-%d %H:%M}"}]
    )
    contest.olympiad("up", "--yes")
    assert not list((contest.lab.share / "marshal/released").iterdir())
    contest.olympiad("round", "resume")
    anna.locator(".jp-LauncherCard[data-category=Notebook]").first.click()
    anna.get_by_text("| Idle").wait_for()
    run_cell(anna, "kept = open('tasks/final/task.md').read(); print(kept)", "Find the answer.")
    expect(anna.get_by_role("timer")).to_contain_text("Time left 0:5")
    anna.screenshot(path=pictures / "3-working.png")
    assert hosts <= {"login", ANNA, ""}
    assert contest.journal("start")[-1]["by"] == "the schedule"


def test_one_seats_page_cannot_use_anothers_login(contest, browser):
    page = new_page(browser)  # One browser that is logged in to both.
    for seat in (ANNA, JUDGE):
        log_in(page, contest.login, seat, contest.passwords[seat])
        page.wait_for_url(f"{contest.urls[seat]}/lab*")
    attack = """async (url) => {
        document.cookie = `__Host-olympiad=x; Domain=hall.localhost; Secure; Path=/`;
        const blind = {method: "POST", mode: "no-cors", credentials: "include", body: "{}"};
        await fetch(url + "/api/contents", blind);
        const socket = new WebSocket(url.replace("https", "wss") + "/api/events/subscribe");
        return new Promise(done => socket.onopen = socket.onerror = e => done(e.type == "open"));
    }"""
    assert [page.evaluate(attack, contest.urls[seat]) for seat in (JUDGE, ANNA)] == [True, False]
    assert [(contest.home(seat) / "untitled").exists() for seat in (JUDGE, ANNA)] == [True, False]
    assert "olympiad" not in page.evaluate("document.cookie")
    page.close()


def test_a_pause_cuts_connections_keeps_kernels_and_stops_the_clock(contest, anna, pictures):
    with (
        contest.contestant(BORIS) as visit,
        visit.kernel() as kernel,
        contest.kernel(JUDGE) as jurys,
    ):
        left = contest.json("round", "pause", "--reason", "power cut")["round"]["left"]
        with pytest.raises(ConnectionClosed):
            eventually(lambda: kernel.run("pass"), seconds=30)
        assert (status(visit), jurys.run("print(1)")) == (423, "1")
        expect(anna.get_by_role("heading", name="The round is paused")).to_be_visible()
        anna.screenshot(path=pictures / "4-paused.png")
        assert contest.json("round", "status")["round"]["left"] == left
        assert contest.json("round", "resume")["round"]["left"] == pytest.approx(left, abs=1)
        eventually(lambda: status(visit) == 200)
    expect(anna.get_by_role("heading", name="The round is paused")).to_be_hidden()
    run_cell(anna, "print('still', kept)", "still Find the answer.")


def test_killing_gates_loses_no_time_and_no_entry_and_without_one_nothing_opens(contest):
    kubectl, before = contest.lab.kubectl, contest.json("round", "status")["round"]["deadline"]
    with contest.contestant(BORIS) as visit:
        for victims in (slice(0, 1), slice(1, 2), slice(None)):
            noted = len(contest.journal("wrong password", JUDGE))
            with contest.stranger(JUDGE) as guesser:
                assert not guesser.log_in("guess")
            doomed = contest.system("gate")[victims] + contest.system("steward")
            kubectl(
                "delete", "pod", "-n", "olympiad-system", "--grace-period=0", "--force", *doomed
            )
            contest.await_marshal()
            eventually(
                lambda noted=noted: len(contest.journal("wrong password", JUDGE)) == noted + 1
            )
            eventually(lambda: all(status(visit) == 200 for _ in range(10)))
        assert contest.json("round", "status")["round"]["deadline"] == before

        patch = ("patch", "-n", "olympiad-system", "daemonset/gate", "--patch")
        kubectl(*patch, "spec: {template: {spec: {nodeSelector: {is: nowhere}}}}")
        eventually(lambda: status(visit) >= 500 and contest.journal("down", "gate"))
        kubectl(*patch, "spec: {template: {spec: {nodeSelector: null}}}")
        contest.await_marshal()
        eventually(lambda: all(status(visit) == 200 for _ in range(10)))


def test_the_gate_goes_on_without_the_api_server_and_the_share(contest):
    noted = len(contest.journal("wrong password", JUDGE))
    with (
        stopped(contest.lab, "^kube-apiserver"),
        stopped(contest.lab, "^python -m olympiad.marshal steward"),
    ):
        with contest.stranger(JUDGE) as guesser:
            assert not guesser.log_in("guess")
        with contest.kernel(BORIS) as kernel:
            assert kernel.run("print('works')") == "works"
    eventually(lambda: len(contest.journal("wrong password", JUDGE)) == noted + 1)


def test_a_reissue_ends_old_logins_without_a_restart(contest):
    before, old = contest.processes(), contest.passwords[BORIS]
    with contest.contestant(BORIS) as visit, visit.kernel() as kernel:
        contest.passwords[BORIS] = contest.json("seat", "reissue", 2, "--reason", "lost")[
            "password"
        ]
        with pytest.raises(ConnectionClosed):
            eventually(lambda: kernel.run("pass"), seconds=30)
        assert (status(visit), visit.log_in(old)) == (403, False)
    time.sleep(2)  # Each cut is made again a second later, and would hit the next test.
    with contest.contestant(BORIS):
        assert contest.processes() == before


def test_a_truncated_notebook_is_restored_beside_itself(contest):
    good = json.dumps({"cells": [{"source": "work"}]})
    with contest.kernel(BORIS) as kernel:
        kernel.run(f"open('b.ipynb', 'w').write({good!r})")
        eventually(lambda: "b.ipynb" in contest.json("seat", "restore", 2))
        kernel.run("open('b.ipynb', 'w').write('{\"cel')")
    version = contest.olympiad("seat", "restore", 2, "b.ipynb").splitlines()[-1].split()[0]
    copy = contest.json("seat", "restore", 2, "b.ipynb", version, "--reason", "truncated")[
        "restored"
    ]
    assert [(contest.home(BORIS) / name).read_text() for name in (copy, "b.ipynb")] == [
        good,
        '{"cel',
    ]


def test_a_memory_kill_and_an_outage_are_in_the_journal(contest):
    with contest.kernel(BORIS) as kernel, pytest.raises(CellFailed, match="died"):
        kernel.run("b'x' * 2**30")
    eventually(lambda: contest.journal("memory", BORIS))
    contest.olympiad("seat", "restart", 2, "--reason", "frozen <i>")
    eventually(lambda: contest.journal("up", BORIS))
    assert len(contest.journal("memory")) == 1


def test_a_deployment_may_add_a_seat_but_disturbs_none_unless_overridden(contest):
    before, text = contest.processes(), contest.event.stack_file.read_text()
    contest.event.set(seats={"memory": "800Mi"})
    with pytest.raises(OlympiadError, match="final is running, and this would disturb seat-01, "):
        contest.up()
    contest.event.stack_file.write_text(text)

    (roster := contest.event.folder / "roster.csv").write_text(ROSTER + "Late,,\n")
    assert contest.json("up", "--yes")["seats"] == {
        "added": ["seat-05"],
        "restarted": [],
        "removed": [],
    }
    roster.write_text(ROSTER)
    assert "would disturb seat-05" in contest.olympiad("up", "--yes", status=1)
    contest.olympiad("up", "--yes", "--override", "never came")
    assert eventually(lambda: contest.journal("override"))[0]["reason"] == "never came"
    assert before.items() <= contest.processes().items()


def test_at_the_deadline_everything_stops(contest, anna, pictures):
    home = contest.home(CHEN)
    (home / "theirs").symlink_to(contest.home(ANNA))
    os.mkfifo(home / "pipe")
    for name in (b"\xff\n:.txt", b"A.txt", b"a.txt", b"answer.txt"):
        (home / os.fsdecode(name)).touch()

    before = contest.processes()
    with ExitStack() as open_:
        visit = open_.enter_context(contest.contestant(BORIS))
        kernel = open_.enter_context(visit.kernel())
        kernel.run("open('answer.txt', 'w').write('nominal')")
        kernel.run(
            f"import subprocess; subprocess.Popen(['setsid', 'python', '-c', {TICKER % 'ticks'!r}])"
        )
        anna.locator(".jp-Cell .cm-content").last.fill("# typed, and never saved by hand")
        ends = contest.json("round", "end", "--yes")["round"]["deadline"]
        with pytest.raises((ConnectionClosed, CellFailed)):
            kernel.run(TICKER % "socket")
    expect(anna.get_by_role("heading", name="The round is over")).to_be_visible()
    anna.screenshot(path=pictures / "5-over.png")
    eventually(
        lambda: (
            contest.processes().get(f"{BORIS}-0", before[f"{BORIS}-0"])[0]
            != before[f"{BORIS}-0"][0]
        )
    )
    for name in ("ticks", "socket"):
        assert float((contest.home(BORIS) / name).read_text().split()[-1]) < ends + 2
    assert contest.processes()[f"{JUDGE}-0"] == before[f"{JUDGE}-0"]


def test_extra_time_reopens_one_seat_and_cheating_its_server_gains_nothing(contest):
    eventually(lambda: all(seat["state"] == "ready" for seat in contest.json("status")["seats"]))
    told = contest.json("seat", "extend", 2, "25s", "--reason", "was restarted")
    deadline = told["extended"][BORIS]["deadline"]
    assert "still running for someone" in contest.olympiad("collect", "early", status=1)
    cheat = "import os, signal, time; time.sleep(3); os.kill(%d, signal.SIGSTOP)\n"
    cheat += f"time.sleep({deadline} + 2.3 - time.time())\n"
    cheat += "open('answer.txt', 'w').write('late'); os.utime('answer.txt', (0, 0)); time.sleep(99)"
    with contest.contestant(BORIS) as visit, visit.kernel() as kernel:
        kernel.run("import os, subprocess; open('answer.txt', 'w').write('extra')")
        kernel.run(f"subprocess.Popen(['setsid', 'python', '-c', {cheat!r} % os.getppid()])")
    pod = contest.pod(BORIS)["metadata"]["uid"]
    eventually(
        lambda: (
            time.time() > deadline
            and (contest.pod(BORIS) or {"metadata": {"uid": pod}})["metadata"]["uid"] != pod
        )
    )


def test_a_review_shows_the_work_and_changes_nothing(contest, anna, pictures):
    eventually(lambda: all(seat["state"] == "ready" for seat in contest.json("status")["seats"]))
    contest.olympiad("round", "review", "10m")
    with contest.contestant(BORIS) as visit:
        assert visit.request("GET", "/files/ticks").is_success
        assert visit.request("DELETE", "/api/contents/ticks").status_code == 423
        assert visit.request("POST", "/api/kernels").status_code == 423
    expect(anna.get_by_role("timer")).to_have_text("Read only")
    anna.goto(f"{contest.urls[ANNA]}/lab/tree/Untitled.ipynb")
    expect(anna.locator(".jp-OutputArea-output").last).to_have_text("still Find the answer.")
    anna.wait_for_timeout(2000)
    anna.screenshot(path=pictures / "6-review.png")


def test_the_collection_has_each_seats_work_as_of_its_deadline(contest):
    assert "the work of final was never collected" in contest.olympiad("down", "--yes", status=1)
    told, folder = contest.json("collect", "final"), contest.event.folder / "final"
    contest.receipt = told["receipt"]
    assert "never saved by hand" in (folder / ANNA / "work/Untitled.ipynb").read_text()
    assert [(folder / BORIS / part / "answer.txt").read_text() for part in ("nominal", "work")] == [
        "nominal",
        "extra",
    ]
    assert "work" in (folder / BORIS / "work/b.ipynb").read_text()
    assert told["flags"][ANNA] == ["answer.txt: required, but missing"]
    assert told["flags"][CHEN] == [
        "*.ipynb: required, but missing",
        "answer.txt: required, but empty or damaged",
        "pipe: not a file; not collected",
        "theirs: a link; not collected",
    ]
    assert len({path.name.lower() for path in (folder / CHEN / "work").iterdir()}) == 4
    assert not (folder / JUDGE).exists()
    run("sha256sum", "--check", "--strict", "SHA256SUMS", cwd=folder)


def test_an_anonymous_collection_names_nobody_and_one_seats_trouble_stops_no_other(contest):
    history = contest.lab.share / "marshal/history" / contest.home(CHEN).name
    (history / "contents").rename(history / "away")
    said = contest.olympiad("collect", "blind", "--anonymous", status=1)
    shutil.copytree(history / "away", history / "contents", dirs_exist_ok=True)
    assert "Collected 2 of 3 seats" in said
    folder = contest.event.folder / "blind"
    assert not re.search(
        "seat-|person-|Anna", (folder / "manifest.json").read_text() + str(list(folder.iterdir()))
    )
    with (contest.event.folder / "blind.key.csv").open(encoding="utf-8-sig") as file:
        key = {row["name"]: row["id"] for row in csv.DictReader(file)}
    assert (list(key), (folder / key["Борис"] / "work/answer.txt").read_text()) == (
        ["Anna <b>", "Борис", "'=Chen"],
        "extra",
    )


def test_a_new_cluster_takes_up_the_clock_from_the_journal(contest):
    before = contest.json("round", "status")["round"]
    contest.olympiad("down", "--yes")
    contest.olympiad("up", "--yes")
    assert contest.json("round", "status")["round"] == before
    with contest.stranger(BORIS) as visit:
        assert visit.log_in(contest.passwords[BORIS])


def test_with_the_cluster_gone_the_evidence_stands(contest, browser, pictures):
    contest.lab.stop()
    folder = contest.event.folder / "final"
    contest.olympiad("verify", folder, "--receipt", contest.receipt)
    lost = contest.json("report", folder)["secondsLost"]
    assert lost[BORIS] > lost[ANNA] > 0  # The gate was down for all.

    page = new_page(browser, offline=True)
    page.goto(f"file://{folder}-report/index.html")
    expect(page.get_by_text("Anna <b>")).to_be_visible()
    page.screenshot(path=pictures / "7-report.png", full_page=True)
    page.get_by_role("link", name=BORIS).click()
    for words in ("frozen <i>", "power cut", "lack of memory", "was restarted", "Logged in from"):
        expect(page.get_by_text(words).first).to_be_visible()
    page.screenshot(path=pictures / "8-report-seat.png", full_page=True)

    for name in (f"{BORIS}/work/answer.txt", "journal.jsonl", "manifest.json", "SHA256SUMS"):
        whole = (folder / name).read_bytes()
        (folder / name).write_bytes(bytes([whole[0] ^ 1]) + whole[1:])
        contest.olympiad("verify", folder, status=1)
        (folder / name).write_bytes(whole)
    (folder / ANNA / "work/answer.txt").touch()
    assert "answer.txt: was not collected" in contest.olympiad("verify", folder, status=1)
