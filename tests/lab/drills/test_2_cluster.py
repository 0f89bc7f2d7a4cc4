"""What all the seats share goes away for a while."""

import time

import pytest

from olympiad.lab import faults
from tests.lab.drills.working import undisturbed
from tests.waiting import eventually

pytestmark = pytest.mark.lab

CONTESTANTS = [f"seat-0{number}" for number in range(1, 6)]


def test_a_restarted_ingress_costs_a_reconnection_and_no_kernel_or_save(hall):
    traefik = ("-n", "kube-system", "daemonset/traefik")
    with undisturbed(hall, CONTESTANTS, dogged=True):
        hall.lab.kubectl("rollout", "restart", *traefik)
        hall.lab.kubectl("rollout", "status", "--timeout=5m", *traefik)


def test_nobody_notices_a_minute_without_the_api_server(hall):
    with undisturbed(hall, CONTESTANTS):
        with faults.stopped(hall.lab, "^kube-apiserver"):
            time.sleep(60)
        time.sleep(45)  # Time for the wardens, and for Kubernetes, to blame the workers.
    assert not hall.journal("worker lost")
    assert hall.json("round", "status")["proposed"].keys() <= {"seat-01"}


def test_seats_go_on_while_their_kubelet_is_away(hall):
    def is_ready():
        return "NotReady" not in hall.lab.kubectl("get", "node", "worker-2")

    with undisturbed(hall, CONTESTANTS):
        with faults.stopped(hall.lab, "^kubelet .*worker-2"):
            eventually(lambda: not is_ready())
            time.sleep(10)
        eventually(is_ready)
    assert not hall.journal("worker lost")
