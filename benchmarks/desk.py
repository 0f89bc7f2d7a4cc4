"""How much the desks are sent while a large hall works.

usage: .venv/bin/python -m benchmarks.desk [SEATS]

The contest is that of contest_size.py, and each seat has asked five questions. The steward's server
and two gates are real, on the loopback. Ten jury desks poll for a minute, and each turns to the
other gate every time. Meanwhile every seat's memory drifts, a question is asked and answered every
five seconds, and a result arrives every second. The figures are bytes and counts, and need no quiet
machine.
"""

import asyncio
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import httpx2
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from benchmarks import contest_size as contest
from olympiad.marshal import kube
from olympiad.marshal.api import steward_client
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.api.server import Api, ApiServer
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.protocol import DESK_COOKIE
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.messages.model.board import Board, config_map
from olympiad.marshal.storage import share
from olympiad.marshal.web.desk.feeds import DeskFeeds
from olympiad.marshal.web.server import Gate, http_server

KEYS, DESKS, SECONDS, QUESTIONS = Keys("secret"), 10, 60, 5
TEXT = "May the model be trained on the validation set as well, once its size has been chosen? " * 2


def listen(server: HTTPServer) -> int:
    server.add_sockets(sockets := bind_sockets(0, "127.0.0.1"))
    return int(sockets[0].getsockname()[1])


class Hall:
    def __init__(self, seats: int) -> None:
        state, self.cluster, self.random = contest.hall(seats), contest.Cluster(), Random(0)
        details = {seat: f"ABC-{number}" for number, seat in enumerate(state.spec.places)}
        spec = replace(state.spec, staff={"jun": "jury"}, details=details)
        self.state = State(spec, state.orders)
        self.said: dict[str, list[Any]] = {seat: [] for seat in spec.places}
        self.memory = dict.fromkeys(spec.places, 8 * 2**30)
        with patch.object(kube, "follow"), patch.object(kube, "keep_doing"):
            self.gates = [Gate(View("worker"), KEYS) for _ in range(2)]
        for gate in self.gates:
            gate.view.state, gate.view.steward = self.state, "127.0.0.1"
        vars(kube).update(call=self.cluster.call, follow=self.cluster.follow)
        view: Any = SimpleNamespace(state=self.state, seat_pods={}, seats_awaited=0)
        journal = Journal(share.JOURNAL)
        self.floor, self.grading = Floor(view, journal), Grading(view, journal)
        contest.push([*contest.TASKS[:-1], replace(contest.TASKS[-1], scorer="corrected")])
        for duty, _ in self.grading.duties:
            duty()
        for number in range(QUESTIONS * seats):
            self.converse([*spec.places][number % seats], time.time() - 9000 + number)

    def converse(self, seat: str, at: float) -> None:
        said = self.said[seat]
        said.append(Board(self.state, said).ask(seat, TEXT, "speech", at))
        said.append(Board(self.state, said).answer(said[-1]["ticket"], "no", "jun", at + 0.01))

    def step(self, second: int) -> None:
        now = time.time()
        if second % 5 == 0:
            self.converse([*self.said][second % len(self.said)], now)
            board = {it["id"]: config_map(it) for said in self.said.values() for it in said}
            for gate in self.gates:
                gate.view.messages.hear(board)
        if second % 2 == 0:
            for seat in self.memory:
                self.memory[seat] += self.random.randrange(-(2**25), 2**25)
            told = {"at": now, "idle": 0, "saved": now, "disk": [2**30, 20 * 2**30]}
            usage: Any = {s: told | {"memory": [used, 2**36]} for s, used in self.memory.items()}
            self.floor.report(seen=dict.fromkeys(usage, now), usage=usage, browsers={})
        self.cluster.end_a_job()
        self.grading.grader.look()


async def desk(ports: list[int], first: Counter[str], later: Counter[str], end: float) -> None:
    cookie = f"{DESK_COOKIE}={KEYS.desk_cookie('jun', 'a', {})}"
    headers, versions = {"X-Forwarded-Host": "desk.", "Cookie": cookie}, {"words": "en"}
    action = {"action": "standings", "since": ""}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
        for second in range(SECONDS + 1):
            await asyncio.sleep(end - SECONDS + second - time.monotonic())
            sizes = later if second else first
            url = f"http://127.0.0.1:{ports[second % 2]}/_olympiad/desk"
            answer = (await http.get(f"{url}/now", params=versions)).raise_for_status()
            versions |= {name: it["version"] for name, it in answer.json()["changes"].items()}
            sizes["poll"] += len(answer.content)
            if second % 3 == 0:
                answer = (await http.post(url, json=action)).raise_for_status()
                action["since"] = answer.json()["result"]["version"]
                sizes["standings"] += len(answer.content)


async def measure(hall: Hall) -> None:
    first, later, reads = Counter[str](), Counter[str](), Counter[str]()

    def counted(name: str, read: Any) -> Any:
        return lambda *given: reads.update([name]) or read(*given)

    vars(hall.floor)["seats"] = counted("poll", hall.floor.seats)
    vars(hall.grading)["standings"] = counted("standings", hall.grading.standings)
    steward = ApiServer(Api(DeskFeeds(hall.floor, hall.grading).routes))
    steward_client.PORTS[Server.STEWARD] = listen(steward)
    ports = [listen(http_server(gate)) for gate in hall.gates]
    hall.step(0)
    ends = [time.monotonic() + SECONDS + 3 * number / DESKS for number in range(DESKS)]
    desks = asyncio.gather(*(desk(ports, first, later, end) for end in ends))
    for second in range(1, SECONDS):
        await asyncio.sleep(ends[0] - SECONDS + second - time.monotonic())
        hall.step(second)
    await desks
    for name in ("poll", "standings"):
        whole, rate = first[name] / DESKS / 2**10, later[name] / DESKS / SECONDS / 2**10
        print(f"{name}: {whole:,.0f} KiB at first, then {rate:,.1f} KiB a second to each desk;")
        print(f"  the steward computed it {reads[name]} times for all {DESKS}")


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 462
    with TemporaryDirectory() as root:
        contest.write_share(Path(root), size)
        asyncio.run(measure(Hall(size)))
