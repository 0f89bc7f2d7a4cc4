"""Everything that was found at every seat, for the rows to judge one seat by. Pure."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from olympiad.cluster.readiness.survey import Survey
from olympiad.config.plan.seat_plan import Plan, Seat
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
