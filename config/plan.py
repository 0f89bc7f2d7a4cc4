"""The seat plan: which seats exist, where each answers and which pool it runs in. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass

from olympiad.config.capacity import Room, rooms
from olympiad.config.event import Event
from olympiad.config.pools import Gpu
from olympiad.prose import counted, listed


@dataclass(frozen=True)
class Seat:
    id: str
    role: str
    pool: str
    gpu: Gpu | None
    hostname: str
    url: str


@dataclass(frozen=True)
class PoolPlan:
    room: Room
    seats: int

    @property
    def spare(self) -> int:
        return self.room.capacity - self.seats

    @property
    def stranded(self) -> int:
        """Seats with nowhere to go when one worker is lost."""
        return max(0, self.room.per_worker - self.spare)


@dataclass(frozen=True)
class Plan:
    event: Event
    pools: tuple[PoolPlan, ...]
    seats: tuple[Seat, ...]

    @property
    def capacity(self) -> int:
        return sum(pool.room.capacity for pool in self.pools)

    @property
    def spare(self) -> int:
        return self.capacity - len(self.seats)

    @property
    def workers(self) -> dict[str, str]:
        """The pool of every worker that may run a seat."""
        return {host: pool.room.name for pool in self.pools for host in pool.room.pool.hosts}

    @property
    def warnings(self) -> list[str]:
        return [*_pool_warnings(self.pools), *_event_warnings(self)]


def make_plan(event: Event) -> Plan:
    """Fill the pools in order, so that nothing about a seat depends on how many follow it."""
    pools: list[PoolPlan] = []
    seats: list[Seat] = []
    for room in rooms(event.pools, event.seats):
        taken = min(room.capacity, event.seats.count - len(seats))
        pools.append(PoolPlan(room, taken))
        seats += [_seat(event, room, len(seats) + place) for place in range(1, taken + 1)]
    return Plan(event, tuple(pools), tuple(seats))


def _seat(event: Event, room: Room, number: int) -> Seat:
    name = f"seat-{number:02}"
    hostname = f"{name}.{event.about.domain}"
    return Seat(name, "contestant", room.name, room.pool.gpu, hostname, event.about.url(hostname))


def _pool_warnings(pools: tuple[PoolPlan, ...]) -> Iterator[str]:
    used = [pool for pool in pools if pool.seats]
    for pool in used:
        room = pool.room
        if pool.stranded:
            yield (
                f"Losing one worker of pool {room.name} would strand "
                f"{counted(pool.stranded, 'seat')}: a worker holds {room.per_worker} and the pool "
                f"has {pool.spare} spare. Add a worker."
            )
        if idle := room.allowed_by.get("slices", room.per_worker) - room.per_worker:
            yield (
                f"Each worker of pool {room.name} runs out of {room.limited_by} with "
                f"{counted(idle, 'slice')} unused."
            )
    if len(kinds := {str(pool.room.pool.gpu or "no GPU") for pool in used}) > 1:
        yield f"Seats are not equal: they get {listed(sorted(kinds))}. Set seats.pool to one kind."


def _event_warnings(plan: Plan) -> Iterator[str]:
    event = plan.event
    if len(plan.workers) > 1:
        if event.storage.host_path and not event.storage.host_path.shared:
            yield (
                "storage.hostPath is a folder of one machine, and seats on other workers will not "
                "start. If all workers mount one filesystem there, set storage.hostPath.shared."
            )
        if both := [host for host in event.cluster.servers if host in plan.workers]:
            yield f"Seats on {listed(both)} share their machine with the control plane."
    name = event.seats.image.rpartition("/")[2]
    if ":" not in name or name.endswith((":latest", "-latest")):
        yield "seats.image has no fixed tag, so workers may pull different builds of it."
