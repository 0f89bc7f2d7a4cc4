"""The hardware that the lab pretends to have. This is all that it simulates."""

import json
import math
import os
from dataclasses import dataclass

from olympiad.config.stack.sections.pools import Gpu
from olympiad.config.stack.values.quantities import GIB, MIB, format_cpu, format_size
from olympiad.errors import BadInput
from olympiad.lab import host
from olympiad.lab.cluster import Lab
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

    @classmethod
    def for_seats(cls, seats: int) -> "Hardware":
        memory, step = host.memory(), _SLICES_PER_CARD * len(WORKERS)
        cards = min(_MOST_CARDS, (memory - _RESERVED_MEMORY) // (_LEAST_MEMORY * _SLICES_PER_CARD))
        if seats > cards * step:
            raise BadInput(f"--seats: this machine has room for {max(0, cards) * step} at most")
        return cls(math.ceil(seats / step), (os.cpu_count() or 1) * 1000, memory)

    @property
    def slices(self) -> int:
        return self.cards * _SLICES_PER_CARD

    @property
    def gpu(self) -> Gpu:
        return Gpu(model="A100-80GB", count=self.cards, mig="2g.20gb")

    @property
    def pool(self) -> dict[str, object]:
        return {
            "hosts": list(WORKERS.values()),
            "cpu": format_cpu(self.millicores),
            "memory": _whole(self.memory),
            "gpu": self.gpu.model_dump(),
            "reserve": {"cpu": format_cpu(_RESERVED_CPU), "memory": _whole(_RESERVED_MEMORY)},
        }

    @property
    def seat(self) -> dict[str, object]:
        memory = min(_MOST_MEMORY, (self.memory - _RESERVED_MEMORY) // self.slices)
        cpu = (self.millicores - _RESERVED_CPU) // self.slices
        return {"cpu": format_cpu(cpu), "memory": _whole(memory)}

    def advertise(self, lab: Lab) -> None:
        """Do what NVIDIA's device plugin would. The real scheduler then counts the slices."""
        slices = {self.gpu.resource: str(self.slices)}
        patch = json.dumps({"status": {"capacity": slices, "allocatable": slices}})
        for worker in WORKERS:
            lab.kubectl("patch", "node", worker, "--subresource=status", f"--patch={patch}")


def _whole(size: int) -> str:
    return format_size(size - size % MIB)
