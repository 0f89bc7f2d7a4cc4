"""A stand-in for a model's server, which fails in the ways that a test tells it to."""

import asyncio
import json
import threading

from tornado import web
from tornado.httpserver import HTTPServer
from tornado.iostream import StreamClosedError


class ModelServer:
    """It echoes the last message, a word at a time. These words of a message are orders:

    HOLD      wait there until `release` is set
    DIE       close the connection
    COMPLAIN  send an error that quotes the key
    IDLE      send an event that has no choices
    ENDLESS   go on for ever, whatever the limit
    """

    def __init__(self):
        self.asked, self.keys = [], []
        self.writing = 0
        self.status = lambda _body: 200
        self.release = threading.Event()
        routes = [("/v1/chat/completions", _Completions, {"server": self})]
        self.http = HTTPServer(web.Application(routes, log_function=lambda _: None))

    @property
    def texts(self):
        return [body["messages"][-1]["content"] for body in self.asked]


class _Completions(web.RequestHandler):
    is_gone = False

    def initialize(self, server):
        self.server = server

    def on_connection_close(self):
        self.is_gone = True

    async def post(self):
        self.server.asked.append(body := json.loads(self.request.body))
        self.server.keys.append(key := self.request.headers.get("Authorization"))
        if (status := self.server.status(body)) != 200:
            self.set_status(status)
            return self.write({"error": {"message": f"something about {key}"}})
        self.server.writing += 1
        try:
            return await self._echo(body["messages"][-1]["content"])
        except StreamClosedError:
            return None
        finally:
            self.server.writing -= 1

    async def _echo(self, text):
        await self._send({"choices": [{"delta": {"role": "assistant", "content": ""}}]})
        for word in text.split(" "):
            while word == "HOLD" and not (self.server.release.is_set() or self.is_gone):
                await asyncio.sleep(0.005)
            while word == "ENDLESS":
                await self._say("more ")
                await asyncio.sleep(0.001)
            if word == "DIE":
                await asyncio.sleep(0.2)  # What arrives together with the end may be dropped.
                return self.detach().close()
            if word == "COMPLAIN":
                return await self._send({"error": {"message": f"about {self.server.keys[-1]}"}})
            if word == "IDLE":
                await self._send({"usage": None, "error": None})
            elif word != "HOLD":
                await self._say(f"{word} ")
        await self._send({"choices": [{"delta": {}, "finish_reason": "stop"}]})
        usage = {"prompt_tokens": 7, "completion_tokens": 2, "total_tokens": 9}
        cached = {"prompt_tokens_details": {"cached_tokens": 5}}
        await self._send({"choices": [], "usage": usage | cached})
        return self.write("data: [DONE]\n\n")

    def _say(self, text):
        return self._send({"choices": [{"delta": {"content": text}}]})

    def _send(self, event):
        self.write(f"data: {json.dumps(event)}\r\n\r\n")
        return self.flush()
