"""The hardware that the lab pretends to have. This is all that it simulates."""

import math
import os
from dataclasses import dataclass, replace

from olympiad.config.plan.extra_places import MARGIN
from olympiad.config.stack.sections.pools import Gpu
from olympiad.config.stack.values.quantities import GIB, MIB, format_cpu, format_size
from olympiad.errors import BadInput
from olympiad.lab import host
from olympiad.lab.layout import WORKERS

_SLICES_PER_CARD = 3
_MOST_CARDS = 33  # A kubelet has room for 100 seats.
_RESERVED_CPU, _RESERVED_MEMORY = 200, GIB
_LEAST_MEMORY, _MOST_MEMORY = 512 * MIB, 2 * GIB


@dataclass(frozen=True)
class Hardware:
    """The simulated workers. Each worker reports all of the host's CPU and memory as its own."""

    cards: int
    millicores: int
    memory: int
    extra: bool = False
    """Whether the stack file names each card's extra slice, and its seats leave CPU and memory for
    it. The workers offer that slice either way.
    """

    @classmethod
    def for_seats(cls, seats: int, extra: bool = False) -> "Hardware":
        """The fewest cards for that many seats. Their extra slices are used if `extra` asks for
        that, and this machine has the memory.
        """
        memory, step = host.memory(), _SLICES_PER_CARD * len(WORKERS)
        cards = min(_MOST_CARDS, (memory - _RESERVED_MEMORY) // (_LEAST_MEMORY * _SLICES_PER_CARD))
        if seats > cards * step:
            raise BadInput(f"--seats: this machine has room for {max(0, cards) * step} at most")
        wanted = cls(math.ceil(seats / step), (os.cpu_count() or 1) * 1000, memory, extra)
        return replace(wanted, extra=extra and wanted._seat_memory >= _LEAST_MEMORY)

    @property
    def slices(self) -> int:
        return self.cards * _SLICES_PER_CARD

    @property
    def gpu(self) -> Gpu:
        extra = "1g.20gb" if self.extra else None
        return Gpu(model="A100-80GB", count=self.cards, mig="2g.20gb", extra=extra)

    @property
    def pool(self) -> dict[str, object]:
        return {
            "hosts": list(WORKERS.values()),
            "cpu": format_cpu(self.millicores),
            "memory": _whole(self.memory),
            "gpu": self.gpu.model_dump(exclude_none=True),
            "reserve": {"cpu": format_cpu(_RESERVED_CPU), "memory": _whole(_RESERVED_MEMORY)},
        }

    @property
    def seat(self) -> dict[str, object]:
        """The CPU and memory of one seat.

        An extra place counts as half a seat's CPU, since it has half of a seat's GPU compute.
        """
        margin = self.millicores // MARGIN if self.extra else 0
        usable = self.millicores - margin - _RESERVED_CPU
        cpu = 2 * usable // (2 * self.slices + self.gpu.extra_slices)
        return {"cpu": format_cpu(cpu), "memory": _whole(self._seat_memory)}

    @property
    def _seat_memory(self) -> int:
        extra = self.gpu.extra_slices  # Each gets as much as a seat, and the plan keeps a margin.
        return min(_MOST_MEMORY, (self.memory - _RESERVED_MEMORY) // (self.slices + 2 * extra))


def _whole(size: int) -> str:
    return format_size(size - size % MIB)
