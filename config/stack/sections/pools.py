"""`olympiad:pools`: the workers, in groups of identical hardware."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints, ValidationInfo, field_validator

from olympiad.config.stack.values.addresses import Hosts
from olympiad.config.stack.values.fields import Bytes, Count, Millicores, Name, Section, written
from olympiad.config.stack.values.gpus import CATALOGUE, catalogue_spelling
from olympiad.config.stack.values.placements import room_beside

WHOLE = "all-disabled"
"""NVIDIA's name for the layout of a card that is not cut."""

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
    extra: Annotated[str, StringConstraints(to_lower=True)] | None = None
    """The MIG profile to cut from what the seats' slices leave of each card, like `1g.20gb`.

    These [extra slices](stack-file.md#extra-slices) run live scores, and can take a stranded seat.
    """
    driver: Literal["operator", "host"] = "operator"
    """Who installs NVIDIA's driver: the GPU Operator (`operator`), or you, on each worker (`host`).
    """

    @field_validator("extra")
    @classmethod
    def _fits_beside_the_seats(cls, extra: str | None, info: ValidationInfo) -> str | None:
        if extra is None or not {"model", "mig"} <= info.data.keys():
            return extra
        model, mig = info.data["model"], info.data["mig"]
        if not mig:
            raise ValueError("a card that is not cut has no extra slice; set mig, or remove this")
        profiles, fits = CATALOGUE.get(model, {}), room_beside(model, mig)
        if extra in fits or mig not in profiles:  # A wrong `mig` has an error of its own.
            return extra
        seats = f"{profiles[mig]} x {mig}"
        if not fits:
            raise ValueError(f"{seats} leave no room on {model}; remove this")
        raise ValueError(f"beside {seats}, {model} has room for {' or '.join(fits)}, not {extra}")

    @property
    def extra_per_card(self) -> int:
        return room_beside(self.model, self.mig).get(self.extra or "", 0)

    @property
    def extra_slices(self) -> int:
        """The number of extra slices on one worker."""
        return self.extra_per_card * self.count

    @property
    def cut(self) -> dict[str, int]:
        """How many slices of each profile one card is cut into."""
        seats = {self.mig: CATALOGUE[self.model][self.mig]} if self.mig else {}
        return seats | ({self.extra: self.extra_per_card} if self.extra else {})

    @property
    def layout(self) -> str:
        """The name of that cut, such as `3x2g.20gb-1x1g.20gb`. It spells the cut out, because
        NVIDIA's MIG manager cuts a card anew only when the name changes.
        """
        return "-".join(f"{count}x{name}" for name, count in self.cut.items()) or WHOLE

    @property
    def offers(self) -> dict[str, int]:
        """How many of each resource a worker offers once its cards are cut."""
        extra = {f"nvidia.com/mig-{self.extra}": self.extra_slices} if self.extra_slices else {}
        return ({self.resource: self.slices} if self.slices else {}) | extra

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
