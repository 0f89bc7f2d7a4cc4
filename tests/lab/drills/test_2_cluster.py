"""What all the seats share goes away for a while."""

import time

import pytest

from olympiad.lab import faults
from tests.lab.drills.places import CONTESTANTS
from tests.lab.drills.working import undisturbed

pytestmark = pytest.mark.lab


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


def test_nobody_notices_a_kubelet_that_is_away_for_half_a_minute(hall):
    with undisturbed(hall, CONTESTANTS), faults.stopped(hall.lab, "^kubelet .*worker-2"):
        time.sleep(30)
    assert not hall.journal("worker lost")
