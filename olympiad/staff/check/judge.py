"""Applying the rows to what was observed at every seat. Pure."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from olympiad.cluster.readiness.survey import Survey
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.staff.check.expected import Expected
from olympiad.staff.check.observe import Observation
from olympiad.staff.check.rows import ROWS, Row
from olympiad.staff.check.targets import Targets
from olympiad.staff.check.verdict import SKIPPED, Verdict, failed, unchecked


@dataclass(frozen=True)
class Judge:
    plan: Plan
    hall: Survey | None
    observations: Mapping[Seat, Observation]
    targets: Mapping[Seat, Targets]
    skip: Collection[str] = ()
    expected: Expected = field(default_factory=Expected)

    def verdicts(self, seat: Seat) -> dict[str, Verdict]:
        found = {row.name: self._verdict(seat, row) for row in ROWS if row.applies(self.expected)}
        return {name: verdict for name, verdict in found.items() if verdict}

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

    def _verdict(self, seat: Seat, row: Row) -> Verdict | None:
        if row.name in self.skip:
            return SKIPPED
        observed, source = self.observations[seat], row.name if row.is_step else row.probe
        if not source:
            return row.verdict(self, seat, None)
        if source in observed.errors:
            return failed(observed.errors[source])
        if source not in observed.passed:
            stopped = unchecked(f"it got no further than {list(observed.errors)[-1]}")
            return replace(stopped, follows=True)
        return row.verdict(self, seat, observed.values.get(source))
