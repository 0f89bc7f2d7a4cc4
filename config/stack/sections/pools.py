"""`olympiad:pools`: the workers, in groups of identical hardware."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from olympiad.config.stack.values.addresses import Hosts
from olympiad.config.stack.values.fields import Bytes, Count, Millicores, Name, Section, written
from olympiad.config.stack.values.gpus import CATALOGUE, catalogue_spelling

GpuModel = Annotated[str, AfterValidator(catalogue_spelling)]
"""A card outside the catalogue is accepted, but can only be handed out whole."""


class Gpu(Section):
    model: GpuModel
    """One of the catalogue, or any card if it is handed out whole."""
    count: Annotated[Count, Field(le=64)] = 1
    """Cards in one worker."""
    mig: Annotated[str, StringConstraints(to_lower=True)] | None = None
    """The profile of a seat's slice. Unset, a seat gets a whole card."""
    driver: Literal["operator", "host"] = "operator"
    """Who installs NVIDIA's driver: the GPU Operator, or you on the host."""

    @property
    def slices(self) -> int | None:
        """Slices on one worker, a whole card being one. None if the card lacks the profile."""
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
    """What a worker keeps for its OS, Kubernetes and drivers."""
    memory: Bytes = written("4Gi")
    """Likewise."""


class Pool(Section):
    hosts: Hosts
    """Addresses or names. `"192.0.2.[101:122]"` and `"gpu[01:22]"` are ranges, and need quotes."""
    cpu: Millicores
    """Of one worker."""
    memory: Bytes
    """Of one worker."""
    gpu: Gpu | None = None
    reserve: Reserve = written({})


Pools = Annotated[dict[Name, Pool], Field(min_length=1)]
