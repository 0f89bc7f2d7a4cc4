"""What the steward's work costs with a whole contest in its journal, in one process.

usage: .venv/bin/python -m benchmarks.contest_size [SEATS...]

The contest has two rounds of three tasks, and each seat hands in each task 60 times. One seat in
ten has been down and was given extra time. The second round is running when the `score.py` of one
of its tasks is corrected. The steward's own classes do the work, on a share in a temporary folder.
A dictionary stands in for the API server, so the figures leave out the network. They are CPU
seconds, and need no quiet machine.
"""

import gc
import json
import resource
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import islice, product
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from olympiad.marshal import kube
from olympiad.marshal.api.codec import encode_reply
from olympiad.marshal.api.model.request import Request
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.grading import folders
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.requests import GetProgress, ListAttempts
from olympiad.marshal.grading.runs.grader import JOBS, PODS, TEMPLATES
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.protocol import SCORER
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model.journal import examine
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.task_rules import TaskRules

ATTEMPTS, HOURS, REPEATS = 60, 3600, 21
ROUNDS = Round("day-1", 6 * HOURS), Round("day-2", 6 * HOURS)
NOW = time.time()
STARTS = {"day-1": NOW - 30 * HOURS, "day-2": NOW - 5 * HOURS}
TASKS = [
    TaskRules(
        round,
        name,
        name,
        ("a.ipynb",),
        "a.ipynb",
        "out.csv",
        baseline=0,
        target=1,
        data="d" * 16,
        scorer="s" * 16,
    )
    for round, name in product(STARTS, ("speech", "vision", "text"))
]


def hall(seats: int) -> State:
    places = {
        f"seat-{n:03}": Place(f"home-{n:012x}", True, 2**30, role="contestant", pool="gpu")
        for n in range(seats)
    }
    spec = HallSpec("", "", 443, places, ROUNDS, Keeping(1, 1, 1), spare={"gpu": 3})
    orders = [start_order(each, STARTS[each.name], lead=0) | {"id": each.name} for each in ROUNDS]
    for seat, place in islice(places.items(), 0, None, 10):
        extension = {"kind": "extend", "at": NOW - HOURS, "seconds": 60, "home": place.home}
        orders.append({"id": f"extend-{seat}", "seat": seat, **extension})
    return State(spec, tuple(orders))


def story(state: State) -> Iterator[dict[str, Any]]:
    random = Random(0)
    everyone = [{"seat": seat, "home": place.home} for seat, place in state.spec.places.items()]

    def entry(kind: str, at: float, **fields: object) -> dict[str, Any]:
        id = f"{kind}-{random.getrandbits(80):020x}"
        return {"id": id, "at": at, "kind": kind, **fields}

    yield from map(dict, state.orders)
    for round, start in STARTS.items():
        seats = {who["home"]: who["seat"] for who in everyone}
        yield entry("entrants", start, round=round, seats=seats, practice=False)
        yield from (entry("login", start, **who, address="192.0.2.1") for who in everyone)
        for who in everyone[::10]:
            yield entry("down", start + 100, **who, why="its pod was removed")
            yield entry("up", start + 280, **who)
    for rules, number, who in product(TASKS, range(1, ATTEMPTS + 1), everyone):
        at = STARTS[rules.round] + 200 * number + random.random()
        about = {**who, "round": rules.round, "task": rules.name, "number": number}
        sha256 = f"{random.getrandbits(256):064x}"
        yield (made := entry("hand-in", at, **about, sha256=sha256, size=50_000))
        about |= {"hand_in": made["id"], "worker": "worker-1", "seconds": 60 * random.random()}
        yield (run := entry("run", at + 60, **about, verdict="ran", digest=rules.data))
        scores = {"live": random.random(), "final": random.random(), "of": run["id"]}
        yield entry("score", at + 70, **about, verdict="scored", digest=rules.scorer, **scores)


def use_share(root: Path) -> None:
    share.OWN, share.JOURNAL = root, root / "journal.jsonl"


def push(tasks: list[TaskRules]) -> None:
    (share.OWN / "tasks").mkdir(exist_ok=True)
    (share.OWN / "tasks/.grading.json").write_text(json.dumps([*map(TaskRules.stored, tasks)]))


def write_share(root: Path, seats: int) -> None:
    use_share(root)
    push(TASKS)
    Journal(share.JOURNAL).add(entries := list(story(hall(seats))))
    for entry in entries:
        if entry["kind"] == "run" and (entry["round"], entry["task"]) == TASKS[-1].key:
            folders.of_run(entry["id"]).mkdir(parents=True)


class Cluster:
    """Stands in for the API server and the kubelets."""

    def __init__(self) -> None:
        self.jobs: dict[str, Any] = {}
        self.watchers: dict[str, Callable[[dict[str, Any]], None]] = {}

    def call(self, method: str, path: str, body: Any) -> None:
        if method == "POST":
            body["metadata"] |= {"uid": body["metadata"]["name"], "creationTimestamp": "2999-01-01"}
            self.jobs[body["metadata"]["name"]] = body
        else:
            del self.jobs[path.rpartition("/")[2]]
        self.watchers[JOBS](dict(self.jobs))

    def follow(self, path: str, heard: Callable[[dict[str, Any]], None]) -> None:
        self.watchers[path] = heard
        template: Any = {"template": {"spec": {"containers": [{"args": [], "volumeMounts": []}]}}}
        heard({SCORER: template} if path == TEMPLATES else {})

    def end_a_job(self) -> None:
        report = json.dumps({"verdict": "scored", "live": 0.5, "final": 0.5})
        status = {
            "containerStatuses": [{"state": {"terminated": {"exitCode": 0, "message": report}}}]
        }
        metadata = {"ownerReferences": [{"uid": next(iter(self.jobs))}]}
        self.watchers[PODS](
            {"pod": {"metadata": metadata, "spec": {"nodeName": "w"}, "status": status}}
        )


class TimedLock:
    """A lock that remembers the most CPU time for which it was held.

    A full collection of garbage stops every thread, whoever has the lock, so it is put off.
    """

    def __init__(self) -> None:
        self._lock, self._since, self.longest = threading.RLock(), list[float](), 0.0

    def __enter__(self) -> None:
        self._lock.acquire()
        gc.disable()
        self._since.append(time.process_time())

    def __exit__(self, *_: object) -> None:
        self.longest = max(self.longest, time.process_time() - self._since.pop())
        if not self._since:
            gc.enable()
        self._lock.release()


def cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def in_the_steward(root: Path, seats: int) -> dict[str, str]:
    use_share(root)
    state, cluster, start = hall(seats), Cluster(), time.process_time()
    vars(kube).update(call=cluster.call, follow=cluster.follow)
    view: Any = SimpleNamespace(state=state, seat_pods={}, seats_awaited=0)
    journal = Journal(share.JOURNAL)
    floor, grading = Floor(view, journal), Grading(view, journal)
    taken = {"The steward's start": time.process_time() - start}
    vars(grading.book)["lock"] = lock = TimedLock()

    def duties() -> None:
        for duty, _ in grading.duties:
            duty()

    def result() -> None:
        cluster.end_a_job()
        grading.grader.look()

    def after_a_result(work: Callable[[], object]) -> float:
        times = []
        for _ in range(REPEATS):
            result()
            times.append(cpu(work))
        return median(times)

    def answer(request: Request[Any]) -> float:
        handler = dict(grading.routes)[kind := type(request)]
        return after_a_result(lambda: encode_reply(kind, handler(request)))

    taken["Its first pass over grading's duties"] = cpu(duties)
    push([*TASKS[:-1], replace(TASKS[-1], scorer="corrected")])
    taken["Taking up the corrected score.py"] = cpu(duties)
    before = len(journal.entries)
    taken["Each result"] = median(cpu(result) for _ in range(REPEATS))
    if len(journal.entries) != before + REPEATS:
        sys.exit("the results were not recorded")
    taken["Grading's duties, after a result"] = after_a_result(duties)
    taken["Standings"] = after_a_result(lambda: json.dumps(grading.standings()))
    taken["`grade`'s progress"] = answer(GetProgress())
    taken["A contestant's list of hand-ins"] = answer(ListAttempts(seat="seat-000"))
    taken["The longest hold of the gradebook's lock"] = lock.longest
    taken["The desk's floor"] = after_a_result(lambda: json.dumps(floor.seats()))
    taken["Owed time, for `round status`"] = after_a_result(lambda: floor.owed(state, "day-2"))
    taken["Checking the journal's file"] = after_a_result(journal.mend)
    taken["A full collection of garbage"] = cpu(gc.collect)
    return shown(taken, "The steward's peak memory")


def on_the_laptop(root: Path, seats: int) -> dict[str, str]:
    """What `olympiad results` computes and writes, without the files of the hand-ins."""
    from olympiad.staff.results import pages, sheets
    from olympiad.staff.results.from_journal import Record
    from olympiad.staff.results.table import Heading

    start, clock = time.process_time(), hall(seats).planned
    with (root / "journal.jsonl").open("rb") as file:
        record = Record(Gradebook(examine(file).entries), clock, NOW)
    results = record.results(Heading("final", "UTC"), clock.started_rounds, {})
    taken = {"`results`: ranking": time.process_time() - start}
    taken["`results`: sheets"] = cpu(lambda: sheets.write(results, root, root))
    taken["`results`: pages"] = cpu(lambda: pages.write(results, root, root))
    return shown(taken, "`results`: peak memory")


def shown(taken: dict[str, float], memory: str) -> dict[str, str]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10
    times = {what: f"{seconds * 1000:,.1f} ms" for what, seconds in taken.items()}
    return times | {memory: f"{peak:,.0f} MiB"}


def in_a_new_process(work: Callable[[Path, int], Any], root: str, seats: int) -> Any:
    with ProcessPoolExecutor(1) as process:
        return process.submit(work, Path(root), seats).result()


if __name__ == "__main__":
    columns = {}
    for seats in [*map(int, sys.argv[1:])] or [66, 462]:
        with TemporaryDirectory() as root:
            in_a_new_process(write_share, root, seats)
            columns[seats] = in_a_new_process(in_the_steward, root, seats)
            columns[seats] |= in_a_new_process(on_the_laptop, root, seats)
    print(f"{'Seats':42}", *(f"{seats:>14}" for seats in columns))
    for what in columns[seats]:
        print(f"{what:42}", *(f"{column[what]:>14}" for column in columns.values()))
