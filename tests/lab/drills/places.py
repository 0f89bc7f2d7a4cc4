"""Where the seats are."""

from tests.waiting import eventually

CONTESTANTS = [f"seat-0{number}" for number in range(1, 6)]


def contestants(hall, worker):
    """Those on it, and the others."""
    where = {seat: hall.pod(seat)["spec"]["nodeName"] for seat in CONTESTANTS}
    return [s for s in where if where[s] == worker], [s for s in where if where[s] != worker]


def states(hall):
    return {seat["id"]: (seat["state"], seat["node"]) for seat in hall.json("status")["seats"]}


def await_rescue(hall, seats, worker):
    def done():
        now = states(hall)
        return all(now[seat][0] == "ready" and now[seat][1] != worker for seat in seats)

    eventually(done, seconds=240, pause=2)
