"""In the middle of a round. The rules are tested in process; these are their wiring."""

import json
import time
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed

from olympiad.errors import OlympiadError
from olympiad.lab.layout import CONTROL, DOMAIN, VENUE_HOST, WORKERS
from olympiad.staff.client.visit import CellFailed
from tests.lab.browser import log_in, new_page
from tests.lab.contest.contest import ANNA, BORIS, CHEN, JUDGE, ROSTER, status
from tests.waiting import eventually

pytestmark = pytest.mark.lab


def test_the_gate_sees_each_desks_real_address(running):
    def post(source, seat, password):
        host = f"login.{DOMAIN}"
        curl = ("curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}")
        path = ("--interface", source, "--connect-to", f"::{WORKERS['worker-1']}:")
        form = ("-d", f"seat={seat}&password={password}", "-H", f"X-Forwarded-For: {VENUE_HOST}")
        trust = ("--cacert", running.event.authority)
        return int(running.run_inside(*curl, *path, *form, *trust, f"https://{host}/"))

    began = time.time()
    assert {post(VENUE_HOST, 1, "guess") for _ in range(20)} == {403, 429}
    assert post(CONTROL, 1, running.passwords[ANNA]) == 307
    assert [post(desk, 3, running.passwords[CHEN]) for desk in (CONTROL, VENUE_HOST)] == [403, 307]
    assert eventually(lambda: running.journal("wrong desk", CHEN, began))[0]["address"] == CONTROL
    eventually(lambda: post(VENUE_HOST, 1, running.passwords[ANNA]) == 307)  # The wait ends.


def test_one_seats_page_cannot_use_anothers_login(running, browser):
    attempt = """async (url) => {
        document.cookie = `__Host-olympiad=x; Domain=hall.localhost; Secure; Path=/`;
        const blind = {method: "POST", mode: "no-cors", credentials: "include", body: "{}"};
        await fetch(url + "/api/contents", blind);
        const socket = new WebSocket(url.replace("https", "wss") + "/api/events/subscribe");
        return new Promise(done => socket.onopen = socket.onerror = e => done(e.type == "open"));
    }"""
    with closing(new_page(browser)) as page:  # One browser that is logged in to both.
        for seat in (ANNA, JUDGE):
            log_in(page, running.login, seat, running.passwords[seat])
            page.wait_for_url(f"{running.urls[seat]}/lab*")
        assert [page.evaluate(attempt, running.urls[s]) for s in (JUDGE, ANNA)] == [True, False]
        assert [(running.home(s) / "untitled").exists() for s in (JUDGE, ANNA)] == [True, False]
        assert "olympiad" not in page.evaluate("document.cookie")


def test_a_pause_cuts_connections_and_keeps_kernels_even_with_a_broken_stack_file(running):
    before = running.processes()
    with running.contestant(BORIS) as visit, visit.kernel() as kernel, running.tried():
        running.event.stack_file.write_text("config: [\n")
        left = running.json("round", "pause", "--reason", "power cut")["round"]["left"]
        with pytest.raises(ConnectionClosed):
            eventually(lambda: kernel.run("pass"), seconds=30)
        eventually(lambda: status(visit) == 423)
        with running.contestant(JUDGE):
            running.olympiad("slips", 2)
        assert running.json("round", "resume")["round"]["left"] == pytest.approx(left, abs=1)
        eventually(lambda: status(visit) == 200)
        assert visit.request("GET", "/api/kernels").json()
    assert running.processes() == before


def test_a_reissue_ends_old_logins_without_a_restart(running):
    before, old = running.processes(), running.passwords[BORIS]
    with running.contestant(BORIS) as visit, visit.kernel() as kernel:
        new = running.json("seat", "reissue", 2, "--reason", "lost")["password"]
        with pytest.raises(ConnectionClosed):
            eventually(lambda: kernel.run("pass"), seconds=30)
        assert (status(visit), visit.log_in(old), visit.log_in(new)) == (403, False, True)
    assert running.processes() == before


def test_a_truncated_notebook_is_restored_beside_itself(running):
    good, home = json.dumps({"cells": [{"source": "work"}]}), running.home(BORIS)
    with running.kernel(BORIS) as kernel:
        kernel.run(f"open('b.ipynb', 'w').write({good!r})")
        (version,) = eventually(lambda: running.json("seat", "restore", 2).get("b.ipynb"))
        kernel.run("open('b.ipynb', 'w').write('{\"cel')")
    copy = running.json("seat", "restore", 2, "b.ipynb", version["id"])["restored"]
    assert [(home / name).read_text() for name in (copy, "b.ipynb")] == [good, '{"cel']


def test_a_restarted_seat_answers_at_once_and_its_troubles_are_in_the_journal(running):
    began = time.time()
    with running.contestant(BORIS) as visit:
        with visit.kernel() as kernel, pytest.raises(CellFailed, match="died"):
            kernel.run("b'x' * 2**30")
        eventually(lambda: running.journal("memory", BORIS, began))
        running.olympiad("seat", "restart", 2, "--reason", "frozen")
        assert status(visit) == 200
    eventually(lambda: running.journal("up", BORIS, began))
    assert len(running.journal("memory", since=began)) == 1
    assert eventually(lambda: running.json("round", "status")["proposed"])[BORIS] >= 60


def test_a_deployment_that_would_disturb_is_refused_and_status_shows_what_stands(running):
    roster = running.event.folder / "roster.csv"
    try:
        roster.write_text(ROSTER.replace("Борис,,\n", ""))
        with pytest.raises(OlympiadError, match="is running, and this would disturb seat-02"):
            running.up()
        told = running.json("status")
    finally:
        roster.write_text(ROSTER)
    assert told["seats"][1]["name"] == "Борис"
    assert "seat-02 would be removed" in told["warnings"][0]


@pytest.mark.slow("deploys three times")
def test_a_deployment_may_add_a_seat_and_removes_one_only_if_overridden(running):
    before, roster, began = running.processes(), running.event.folder / "roster.csv", time.time()
    roster.write_text(ROSTER + "Late,,\n")
    try:
        changes = running.json("up", "--yes")["seats"]
    finally:
        roster.write_text(ROSTER)
    assert changes == {"added": ["seat-05"], "restarted": [], "removed": []}
    assert "would disturb seat-05" in running.olympiad("up", "--yes", status=1)
    running.olympiad("up", "--yes", "--override", "never came")
    assert eventually(lambda: running.journal("override", since=began))[0]["reason"] == "never came"
    assert before.items() <= running.processes().items()
