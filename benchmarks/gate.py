"""How evenly a full hall opens and closes, and what the gate adds to a request.

It is the last part of full_hall.py.
"""

import asyncio
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median

from websockets.exceptions import ConnectionClosed

from olympiad.cluster.kube import Access
from olympiad.cluster.orders import give_order
from olympiad.lab.event import LabEvent
from olympiad.marshal.clock.model.orders import Start
from olympiad.staff.client.visit import Visit

POLL_SECONDS = 0.2
_HEARTBEAT = """
import pathlib, time
while True:
    pathlib.Path("~/beat").expanduser().touch()
    time.sleep(0.05)
"""
_ROUTE = "traefik.ingress.kubernetes.io/router.middlewares"


def measure_latency(event: LabEvent, visit: Visit) -> None:
    """One seat's cheapest page, with the gate on its route and without."""

    def milliseconds() -> float:
        time.sleep(5)
        times = []
        for _ in range(1000):
            start = time.perf_counter()
            visit.request("GET", "/api").raise_for_status()
            times.append(time.perf_counter() - start)
        return median(times) * 1000

    annotate, gated = ("annotate", "-n", "olympiad", "ingress/seats"), milliseconds()
    event.lab.kubectl(*annotate, f"{_ROUTE}-")
    bare = milliseconds()
    event.lab.kubectl(*annotate, f"{_ROUTE}=olympiad-gate@kubernetescrd")
    print(f"median request: {gated:.2f} ms with the gate, {bare:.2f} ms without")


def measure_round(event: LabEvent, visits: Mapping[str, Visit]) -> None:
    """Each seat asks five times a second until it is let in, then runs a cell to the end."""
    access = Access.from_file(event.lab.kubeconfig)
    state, _ = asyncio.run(give_order(access, Start(round="benchmark", seconds=75)))
    run = state.recorded.started_rounds[-1]

    def opens(visit: Visit) -> float:
        time.sleep(max(0, run.start - 1 - time.time()))
        while not visit.request("GET", "/api").is_success:
            time.sleep(POLL_SECONDS)
        return time.time() - run.start

    def closes(visit: Visit) -> float:
        time.sleep(5)
        with visit.kernel() as kernel:
            with suppress(ConnectionClosed):
                kernel.run(_HEARTBEAT)
            return time.time() - run.nominal

    with ThreadPoolExecutor(len(visits)) as threads:
        _tell("seats open", threads.map(opens, visits.values()), "start")
        _tell("websockets end", threads.map(closes, visits.values()), "deadline")
    beats = [each.stat().st_mtime - run.nominal for each in event.lab.share.glob("homes/*/beat")]
    assert len(beats) == len(visits), f"{len(beats)} cells ran"
    _tell("cells last write", beats, "deadline")


def _tell(what: str, seconds: Iterable[float], after: str) -> None:
    first, *_, last = sorted(seconds)
    print(f"{what}: {first:.2f} to {last:.2f} s after the {after}")
