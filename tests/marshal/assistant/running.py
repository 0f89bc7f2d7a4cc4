"""A real proxy on loopback, for a hall that the fake API holds."""

import asyncio
import json
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
import openai
from anyio.from_thread import BlockingPortal, start_blocking_portal
from tornado.netutil import bind_sockets

from olympiad.marshal.assistant import serving
from olympiad.marshal.assistant.model.settings import SCORERS
from olympiad.marshal.assistant.proxy import Proxy
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.protocol import COOKIE, STAFF_HEADER
from olympiad.marshal.web.seat.door import password_of
from tests.marshal.gates import KEYS
from tests.waiting import eventually


@dataclass
class RunningProxy:
    proxy: Proxy
    loop: BlockingPortal
    chat_url: str
    api_url: str
    metrics_url: str

    def client(self, seat=None, key=None):
        """OpenAI's own client, as that seat has it, or else as a scorer has it."""
        home = self.proxy.state.spec.places[seat].home if seat else SCORERS
        return openai.OpenAI(
            base_url=f"{self.api_url}/v1",
            api_key=key or KEYS.assistant_key(home),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(trust_env=False),
        )

    def ask(self, seat, text, **options):
        messages = [{"role": "user", "content": text}]
        with self.client(seat) as client:
            return client.chat.completions.create(model="any", messages=messages, **options)

    def browser(self, seat, cookie_of=None, staff=False):
        """What Traefik passes on of a browser that is logged in."""
        state = self.proxy.state
        place = state.spec.places[cookie_of or seat]
        headers = {"X-Forwarded-Host": f"{seat}.{state.spec.domain}"}
        headers["Cookie"] = f"{COOKIE}={password_of(place, state.clock(time.time()), KEYS)[1]}"
        headers |= {STAFF_HEADER: KEYS.staff_pass(place.home)} if staff else {}
        url = f"{self.chat_url}/_olympiad"
        return httpx2.Client(base_url=url, headers=headers, trust_env=False, timeout=30)

    @contextmanager
    def chatting(self, seat, text, continues=True, staff=False):
        """The events of a reply in the chat, as they come."""
        body = {"text": text, "continues": "yes" * continues}
        with (
            self.browser(seat, staff=staff) as browser,
            browser.stream("POST", "/assistant", json=body) as answer,
        ):
            yield (json.loads(line[6:]) for line in answer.iter_lines() if line)

    def chat(self, *what, **how):
        """The reply's text, and its last event."""
        with self.chatting(*what, **how) as events:
            *pieces, last = events
        return "".join(each["text"] for each in pieces), last

    def account(self, seat):
        with self.browser(seat) as browser:
            return browser.get("/assistant").json()

    def metric(self, name):
        lines = httpx2.get(self.metrics_url, trust_env=False).text.splitlines()
        return float(dict(map(str.split, lines))[f"olympiad_assistant_{name}"])


@contextmanager
def running_proxy(servers=(), key="", sends=True):
    view, sockets = View("worker-1"), [bind_sockets(0, "127.0.0.1")[0] for _ in range(3)]
    eventually(lambda: view.state, 30, 0.01)
    proxy = Proxy(view, KEYS, lambda: servers, key)

    async def serve(task_status):
        makers = serving.chat_server, serving.api_server, serving.metrics_server
        for server, socket in zip(made := [it(proxy) for it in makers], sockets, strict=True):
            server.add_socket(socket)
        task_status.started()
        try:
            await (proxy.accounts.keep_sending() if sends else asyncio.Event().wait())
        finally:
            for server in made:
                server.stop()
            await asyncio.shield(asyncio.gather(*(it.close_all_connections() for it in made)))

    with start_blocking_portal() as loop:
        work, _ = loop.start_task(serve)
        urls = [f"http://127.0.0.1:{each.getsockname()[1]}" for each in sockets]
        try:
            yield RunningProxy(proxy, loop, *urls)
        finally:
            work.cancel()
