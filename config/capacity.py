"""How many seats the workers can hold."""

from dataclasses import dataclass

from olympiad.config.pools import Pool, Pools
from olympiad.config.seats import Seats

MAX_SEATS_PER_WORKER = 100
"""A kubelet runs 110 pods, and some are the cluster's own."""


@dataclass(frozen=True)
class Room:
    """The seats that one pool has room for."""

    name: str
    pool: Pool
    allowed_by: dict[str, int]
    """Seats on one worker, as each of its resources alone would have it."""

    @property
    def per_worker(self) -> int:
        return min(self.allowed_by.values())

    @property
    def limited_by(self) -> str:
        return min(self.allowed_by, key=self.allowed_by.__getitem__)

    @property
    def capacity(self) -> int:
        return self.per_worker * len(self.pool.hosts)


def rooms(pools: Pools, seats: Seats) -> list[Room]:
    """The pools that take seats, in the order in which they fill.

    Unless it is named, a pool without GPUs takes none while another has them: a contestant must
    not end up without a GPU because the slices ran out. The order is by name, since Pulumi does
    not keep the file's.
    """
    with_gpus = sorted(name for name, pool in pools.items() if pool.gpu)
    names = dict.fromkeys(seats.pool or with_gpus or sorted(pools))
    return [Room(name, pools[name], _allowed_by(pools[name], seats)) for name in names]


def _allowed_by(pool: Pool, seats: Seats) -> dict[str, int]:
    # A profile that the card lacks has its own error. CPU and memory can still be judged.
    slices = {"slices": pool.gpu.slices} if pool.gpu and pool.gpu.slices else {}
    return slices | {
        "CPU": max(0, pool.cpu - pool.reserve.cpu) // seats.cpu,
        "memory": max(0, pool.memory - pool.reserve.memory) // seats.memory,
        "pods": MAX_SEATS_PER_WORKER,
    }
