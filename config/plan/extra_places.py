"""The places on a pool's extra slices: how many there are, and what each gets. Pure."""

from dataclasses import dataclass
from math import ceil

from olympiad.config.plan.capacity import Room
from olympiad.config.stack.sections.pools import Gpu
from olympiad.config.stack.sections.seats import SERVER_MEMORY, Seats
from olympiad.config.stack.values.placements import compute_of, room_beside
from olympiad.config.stack.values.quantities import GIB, MIB, format_cpu, rounded_size
from olympiad.marshal.hall.model.hall_spec import speed

_LEAST_SHARE = 4
"""An extra place has at least a quarter of a seat's CPU and memory."""
MARGIN = 32
"""A thirty-second of a worker's CPU and memory is left alone, or an extra place might not fit.

The kernel keeps nearly that much memory from Kubernetes. The pods that run on every worker ask for
nearly all the CPU of the default reserve, and some workers also have the steward or the DNS.
"""


@dataclass(frozen=True)
class ExtraPlaces:
    gpu: Gpu
    """The pool's cards, with the extra slice as `mig`."""
    per_worker: int
    count: int
    cpu: int
    memory: int
    stretch: float
    """The factor by which a time limit grows there: a seat's GPU compute over this place's, or its
    CPU over this place's if that is greater.
    """

    @property
    def resource(self) -> str:
        return self.gpu.resource

    def __str__(self) -> str:
        each = f"{format_cpu(self.cpu)} CPU and {rounded_size(self.memory)}"
        return f"{self.count} x {self.gpu.mig}, each with {each}, at {speed(self.stretch)}"

    def size_for(self, seat: Seats) -> Seats:
        """What a seat of that size gets there. Its /dev/shm and /tmp shrink with its memory."""
        memory = min(seat.memory, self.memory)
        shm, scratch = (
            max(MIB, size * memory // seat.memory // MIB * MIB)
            for size in (seat.shm_size, seat.scratch_size)
        )
        own = {"cpu": min(seat.cpu, self.cpu), "memory": memory, "shm": shm, "scratch": scratch}
        return seat.model_copy(update=own)


def extra_places(room: Room, profile: str | None) -> ExtraPlaces | None:
    """The places that extra slices of that profile give, or None if they give none.

    They share what a worker that is full of seats has left, so they never keep a seat from its
    place. If that is too little for all of a worker's extra slices, fewer are used.
    """
    gpu, seat = room.pool.gpu, room.size
    if not gpu or not gpu.mig or profile is None:
        return None
    (cpu, memory), (least_cpu, least_memory) = _left(room), _least(seat)
    slices = gpu.model_copy(update={"extra": profile}).extra_slices
    if not (each := min(slices, cpu // least_cpu, memory // least_memory)):
        return None
    cpu, memory = min(seat.cpu, cpu // each), min(seat.memory, _tidy(memory // each))
    slower = max(compute_of(gpu.mig) / compute_of(profile), seat.cpu / cpu)
    return ExtraPlaces(
        gpu=gpu.model_copy(update={"mig": profile, "extra": None}),
        per_worker=each,
        count=each * len(room.pool.hosts),
        cpu=cpu,
        memory=memory,
        stretch=ceil(round(slower * 100, 6)) / 100,
    )


def profile_to_suggest(room: Room) -> str | None:
    """The best profile that fits beside the seats' slices, if the pool leaves that room unused."""
    gpu = room.pool.gpu
    return next(iter(room_beside(gpu.model, gpu.mig)), None) if gpu and not gpu.extra else None


def too_little_left(room: Room) -> str:
    """In words, why a worker has no extra place."""
    (cpu, memory), (least_cpu, least_memory) = _left(room), _least(room.size)
    return (
        f"a worker that is full of seats has {format_cpu(cpu)} CPU and {rounded_size(memory)} "
        f"left, and an extra slice needs {format_cpu(least_cpu)} and {rounded_size(least_memory)}"
    )


def _left(room: Room) -> tuple[int, int]:
    pool, seats = room.pool, room.per_worker
    cpu = pool.cpu - pool.cpu // MARGIN - pool.reserve.cpu - seats * room.size.cpu
    memory = pool.memory - pool.memory // MARGIN - pool.reserve.memory - seats * room.size.memory
    return max(0, cpu), max(0, memory)


def _least(seat: Seats) -> tuple[int, int]:
    """The least CPU and memory of an extra place. JupyterLab must fit beside its full volumes."""
    free = max(SERVER_MEMORY, seat.memory - seat.shm_size - seat.scratch_size)
    memory = max(seat.memory // _LEAST_SHARE, SERVER_MEMORY * seat.memory // free)
    return ceil(seat.cpu / _LEAST_SHARE), memory


def _tidy(size: int) -> int:
    return size - size % (GIB if size >= 16 * GIB else MIB)
