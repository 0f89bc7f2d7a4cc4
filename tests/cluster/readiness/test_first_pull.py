"""Waiting for the first pull, on a cluster that is played from a script, in a time of its own."""

import asyncio
from contextlib import asynccontextmanager

import httpx2
import pytest

from olympiad.cluster.readiness import first_pull, traffic
from olympiad.cluster.readiness.survey import Survey
from olympiad.config.stack.values.quantities import GIB
from olympiad.errors import OlympiadError
from olympiad.names import APP_LABEL, FIRST_PULL

STEP_SECONDS = 600
PULLING, REFUSED = {"reason": "ContainerCreating"}, {"reason": "ErrImagePull", "message": "401"}


class Cluster:
    """Each look takes ten minutes, in which 1 GiB arrives over a bond of two cards."""

    def __init__(self, states, kubelet_status):
        self.states, self.step, self.kubelet_status = states, 0, kubelet_status

    async def read(self, _):
        return {"status": {"succeeded": int(self.step == len(self.states))}}

    async def look(self, _):
        waiting, self.step = self.states[self.step], self.step + 1
        pod = {
            "metadata": {"uid": "1", "labels": {APP_LABEL: FIRST_PULL}},
            "spec": {"nodeName": "w"},
            "status": {"containerStatuses": [{"state": {"waiting": waiting}}]},
        }
        return Survey([], [], [pod], [])

    @asynccontextmanager
    async def http(self):
        shares = {"bond0": GIB, "eth0": GIB // 2, "eth1": GIB // 2}
        cards = [{"name": name, "rxBytes": (70 + self.step) * n} for name, n in shares.items()]
        stats = {"node": {"network": {"interfaces": cards}}}
        kubelet = httpx2.MockTransport(lambda _: httpx2.Response(self.kubelet_status, json=stats))
        async with httpx2.AsyncClient(base_url="http://api.test", transport=kubelet) as http:
            yield http


@pytest.fixture
def wait(monkeypatch):
    def wait(*states, kubelet_status=200):
        cluster, said = Cluster(states, kubelet_status), []
        monkeypatch.setattr(first_pull, "look", cluster.look)
        monkeypatch.setattr(first_pull, "POLL_SECONDS", 0)
        for module in (first_pull, traffic):
            monkeypatch.setattr(module, "monotonic", lambda: cluster.step * STEP_SECONDS)
        asyncio.run(first_pull.wait_for_first_pull(cluster, 1800, said.append, said.append))
        return said

    return wait


def test_a_pull_may_outlast_the_timeout_and_its_bytes_are_counted_once(wait):
    said = wait(*[PULLING] * 6)
    assert [line.partition("; ")[2] for line in said] == [
        "",
        *(f"{n}Gi received by 1 worker" for n in range(1, 6)),
    ]


def test_a_kubelet_that_gives_no_figures_only_costs_the_count(wait):
    assert wait(PULLING, PULLING, kubelet_status=403) == [
        "one worker pulls the seats' image for all"
    ]


def test_a_refusal_is_told_at_once_and_in_the_end_fails_the_deployment(wait):
    told = "the first pull of the seats' image: unable to pull the image: 401"
    assert told in wait(REFUSED, REFUSED, PULLING)
    with pytest.raises(OlympiadError, match=told):
        wait(*[REFUSED] * 4)
