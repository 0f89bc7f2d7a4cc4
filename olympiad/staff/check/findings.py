"""Everything that was found at every seat, for the rows to judge one seat by. Pure."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from olympiad.cluster.kube import Object
from olympiad.cluster.readiness.survey import Survey
from olympiad.cluster.readiness.workers import offered
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.marshal.recovery.model.marks import extra_slice_of
from olympiad.prose import counted
from olympiad.staff.check.expected import Expected
from olympiad.staff.check.observe import Observation
from olympiad.staff.check.targets import Targets


@dataclass(frozen=True)
class Findings:
    plan: Plan
    hall: Survey | None
    """None if the API server did not answer."""
    observations: Mapping[Seat, Observation]
    targets: Mapping[Seat, Targets]
    expected: Expected = field(default_factory=Expected)

    def found(self, probe: str) -> dict[Seat, Any]:
        """What one probe found, at each seat where it ran."""
        seen = self.observations.items()
        return {seat: each.values[probe] for seat, each in seen if probe in each.values}

    def pod(self, seat: Seat) -> Object:
        return self.hall.seat_pods.get(seat.id, {}) if self.hall else {}

    def as_it_runs(self, seat: Seat) -> Seat:
        """The seat with the size of an extra place, if it is sheltered on one."""
        return (self.plan.on_extra(seat) if extra_slice_of(self.pod(seat)) else None) or seat

    def lacking_extra(self, seat: Seat) -> int:
        """How many of its extra slices that seat's worker does not offer."""
        places, worker = self.plan.extra[seat.pool], self.pod(seat)["spec"].get("nodeName", "")
        node = self.hall.node(worker) if self.hall else None
        return max(0, places.per_worker - offered(node, places.resource)) if node else 0

    @cached_property
    def lacking_servers(self) -> str | None:
        """What is wrong with the assistant's servers, if the cluster knows of anything."""
        if not (holdups := self.hall.model_servers(self.plan) if self.hall else []):
            return None
        why = ": ".join(filter(None, holdups[0]))
        return f"{counted(len(holdups), 'server')} of the model not ready ({why})"

    @cached_property
    def gpus(self) -> Counter[str]:
        """How many seats see each GPU."""
        return Counter(each["uuid"] for each in self.found("gpu").values() if each["count"])

    @cached_property
    def digests(self) -> dict[str, str]:
        """The digest of the image that each seat runs."""
        return {
            seat: container["imageID"].rpartition(":")[2]
            for seat, pod in (self.hall.seat_pods if self.hall else {}).items()
            for container in pod["status"].get("containerStatuses", ())
            if container.get("imageID")
        }
