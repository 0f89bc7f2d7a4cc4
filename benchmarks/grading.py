"""What grading adds to a notebook's own time, and what a long queue costs the hall.

usage: sudo .venv/bin/python -m benchmarks.grading

Six seats leave three places spare. The notebooks sleep, since the lab's workers share two cores.
"""

import asyncio
import json
import re
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from benchmarks.rig import OLYMPIAD, await_answer, cost, logins, new_event
from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.lab.event import LabEvent
from olympiad.marshal.grading.model.replies import NotTaken
from olympiad.marshal.grading.model.requests import TakeHandIn
from olympiad.staff.client.visit import Visit

SEATS, PARALLEL, WAVES, SECONDS, QUEUED = 6, 3, 3, 60, 5000
TASKS = [f"task-{number}" for number in range(10)]


def notebook(seconds: int) -> str:
    source = (
        f"import time; time.sleep({seconds}); open('submission.csv', 'w').write('l' + ' 0' * 400)"
    )
    cell = {"cell_type": "code", "id": "a", "source": source, "metadata": {}}
    cells: list[object] = [cell | {"outputs": [], "execution_count": None}]
    return json.dumps({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def graded(visits: list[Visit], times: int) -> None:
    """Each hands in so often, and waits for the scores."""

    def attempts(visit: Visit) -> Any:
        return visit.request("GET", "/_olympiad/hand-ins").json()["tasks"][0]["attempts"]

    for visit in visits * times:
        visit.request("POST", "/olympiad/submit", json={"task": TASKS[0]}).json()["number"]
    for visit in visits:
        while {each["verdict"] for each in attempts(visit)} != {"scored"}:
            time.sleep(0.25)


def bare(event: LabEvent, seats: list[str]) -> None:
    """In as many seats, which have the same limits as a run."""
    one = "jupyter nbconvert --execute --to notebook --output /tmp/out solution.ipynb"
    script = f"cd /home/jovyan/{TASKS[0]}; set -e; " + "; ".join([one] * WAVES)
    with ThreadPoolExecutor() as threads:
        inside = [
            ("exec", "-n", "olympiad", f"{seat}-0", "--", "sh", "-c", script) for seat in seats
        ]
        list(threads.map(lambda command: event.lab.kubectl(*command), inside))


def load(event: LabEvent, visit: Visit, label: str) -> None:
    def requests() -> float:
        metrics = event.lab.kubectl("get", "--raw", "/metrics")
        return sum(map(float, re.findall(r"(?m)^apiserver_request_total\S* (\S+)", metrics)))

    before, start, times = requests(), time.perf_counter(), []
    while time.perf_counter() < start + SECONDS:
        times.append(timed(lambda: visit.request("GET", "/api").raise_for_status()) * 1000)
        time.sleep(0.05)
    rate = (requests() - before) / (time.perf_counter() - start)
    jobs = len(event.lab.kubectl("get", "jobs", "-n", "olympiad-grading", "-o", "name").split())
    print(f"{label}: {median(times):.1f} ms by the gate, {rate:.1f} API requests/s, {jobs} Jobs")


async def fill_the_queue(access: Access) -> None:
    for number in range(QUEUED):
        seat, task = f"seat-0{number % SEATS + 1}", TASKS[number // SEATS % len(TASKS)]
        request = TakeHandIn(seat=seat, task=task, id=f"hand-in-{number}", at=time.time())
        if isinstance(told := await marshal.ask(access, request), NotTaken):
            sys.exit(f"a hand-in was not taken: {told}")


def main() -> None:
    with new_event(SEATS) as event:
        event.set(rounds=[{"name": "day", "duration": "5h"}])
        for task in TASKS:
            cost(event, [*OLYMPIAD, "task", "new", f"day/{task}"])
            folder = event.folder / "tasks/day" / task
            settings = "{run: solution.ipynb, output: submission.csv, baseline: 0.5, target: 1}"
            (folder / "task.yaml").write_text(settings)
            (folder / "starter/solution.ipynb").write_text(notebook(SECONDS))
        for command in (["up", "--yes"], ["round", "start"]):
            cost(event, [*OLYMPIAD, *command])
        seats = logins(event)
        visits = [await_answer(event, login) for login in seats.values()]
        time.sleep(5)  # For the starters.

        waits = [timed(lambda: graded(visits[:1], 1)) - SECONDS for _ in range(2)]
        print("A live score, after the notebook's own time:", *(f"{it:.1f} s" for it in waits))
        theirs = timed(lambda: bare(event, [*seats][:PARALLEL]))
        ours = timed(lambda: graded(visits[:PARALLEL], WAVES))
        print(f"{PARALLEL * WAVES} notebooks: nbconvert {theirs:.1f} s, graded {ours:.1f} s")

        load(event, visits[0], "Nothing queued")
        access = Access.from_file(event.lab.kubeconfig)
        took = timed(lambda: asyncio.run(fill_the_queue(access)))
        print(f"{QUEUED} hand-ins taken in {took:.0f} s")
        load(event, visits[0], f"{QUEUED} queued")


if __name__ == "__main__":
    main()
