"""Contestants who go on working while something is done to the hall."""

import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from olympiad.staff.client.visit import Kernel
from tests.waiting import eventually

PAUSE_SECONDS = 0.6


class Contestant(threading.Thread):
    """Runs a cell and saves, over and over. At the first error it gives up, unless `dogged`."""

    def __init__(self, visit, dogged):
        super().__init__(daemon=True)
        self.visit, self.dogged, self.file = visit, dogged, f"{uuid.uuid4().hex}.txt"
        self.saved, self.errors, self.enough = 0, [], threading.Event()
        self.kernel = f"/api/kernels/{self.send('POST', '/api/kernels', json={}).json()['id']}"
        self.cell("remembered = 42")

    def send(self, method, path, **options):
        answer = self.visit.request(method, path, timeout=60, **options)
        assert answer.is_success, (answer, dict(answer.headers), answer.text)  # They say whose.
        return answer

    @contextmanager
    def connected(self):
        with self.visit.websocket(f"{self.kernel}/channels") as connection:
            yield Kernel(connection, 60)

    def cell(self, code):
        with self.connected() as kernel:
            return kernel.run(code)

    def run(self):
        while not self.enough.wait(0.2) and (self.dogged or not self.errors):
            try:
                with self.connected() as kernel:
                    while not self.enough.wait(PAUSE_SECONDS):
                        assert kernel.run("print(remembered)") == "42"
                        text = {"type": "file", "format": "text", "content": str(self.saved + 1)}
                        self.send("PUT", f"/api/contents/{self.file}", json=text)
                        self.saved += 1
            except Exception as error:
                self.errors.append(error)


def going_on(people):
    """Whether each, by seat, saves once more."""
    before = {seat: each.saved for seat, each in people.items()}
    eventually(lambda: all(p.saved > before[s] or not p.is_alive() for s, p in people.items()))
    return {seat: each.is_alive() for seat, each in people.items()}


@contextmanager
def working(hall, seats, *, dogged=False):
    """Afterwards each home must hold the last save that was acknowledged, or the one after it."""
    with ExitStack() as open_:
        visits = [open_.enter_context(hall.contestant(seat)) for seat in seats]
        with ThreadPoolExecutor() as threads:
            started = threads.map(lambda visit: Contestant(visit, dogged), visits)
            people = dict(zip(seats, started, strict=True))
        try:
            for each in people.values():
                each.start()
            assert all(going_on(people).values())
            yield people
        finally:
            for each in people.values():
                each.enough.set()
        for seat, each in people.items():
            each.join(timeout=0 if each.errors else 60)
            assert int((hall.home(seat) / each.file).read_text()) - each.saved in (0, 1), seat


@contextmanager
def undisturbed(hall, seats, *, dogged=False):
    """These keep their pods and kernels, are never frozen, and unless `dogged` see no error."""
    with working(hall, seats, dogged=dogged) as people:
        before = _pods_and_freezings(hall, seats)
        yield
        going = going_on(people)
        errors = {seat: each.errors for seat, each in people.items() if each.errors}
        print("errors:", errors)
        assert (going, {} if dogged else errors) == (dict.fromkeys(seats, True), {}), errors
        assert _pods_and_freezings(hall, seats) == before

    def end_kernel(seat):
        with hall.contestant(seat) as visit:
            visit.request("DELETE", people[seat].kernel).raise_for_status()

    with ThreadPoolExecutor() as threads:
        list(threads.map(end_kernel, seats))


def _pods_and_freezings(hall, seats):
    """How often each of their pods has been frozen, by its uid."""
    pods = [pod for name, pod in hall.get("pods").items() if name.removesuffix("-0") in seats]
    workers = {pod["spec"]["nodeName"] for pod in pods}
    logs = "".join(
        hall.lab.kubectl("logs", "-n", "olympiad-system", name)
        for name, pod in hall.get("pods", "olympiad-system").items()
        if name.startswith("warden") and pod["spec"]["nodeName"] in workers
    )
    return {uid: logs.count(f"freezing {uid}") for uid in (pod["metadata"]["uid"] for pod in pods)}
