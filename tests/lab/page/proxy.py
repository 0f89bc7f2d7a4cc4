"""Traefik on loopback, with the routes and middlewares that the program declares."""

import json
import re
import signal
import subprocess

from olympiad.names import GATE
from tests.events import objects

_ROUTER = "traefik.ingress.kubernetes.io/router"


class Routes:
    """What Traefik's Kubernetes providers make of the program's objects, as a file."""

    def __init__(self, recording, certificates, file, gate, seat):
        self._recording, self._certificates, self.file = recording, certificates, file
        self._gate, self._seat = gate, seat

    def publish(self, *, seat_is_ready=True, allow_empty_services=False):
        routers = {
            f"{name}-{number}": _router(ingress["metadata"]["annotations"], rule)
            for name, ingress in objects(self._recording, "Ingress").items()
            for number, rule in enumerate(ingress["spec"]["rules"], 1)
        }
        if not seat_is_ready and not allow_empty_services:
            del routers["seats-1"]
        servers = {GATE: [self._gate], "seat-01": [self._seat] if seat_is_ready else []}
        http = {
            "routers": {name: each for name, each in routers.items() if each["service"] in servers},
            "middlewares": dict(
                map(self._middleware, objects(self._recording, "Middleware").values())
            ),
            "services": {
                name: {
                    "loadBalancer": {
                        "servers": [{"url": url} for url in urls],
                        "passHostHeader": True,
                    }
                }
                for name, urls in servers.items()
            },
        }
        pair = {
            "certFile": f"{self._certificates}/tls.pem",
            "keyFile": f"{self._certificates}/tls.key",
        }
        self.file.write_text(json.dumps({"http": http, "tls": {"certificates": [pair]}}))

    def _middleware(self, item):
        spec = json.loads(re.sub(r"http://[^/]+", self._gate, json.dumps(item["spec"])))
        if errors := spec.get("errors"):
            errors["service"] = errors["service"]["name"]
        return "{namespace}-{name}".format(**item["metadata"]), spec


def _router(notes, rule):
    (path,) = rule["http"]["paths"]
    matcher = "Path" if path["pathType"] == "Exact" else "PathPrefix"
    middlewares = re.findall(r"([\w-]+)@kubernetescrd", notes.get(f"{_ROUTER}.middlewares", ""))
    return {
        "rule": f"Host(`{rule['host']}`) && {matcher}(`{path['path']}`)",
        "priority": int(notes[f"{_ROUTER}.priority"]),
        "service": path["backend"]["service"]["name"],
        "tls": {},
    } | ({"middlewares": middlewares} if middlewares else {})


class Traefik:
    """All of a laptop's connections go through it, so stopping it cuts the network."""

    def __init__(self, program, routes, port):
        self._command = (
            program,
            f"--entryPoints.websecure.address=127.0.0.1:{port}",
            f"--providers.file.filename={routes.file}",
            "--providers.providersThrottleDuration=10ms",
            "--global.checkNewVersion=false",
        )
        self._process = subprocess.Popen(self._command)

    def fall_silent(self):
        """Nothing gets through and nothing is refused, as when a switch loses its power."""
        self._process.send_signal(signal.SIGSTOP)

    def restart(self):
        """Every connection is dropped, WebSockets too."""
        self.close()
        self._process = subprocess.Popen(self._command)

    def close(self):
        self._process.kill()
        self._process.wait()
