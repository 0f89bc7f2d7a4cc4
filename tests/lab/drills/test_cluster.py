"""What all the seats share goes away for a while."""

import time

import pytest

from olympiad.lab import faults
from olympiad.marshal.hall.model.kube_objects import is_ready
from tests.lab.drills.places import CONTESTANTS, arrange, await_rescue, contestants
from tests.lab.drills.working import undisturbed, working
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("the drills wait out real timeouts")]


def test_a_restarted_ingress_costs_a_reconnection_and_no_kernel_or_save(hall):
    traefik = ("-n", "kube-system", "daemonset/traefik")
    with undisturbed(hall, CONTESTANTS, dogged=True):
        hall.lab.kubectl("rollout", "restart", *traefik)
        hall.lab.kubectl("rollout", "status", "--timeout=5m", *traefik)


@pytest.mark.release
def test_nobody_notices_a_minute_without_the_api_server_and_a_silent_websocket_lasts(hall):
    """Proxies commonly give up on a connection after 60 s."""

    def renewals():
        leases = hall.get("leases", "kube-node-lease")
        leases["controllers"] = hall.get("leases", "kube-system")["kube-controller-manager"]
        return {(name, lease["spec"]["renewTime"]) for name, lease in leases.items()}

    with undisturbed(hall, CONTESTANTS), hall.kernel("seat-01") as silent:
        silent.run("kept = 'still here'")
        start = time.time()
        with faults.stopped(hall.lab, "^kube-apiserver"):
            time.sleep(60)
        seen = renewals()
        time.sleep(25)  # More than the wardens' patience with a worker.
        eventually(lambda: not seen & renewals())  # Kubernetes has nobody left to blame.
        assert all(map(is_ready, hall.get("nodes").values()))
        assert silent.run("print(kept)") == "still here"
    assert hall.journal("worker lost", since=start) + hall.journal("down", since=start) == []


@pytest.mark.release
def test_seats_stay_through_a_kubelets_half_minute_away_and_leave_one_that_stays_away(hall):
    def told(kind):
        return [entry["worker"] for entry in hall.journal(kind, since=start)]

    arrange(hall, {"worker-2": 1, "worker-3": 1})
    victims, others = contestants(hall, "worker-3")
    with undisturbed(hall, others), working(hall, victims):
        start = time.time()
        with faults.stopped(hall.lab, "^kubelet .*worker-3"):
            with faults.stopped(hall.lab, "^kubelet .*worker-2"):
                time.sleep(30)
            await_rescue(hall, victims, "worker-3")
        eventually(lambda: told("worker back"))
    assert told("worker lost") == told("worker back") == ["worker-3"]
