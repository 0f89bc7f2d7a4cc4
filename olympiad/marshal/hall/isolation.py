"""The gate's duty to test that its worker enforces the hall's NetworkPolicies.

A seat is asked to connect to a port of this gate. The gate's policy admits seats there, so only the
seat's own policy can stop it. The test counts only if the gate can itself reach both the seat and
that port. The worker is tested too, since a seat may move to one that has none: the gate tries the
port of the worker's warden, which admits only other wardens, and is open before a warden is ready.
"""

import json
import logging
import socket
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection, HTTPException
from math import inf

from olympiad.marshal import kube
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model import isolation
from olympiad.marshal.hall.model.hall_spec import SEAT_PORT
from olympiad.marshal.hall.model.isolation import CLOSED, NETWORK, OPEN, UNUSED
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.kube_objects import OWN_PODS, SEAT_PODS, Object
from olympiad.marshal.hall.model.protocol import PROBE_PORT, WARDEN_PORT
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.model.entries import NetworkClosed, NetworkOpen
from olympiad.marshal.recovery.model.marks import LOST, verdict_on

CONNECT_SECONDS = 0.5
"""How long a connection may take. This is short, since both ends are on one worker, and Linux
accepts a connection however busy they are.
"""
CLOSED_EVERY_SECONDS, OTHERS_EVERY_SECONDS = 3, 0.5
LAG_SECONDS = 10
"""A network plugin may leave a new pod open for a moment. Only after this long is it a finding."""


@dataclass
class _Tests:
    """The state of the testing of one pod."""

    latest: Future[None] | None = None
    due: float = 0
    open_since: float = inf


class IsolationProver:
    def __init__(self, view: View, keys: Keys, worker: str, address: str) -> None:
        self._view, self._keys, self._worker, self._address = view, keys, worker, address
        self._pods: dict[str, dict[str, Object]] = {SEAT_PODS: {}, OWN_PODS: {}}
        self._tests: dict[str, _Tests] = {}
        self._threads = ThreadPoolExecutor(16)
        self.listener = socket.create_server((address, PROBE_PORT))

    def start(self) -> None:
        for collection in self._pods:
            hear = partial(self._pods.__setitem__, collection)
            kube.follow(collection, hear, fields=f"spec.nodeName={self._worker}")
        kube.keep_doing(lambda: self.listener.accept()[0].close(), pause=0)
        kube.keep_doing(self._test_what_is_due, pause=0.1)

    def _test_what_is_due(self) -> None:
        before, self._tests = self._tests, {}
        for collection, pods in self._pods.items():
            for pod in filter(isolation.is_tested, pods.values()):
                uid = pod["metadata"]["uid"]
                tests = self._tests[uid] = before.get(uid) or _Tests()
                if time.monotonic() >= tests.due and (not tests.latest or tests.latest.done()):
                    tests.latest = self._threads.submit(self._test, collection, pod, tests)

    def _test(self, collection: str, pod: Object, tests: _Tests) -> None:
        """Test one pod, and note the result on it. If the test cannot be made, the last result
        stays.
        """
        result = None
        try:
            result = self._result(pod, tests)
            if result != isolation.result_on(pod):
                self._note(collection, pod, result)
        except (OSError, HTTPException, ValueError) as error:
            logging.warning("the network of %s: %r", isolation.name_of(pod), error)
            tests.due = time.monotonic() + CLOSED_EVERY_SECONDS
        else:
            pause = OTHERS_EVERY_SECONDS if result is None else CLOSED_EVERY_SECONDS
            tests.due = time.monotonic() + pause

    def _result(self, pod: Object, tests: _Tests) -> str | None:
        address, seat = pod["status"]["podIP"], isolation.seat_of(pod)
        if not (self._seat_gets_out(seat, address) if seat else _connects(address, WARDEN_PORT)):
            tests.open_since = inf
            return CLOSED
        tests.open_since = min(tests.open_since, now := time.monotonic())
        if now < tests.open_since + LAG_SECONDS and isolation.result_on(pod) in (None, CLOSED):
            return None
        return OPEN if seat or not self._is_evacuated() else UNUSED

    def _seat_gets_out(self, seat: str, address: str) -> bool:
        if not (home := self._home_of(seat)):
            raise ValueError("it is not in the hall")
        port = self.listener.getsockname()[1]
        target = json.dumps({"address": self._address, "port": port, "seconds": CONNECT_SECONDS})
        headers = {"Authorization": f"token {self._keys.token(home)}"}
        with closing(HTTPConnection(address, SEAT_PORT, timeout=5)) as link:
            link.request("POST", "/olympiad/isolation", target, headers)
            answer = link.getresponse().read(100)
        if answer not in (b"connected", b"blocked"):
            raise ValueError("its server did not make the test")
        if not _connects(self._address, port):
            raise OSError("this gate's own port does not answer")
        return answer == b"connected"

    def _home_of(self, seat: str) -> str | None:
        place = self._view.state.spec.places.get(seat) if self._view.state else None
        return place.home if place else None

    def _is_evacuated(self) -> bool:
        return verdict_on(kube.call("GET", f"/api/v1/nodes/{self._worker}")) not in (None, LOST)

    def _note(self, collection: str, pod: Object, result: str | None) -> None:
        """Write a result on a pod, and journal a change. The patch names the uid, so that it cannot
        land on a later pod of the same name.
        """
        marked = {"uid": pod["metadata"]["uid"], "annotations": {NETWORK: result}}
        kube.call("PATCH", f"{collection}/{pod['metadata']['name']}", {"metadata": marked})
        if result == OPEN or (result, isolation.result_on(pod)) == (CLOSED, OPEN):
            seat, news = isolation.seat_of(pod), NetworkOpen if result == OPEN else NetworkClosed
            home = self._home_of(seat) if seat else None
            journal_queue.submit(news(worker=self._worker, seat=seat, home=home))


def _connects(address: str, port: int) -> bool:
    with socket.socket() as link:
        link.settimeout(CONNECT_SECONDS)
        return link.connect_ex((address, port)) == 0
