"""The wiring of messages, the desk and the wardens' cut, in a real cluster."""

import ssl
import time
import uuid
from contextlib import closing

import pytest
from websockets.exceptions import ConnectionClosed

from olympiad.staff.client.visit import Visit
from tests.lab.contest.contest import ANNA, BORIS
from tests.waiting import eventually

pytestmark = pytest.mark.lab


def test_a_question_reaches_the_cli_and_the_desk_which_outlives_the_steward(running):
    since, address = time.time(), running.urls[ANNA].replace(ANNA, "desk")
    trust = ssl.create_default_context(cafile=running.event.authority)
    with running.contestant(BORIS) as boris, closing(Visit(address, trust)) as desk:
        form = {"name": "chief", "password": running.keyring.logins.desk_password("chief")}
        assert desk.request("POST", "/", data=form).is_redirect

        def seat():
            boris.request("GET", "/_olympiad/now")
            floor = desk.request("GET", "/_olympiad/desk/now").json()["changes"]["floor"]
            return floor["patches"][0].get(BORIS, {}) if floor else {}

        boris.request("POST", "/_olympiad/messages", json={"text": "Можно?"}).raise_for_status()
        (asked,) = running.json("questions")["questions"]
        running.olympiad("answer", asked["id"], "yes")
        eventually(
            lambda: boris.request("GET", "/_olympiad/messages").json()["tickets"][-1]["answers"]
        )
        assert eventually(lambda: running.journal("answer", BORIS, since))[0]["text"] == "Yes."

        (steward,) = running.system("steward")
        running.lab.kubectl("delete", "pod", "-n", "olympiad-system", steward)
        used, limit = eventually(lambda: (s := seat()).get("present") and s["usage"].get("memory"))
        assert 2**25 < used < limit == 700 * 2**20
        extend = {"action": "extend", "seat": BORIS, "minutes": "2", "id": uuid.uuid4().hex}
        extend |= {"seen": str(len(running.state.orders)), "again": "yes"}
        eventually(
            lambda: (
                not desk.request("POST", "/_olympiad/desk", json=extend).json()["result"]["waiting"]
            )
        )
        assert eventually(lambda: running.journal("extend", BORIS, since))[0]["by"] == "chief"


def test_a_pause_cuts_a_connection_even_if_the_seats_server_is_stopped(running):
    in_anna = ("exec", "-n", "olympiad", f"{ANNA}-0", "--")
    with running.kernel(ANNA) as kernel:
        server = kernel.run("import os; print(os.getppid())")
        running.lab.kubectl(*in_anna, "kill", "-STOP", server)
        try:
            running.give("pause")
            with pytest.raises(ConnectionClosed):
                [kernel.connection.recv(timeout=15) for _ in range(100)]
        finally:
            running.lab.kubectl(*in_anna, "kill", "-CONT", server)
            running.give("resume")
