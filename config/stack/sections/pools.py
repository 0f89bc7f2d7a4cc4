"""`olympiad:pools`: the workers, in groups of identical hardware."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from olympiad.config.stack.values.addresses import Hosts
from olympiad.config.stack.values.fields import Bytes, Count, Millicores, Name, Section, written
from olympiad.config.stack.values.gpus import CATALOGUE, catalogue_spelling

GpuModel = Annotated[str, AfterValidator(catalogue_spelling)]
"""The name of a card.

One that is not in the catalogue is accepted, but cannot be divided into slices.
"""


class Gpu(Section):
    model: GpuModel
    """The model of the cards.

    With `mig` it must be one of [the known models](stack-file.md#gpus). Without `mig` it may be
    any.
    """
    count: Annotated[Count, Field(le=64)] = 1
    """The number of cards in one worker."""
    mig: Annotated[str, StringConstraints(to_lower=True)] | None = None
    """The MIG profile of the slice that each seat gets, like `2g.20gb`.

    If this is unset, each seat gets a whole card.
    """
    driver: Literal["operator", "host"] = "operator"
    """Who installs NVIDIA's driver: the GPU Operator (`operator`), or you, on each worker (`host`).
    """

    @property
    def slices(self) -> int | None:
        """The number of slices on one worker, counting an undivided card as one slice.

        It is None if the card does not have the profile.
        """
        per_card = CATALOGUE.get(self.model, {}).get(self.mig) if self.mig else 1
        return per_card and per_card * self.count

    @property
    def resource(self) -> str:
        """What NVIDIA's device plugin calls one slice, under its `mixed` strategy."""
        return f"nvidia.com/mig-{self.mig}" if self.mig else "nvidia.com/gpu"

    def __str__(self) -> str:
        return f"{self.mig} of {self.model}" if self.mig else f"whole {self.model}"


class Reserve(Section):
    cpu: Millicores = written(1)
    """The CPU that each worker keeps for its OS, Kubernetes and drivers."""
    memory: Bytes = written("4Gi")
    """The memory that each worker keeps for its OS, Kubernetes and drivers."""


class Pool(Section):
    hosts: Hosts
    """The addresses or names of the pool's workers.

    You can write ranges in quotes, like `"192.0.2.[101:122]"` or `"gpu[01:22]"`.
    """
    cpu: Millicores
    """The number of cores that one worker has."""
    memory: Bytes
    """The memory that one worker has."""
    gpu: Gpu | None = None
    reserve: Reserve = written({})


Pools = Annotated[dict[Name, Pool], Field(min_length=1)]
