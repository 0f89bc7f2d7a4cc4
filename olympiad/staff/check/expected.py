"""What the event folder says that a seat should find, and the probes' arguments for it."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from olympiad.cluster.kube import Access
from olympiad.config.plan.seat_plan import Seat
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.hall.model.hall_spec import JURY
from olympiad.marshal.tasks.model.pushed import DATASETS, MODELS
from olympiad.staff.push.send import Materials, held_back
from olympiad.staff.push.software import event_software
from olympiad.staff.push.software.lock import Lock
from olympiad.staff.push.software.model_set import ModelSet
from olympiad.staff.push.software.models import name_of

_SAMPLE = 200
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Expected:
    packages: Mapping[str, tuple[str, bool]] | None = None
    """Each package's version, and whether it was asked for by name. None if there are none."""
    models: Mapping[str, tuple[str, list[str]]] | None = None
    """The commit and the files of each model that seats may read just now."""
    sizes: Mapping[str, int] | None = None
    """The sizes of some files in /datasets and /models. None if there is nothing to push."""
    lag: str | None = None
    """How the share is behind the event folder."""
    unknown: str | None = None
    """Why the share could not be compared with the event folder."""
    rounds: tuple[str, ...] = ()
    begun: frozenset[str] | None = field(default_factory=frozenset)
    """The rounds whose tasks are out. None if the clock cannot be read."""
    extra: bool = False
    """Whether the hall has extra slices."""
    assistant: bool = False
    """Whether the event has an assistant."""

    def arguments(self, seat: Seat) -> dict[str, tuple[object, ...]]:
        """The arguments of each probe.

        A seat is never told the name of a model that it may not read yet.
        """
        return {
            "packages": (self.packages or {},),
            "models": ({} if seat.spec.internet else self.models or {},),
            "data": (self.sizes or {},),
            "tasks": (self.rounds,),
        }

    def early(self, seat: Seat, rounds: list[str]) -> list[str]:
        """The rounds among `rounds` whose tasks this seat should not be able to read yet."""
        is_the_jurys = seat.role == JURY and not seat.spec.timed
        return [] if is_the_jurys else [name for name in rounds if name not in (self.begun or ())]


def expected_of(materials: Materials, access: Access, clock: Clock | None) -> Expected:
    event, lock = materials.event, Lock.read(materials.stack_file)
    now = time.time()
    started_rounds = (
        [started.name for started in clock.at(now).started_rounds if started.start <= now]
        if clock
        else []
    )
    current = (
        started_rounds[-1:]
        if clock and (started := clock.at(now).current) and started.start <= now
        else []
    )
    own = (model for each in event.rounds if each.name in current for model in each.models)
    pinned = ModelSet.of(lock, (*event.seats.models, *own)).models
    wheels = lock.packages.wheels if lock.packages else ()
    sizes, lag, unknown = None, None, None
    if materials.exist:
        try:
            comparing = asyncio.wait_for(materials.compare(access, lock), _PATIENCE_SECONDS)
            found = asyncio.run(comparing)
            files = [p for p in found.wanted.files if p.partition("/")[0] in (DATASETS, MODELS)]
            sample = files[:: len(files) // _SAMPLE + 1]
            sizes = {f"/{p}": found.wanted.files[p].size for p in sample}
            lag = found.lag or held_back(found.share)
        except (OlympiadError, TimeoutError) as error:
            sizes, unknown = {}, str(error) or "the steward does not answer"
    return Expected(
        packages={w.name: (w.version, w.asked_for) for w in wheels}
        if event.seats.packages
        else None,
        models=(
            {name_of(name): (each.commit, each.files) for name, each in pinned.items()}
            if event_software.seats_models(event)
            else None
        ),
        sizes=sizes,
        lag=lag,
        unknown=unknown,
        rounds=tuple(each.name for each in event.rounds),
        begun=frozenset(started_rounds) if clock else None,
    )
