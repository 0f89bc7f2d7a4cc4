"""The places that the assistant's servers take, and whether a model can fit there. Pure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from olympiad.config.stack.sections.assistant import Assistant
from olympiad.config.stack.sections.pools import Gpu
from olympiad.config.stack.values.gpus import CATALOGUE
from olympiad.config.stack.values.quantities import GIB, rounded_size
from olympiad.errors import InvalidEvent, Problem
from olympiad.prose import counted

_BESIDE_THE_WEIGHTS = 2 * GIB
"""What a server needs of a slice besides the model: CUDA's context, activations, and the cache of
the replies that it is writing."""
_LEAST_MEMORY = 4 * GIB
"""vLLM runs three Python processes, each of which loads PyTorch."""


@dataclass(frozen=True)
class ServerPlaces:
    """Some places of one kind."""

    pool: str
    is_extra: bool
    count: int
    gpu: Gpu | None
    cpu: int
    memory: int

    def __str__(self) -> str:
        kind = f"{'extra' if self.is_extra else 'spare'} {'slice' if self.gpu else 'place'}"
        return f"{counted(self.count, kind)} of pool {self.pool}"

    @property
    def gpu_memory(self) -> int | None:
        """The memory of one such slice, or None if that is not known."""
        gpu = self.gpu
        profiles = ([gpu.mig] if gpu.mig else list(CATALOGUE.get(gpu.model, ()))) if gpu else []
        return max((int(re.findall(r"(\d+)gb", it)[0]) * GIB for it in profiles), default=None)


def chosen(assistant: Assistant, offered: Sequence[ServerPlaces]) -> Iterator[ServerPlaces]:
    """Take the servers' places from those that no seat has, the extra ones first."""
    fits = [it for it in offered if not assistant.runs_vllm or it.gpu]
    if (room := sum(it.count for it in fits)) < (wanted := assistant.replicas):
        what = (
            f"{counted(wanted, 'server')} asked for, but the hall has {room} extra and spare slices"
            "; add `extra` to a pool's gpu, add a worker, or use an endpoint of your own with url"
        )
        raise InvalidEvent([Problem("assistant.replicas", what)])
    for each in sorted(fits, key=lambda it: (not it.is_extra, not it.gpu, it.pool)):
        if not (count := min(wanted, each.count)):
            continue
        if assistant.runs_vllm and each.memory < _LEAST_MEMORY:
            what = (
                f"vLLM needs {rounded_size(_LEAST_MEMORY)} of its worker's memory, and each of the "
                f"{each} has {rounded_size(each.memory)}"
            )
            raise InvalidEvent([Problem("assistant", what)])
        wanted -= count
        yield replace(each, count=count)


def require_room(model: str, weights: int, places: Sequence[ServerPlaces]) -> None:
    """Refuse a model whose weights, of that many bytes, plainly cannot fit one of the slices."""
    for each in places:
        if (has := each.gpu_memory) and weights + _BESIDE_THE_WEIGHTS > has:
            what = (
                f"the weights of {model} take {rounded_size(weights)}, and a server needs "
                f"{rounded_size(_BESIDE_THE_WEIGHTS)} more. It would run on {each.gpu}, which has "
                f"{rounded_size(has)}. Choose a smaller or a quantised model"
            )
            raise InvalidEvent([Problem("assistant.model", what)])
