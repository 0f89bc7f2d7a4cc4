"""Where the seats are."""

from contextlib import contextmanager

from tests.waiting import eventually

CONTESTANTS = [f"seat-0{number}" for number in range(1, 6)]


def contestants(hall, worker):
    """Those on it, and the others."""
    where = {seat: hall.pod(seat)["spec"]["nodeName"] for seat in CONTESTANTS}
    return [s for s in where if where[s] == worker], [s for s in where if where[s] != worker]


@contextmanager
def steering_to(hall, worker):
    """New pods can go nowhere else."""
    hall.lab.kubectl("cordon", f"--selector=kubernetes.io/hostname!={worker}")
    try:
        yield
    finally:
        hall.lab.kubectl("uncordon", "--selector=olympiad/pool")


def occupy(hall, worker):
    """The scheduler may have given it only the jury. The first seat is moved by its own drills."""
    if not set(contestants(hall, worker)[0]) - {CONTESTANTS[0]}:
        with steering_to(hall, worker):
            hall.delete_pod(CONTESTANTS[-1])
        eventually(lambda: all_are_ready(hall))


def all_are_ready(hall):
    return {state for state, _ in states(hall).values()} == {"ready"}


def states(hall):
    return {seat["id"]: (seat["state"], seat["node"]) for seat in hall.json("status")["seats"]}


def await_rescue(hall, seats, worker):
    def done():
        now = states(hall)
        return all(now[seat][0] == "ready" and now[seat][1] != worker for seat in seats)

    eventually(done, seconds=240, pause=2)
