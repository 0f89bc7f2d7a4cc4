"""The proxy's three ports: the chat's, the API's, and that of its metrics.

The chat trusts what Traefik says of a request, so no seat may reach the chat's port itself.
"""

from typing import Any

from tornado import web
from tornado.httpserver import HTTPServer

from olympiad.marshal import kube
from olympiad.marshal.assistant import openai_api
from olympiad.marshal.assistant.chat import Chat
from olympiad.marshal.assistant.model.settings import CHAT_PATH, MODEL_SERVER, SERVER_PORT
from olympiad.marshal.assistant.proxy import Proxy
from olympiad.marshal.hall.model.kube_objects import OWN_PODS, Object, is_ready
from olympiad.marshal.hall.model.protocol import PREFIX
from olympiad.marshal.web.handler import Gate

_LARGEST_REQUEST = 2**21


class OwnServers:
    """The addresses of the hall's own servers of the model, while they are ready."""

    def __init__(self) -> None:
        self._urls: list[str] = []
        kube.follow(OWN_PODS, self._hear, f"app.kubernetes.io/name={MODEL_SERVER}")

    def __call__(self) -> list[str]:
        return self._urls

    def _hear(self, pods: dict[str, Object]) -> None:
        ready = (pod["status"]["podIP"] for pod in pods.values() if is_ready(pod))
        self._urls = [f"http://{address}:{SERVER_PORT}/v1" for address in ready]


def chat_server(proxy: Proxy) -> HTTPServer:
    given = {"gate": Gate(proxy.view, proxy.keys), "proxy": proxy}
    return _server([(f"{PREFIX}/{CHAT_PATH}", Chat, given)])


def api_server(proxy: Proxy) -> HTTPServer:
    return _server(openai_api.routes(proxy))


def metrics_server(proxy: Proxy) -> HTTPServer:
    class Scrape(web.RequestHandler):
        def get(self) -> None:
            counts, servers = proxy.counts, proxy.servers
            values = {
                "servers": len(servers.urls()),
                "writing": servers.busy.total(),
                "queued": len(servers.queue),
                "unsent": len(proxy.accounts.unsent),
                "replies_total": counts["begun"],
                "wait_seconds_total": counts["waited"] / 1000,
                "failures_total": counts["assistant away"] + counts["assistant full"],
            }
            self.set_header("Content-Type", "text/plain; version=0.0.4")
            self.write("".join(f"olympiad_assistant_{name} {n}\n" for name, n in values.items()))

    return _server([(".*", Scrape)])


def _server(routes: list[Any]) -> HTTPServer:
    application = web.Application(routes, log_function=lambda _: None)
    return HTTPServer(application, max_body_size=_LARGEST_REQUEST, body_timeout=30)
