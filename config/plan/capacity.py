"""How many seats the workers can hold, and which pool each seat gets."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from olympiad.config.stack.sections.pools import Pool, Pools
from olympiad.config.stack.sections.roles import CONTESTANT, Roles, RoleSpec, specs_by_role
from olympiad.config.stack.sections.seats import Seats
from olympiad.config.stack.values.quantities import format_cpu, format_size
from olympiad.prose import counted

MAX_SEATS_PER_WORKER = 100
"""A kubelet runs at most 110 pods, and the cluster needs some of those for itself."""


@dataclass(frozen=True)
class Room:
    """How many seats of one size a pool has room for."""

    name: str
    pool: Pool
    size: Seats

    @cached_property
    def allowed_by(self) -> dict[str, int]:
        """For each resource, how many seats would fit on one worker if that were the only limit."""
        pool = self.pool
        # A profile that the card lacks has its own error. CPU and memory can still be judged.
        slices = {"slices": pool.gpu.slices} if pool.gpu and pool.gpu.slices else {}
        return slices | {
            "CPU": max(0, pool.cpu - pool.reserve.cpu) // self.size.cpu,
            "memory": max(0, pool.memory - pool.reserve.memory) // self.size.memory,
            "pods": MAX_SEATS_PER_WORKER,
        }

    @property
    def per_worker(self) -> int:
        return min(self.allowed_by.values())

    @property
    def limited_by(self) -> str:
        return min(self.allowed_by, key=self.allowed_by.__getitem__)

    @property
    def capacity(self) -> int:
        return self.per_worker * len(self.pool.hosts)

    def places_for(self, seat: Seats) -> int | None:
        """How many of this room's places a seat takes.

        A larger seat takes several. The result is None if no worker can hold the seat.
        """
        if not Room(self.name, self.pool, seat).per_worker or not self.per_worker:
            return None
        return min(
            self.per_worker, ceil(max(seat.cpu / self.size.cpu, seat.memory / self.size.memory))
        )

    def limits(self, wanted: int) -> str:
        pool, workers = self.pool, len(self.pool.hosts)
        cpu, memory = format_cpu(pool.reserve.cpu), format_size(pool.reserve.memory)
        reasons = {
            "slices": f"{pool.gpu}",
            "CPU": f"{format_cpu(pool.cpu)} cores less {cpu} in reserve",
            "memory": f"{format_size(pool.memory)} less {memory} in reserve",
            "pods": "the kubelet's limit",
        }
        short = [
            f"{resource} for {each * workers} ({each} a worker: {reasons[resource]})"
            for resource, each in self.allowed_by.items()
            if resource == self.limited_by or (resource != "pods" and each * workers < wanted)
        ]
        return f"pool {self.name}, with {counted(workers, 'worker')}, has " + " and ".join(short)


@dataclass(frozen=True)
class Demand:
    seat: str
    spec: RoleSpec
    pool: str | None = None
    """The pool that the seat was in before. It stays there if that has room."""


class Allotment:
    """The assignment of seats to pools.

    Guaranteed seats fill their pools in order. The other seats borrow the places that are left, or
    wait for one.
    """

    def __init__(self, pools: Pools, demands: Sequence[Demand]) -> None:
        self._demands = demands
        roles = {demand.spec.role: demand.spec for demand in demands}
        self._choices = {role: _pools_for(pools, spec.each) for role, spec in roles.items()}
        self.rooms: dict[str, Room] = {}
        for spec in sorted(roles.values(), key=lambda t: (not t.guaranteed, t.role != CONTESTANT)):
            for name in self._choices[spec.role]:
                self.rooms.setdefault(name, Room(name, pools[name], spec.each))
        self._places = {
            role: {
                name: places
                for name in self._choices[role]
                if (places := self.rooms[name].places_for(spec.each))
            }
            for role, spec in roles.items()
        }

        self.pool_of: dict[str, str] = {}
        self.guaranteed: Counter[str] = Counter()
        self.borrowed: Counter[str] = Counter()
        """By pool, the places that borrowing seats want. That may be more than the pool has."""
        for demand in sorted(demands, key=self._turn):
            self._place(demand)

    @property
    def shortage(self) -> str | None:
        """An error message if some seat could not be given a pool, and otherwise None."""
        if not (left := next((d for d in self._demands if d.seat not in self.pool_of), None)):
            return None
        role = left.spec.role
        peers = [demand.seat for demand in self._demands if demand.spec.role == role]
        rooms = (Room(n, self.rooms[n].pool, left.spec.each) for n in self._choices[role])
        return (
            f"{counted(len(peers), 'seat' if role == CONTESTANT else f'{role} seat')} asked for, "
            f"but there is room for {sum(seat in self.pool_of for seat in peers)}; add workers or "
            "give each seat less" + "".join(f"\n    {room.limits(len(peers))}" for room in rooms)
        )

    def _turn(self, demand: Demand) -> tuple[bool, int, bool]:
        choices = self._places[demand.spec.role]
        return not demand.spec.guaranteed, len(choices), demand.pool not in choices

    def _place(self, demand: Demand) -> None:
        places, guaranteed = self._places[demand.spec.role], demand.spec.guaranteed
        liked = sorted(places, key=lambda name: name != demand.pool)
        roomy = [
            name
            for name in liked
            if self.guaranteed[name] + self.borrowed[name] + places[name]
            <= self.rooms[name].capacity
        ]
        if choice := roomy if guaranteed else roomy or liked:
            self.pool_of[demand.seat] = choice[0]
            (self.guaranteed if guaranteed else self.borrowed)[choice[0]] += places[choice[0]]


def unnamed_demands(seats: Seats, roles: Roles) -> list[Demand]:
    """The seats that the stack file asks for with `count`, which belong to nobody on the roster."""
    spec = specs_by_role(seats, roles)
    counts = [("seat", CONTESTANT, seats.count)]
    counts += [(name, name, roles[name].count) for name in sorted(roles)]
    return [
        Demand(f"{prefix}-{number:02}", spec[role])
        for prefix, role, count in counts
        for number in range(1, (count or 0) + 1)
    ]


def _pools_for(pools: Pools, seats: Seats) -> list[str]:
    """The pools that a kind of seat may run in, in the order in which they are filled.

    If any pool has GPUs, a pool without them is used only when it is named. Otherwise a contestant
    could end up without a GPU because the slices ran out. Pools are sorted by name, since Pulumi
    does not keep the order that they have in the stack file.
    """
    with_gpus = sorted(name for name, pool in pools.items() if pool.gpu)
    return list(dict.fromkeys(seats.pool or with_gpus or sorted(pools)))
