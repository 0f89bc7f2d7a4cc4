"""Where the seats are."""

from contextlib import contextmanager

from olympiad.lab.layout import WORKERS
from olympiad.marshal.hall.model.kube_objects import is_ready
from tests.waiting import eventually

CONTESTANTS = [f"seat-0{number}" for number in range(1, 6)]
EVERYONE = [*CONTESTANTS, "jury-01", "jury-02"]


def layout(hall):
    """The contestants on each worker."""
    pods = hall.get("pods")
    where = {seat: pods[f"{seat}-0"]["spec"]["nodeName"] for seat in CONTESTANTS}
    return {worker: [seat for seat in where if where[seat] == worker] for worker in WORKERS}


def contestants(hall, worker):
    """Those on it, and the others."""
    there = layout(hall)[worker]
    return there, [seat for seat in CONTESTANTS if seat not in there]


@contextmanager
def steering_to(hall, worker):
    """New pods can go nowhere else."""
    hall.lab.kubectl("cordon", f"--selector=kubernetes.io/hostname!={worker}")
    try:
        yield
    finally:
        hall.lab.kubectl("uncordon", "--selector=olympiad/pool")


def arrange(hall, least):
    """Move contestants until each of these workers has at least so many."""
    for worker, wanted in least.items():
        now = layout(hall)
        spare = [seat for other in now for seat in now[other][least.get(other, 0) :]]
        if (lacking := wanted - len(now[worker])) > 0:
            with steering_to(hall, worker):
                hall.delete_pod(*spare[:lacking])
    await_order(hall)


def await_order(hall):
    def all_are_up():
        pods = hall.get("pods")
        return all(is_ready(pods.get(f"{seat}-0", {})) for seat in EVERYONE)

    eventually(all_are_up)


def is_fenced(hall, worker):
    return "out-of-service" in str(hall.get("nodes")[worker]["spec"])


def all_are_ready(hall):
    return {state for state, _ in states(hall).values()} == {"ready"}


def states(hall):
    return {seat["id"]: (seat["state"], seat["node"]) for seat in hall.json("status")["seats"]}


def await_stranding(hall, seats):
    def done():
        now = states(hall)
        return all(now[seat][0] == "stranded" for seat in seats)

    eventually(done, pause=1)


def await_rescue(hall, seats, worker):
    def done():
        now = hall.get("pods")
        pods = [now.get(f"{seat}-0", {}) for seat in seats]
        return all(is_ready(pod) and pod["spec"]["nodeName"] != worker for pod in pods)

    eventually(done, seconds=240, pause=1)
    for seat in seats:
        with hall.contestant(seat):  # Its route follows a moment later.
            pass
