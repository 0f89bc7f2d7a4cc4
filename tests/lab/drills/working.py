"""Contestants who go on working while something is done to the hall."""

import threading
import uuid
from contextlib import ExitStack, contextmanager

from olympiad.visit import Kernel
from tests.waiting import eventually


class Contestant(threading.Thread):
    """Runs a cell and saves, over and over. At the first error it gives up, unless `dogged`."""

    def __init__(self, visit, dogged):
        super().__init__(daemon=True)
        self.visit, self.dogged, self.file = visit, dogged, f"{uuid.uuid4().hex}.txt"
        self.saved, self.errors, self.enough = 0, [], threading.Event()
        self.kernel = f"/api/kernels/{self.send('POST', '/api/kernels', json={}).json()['id']}"
        self.cell("remembered = 42")

    def send(self, method, path, **options):
        return self.visit.request(method, path, timeout=60, **options).raise_for_status()

    @contextmanager
    def connected(self):
        with self.visit.websocket(f"{self.kernel}/channels") as connection:
            yield Kernel(connection, 60)

    def cell(self, code):
        with self.connected() as kernel:
            return kernel.run(code)

    def run(self):
        while not self.enough.wait(0.5) and (self.dogged or not self.errors):
            try:
                with self.connected() as kernel:
                    while not self.enough.wait(0.3):
                        assert kernel.run("print(remembered)") == "42"
                        text = {"type": "file", "format": "text", "content": str(self.saved + 1)}
                        self.send("PUT", f"/api/contents/{self.file}", json=text)
                        self.saved += 1
            except Exception as error:
                self.errors.append(error)

    def is_working(self):
        before = self.saved
        return eventually(lambda: self.saved > before or not self.is_alive()) and self.is_alive()


@contextmanager
def working(hall, seats, *, dogged=False):
    """Afterwards each home must hold the last save that was acknowledged, or the one after it."""
    with ExitStack() as visits:
        people = {s: Contestant(visits.enter_context(hall.contestant(s)), dogged) for s in seats}
        try:
            for each in people.values():
                each.start()
            assert all(each.is_working() for each in people.values())
            yield people
        finally:
            for each in people.values():
                each.enough.set()
        for seat, each in people.items():
            each.join(timeout=0 if each.errors else 60)
            assert int((hall.home(seat) / each.file).read_text()) - each.saved in (0, 1), seat


@contextmanager
def undisturbed(hall, seats, *, dogged=False):
    """These keep their kernels, are never frozen, and unless `dogged` see no error."""
    with working(hall, seats, dogged=dogged) as people:
        pods, said = [hall.pod(seat) for seat in seats], _freezings(hall, seats)
        yield
        going = {seat: each.is_working() for seat, each in people.items()}
        errors = {seat: each.errors for seat, each in people.items() if each.errors}
        print("errors:", errors)
        assert (going, {} if dogged else errors) == (dict.fromkeys(seats, True), {}), errors
        assert _freezings(hall, seats) == said
        assert [hall.pod(seat)["metadata"]["uid"] for seat in seats] == [
            pod["metadata"]["uid"] for pod in pods
        ]
    for seat, each in people.items():
        with hall.contestant(seat) as visit:
            visit.request("DELETE", each.kernel).raise_for_status()


def _freezings(hall, seats):
    wardens = {
        pod["spec"]["nodeName"]: name
        for name, pod in hall.get("pods", "olympiad-system").items()
        if name.startswith("warden")
    }
    counts = {}
    for seat, pod in ((seat, hall.pod(seat)) for seat in seats):
        log = hall.lab.kubectl("logs", "-n", "olympiad-system", wardens[pod["spec"]["nodeName"]])
        counts[seat] = log.count(f"freezing {pod['metadata']['uid']}")
    return counts
