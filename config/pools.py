"""`olympiad:pools`: the workers, in groups of identical hardware."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from olympiad.config.addresses import Hosts
from olympiad.config.fields import Count, Name, Section, written
from olympiad.config.gpus import CATALOGUE, GpuModel
from olympiad.config.quantities import Bytes, Millicores


class Gpu(Section):
    model: GpuModel
    count: Annotated[Count, Field(le=64)] = 1
    mig: Annotated[str, StringConstraints(to_lower=True)] | None = None
    driver: Literal["operator", "host"] = "operator"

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
    """What each worker keeps for its OS, Kubernetes and drivers."""

    cpu: Millicores = written(1)
    memory: Bytes = written("4Gi")


class Pool(Section):
    hosts: Hosts
    cpu: Millicores
    memory: Bytes
    gpu: Gpu | None = None
    reserve: Reserve = written({})


Pools = Annotated[dict[Name, Pool], Field(min_length=1)]
