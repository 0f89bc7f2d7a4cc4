"""What was seen at each seat, against what was promised and against its peers. Pure."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_low
from typing import Any

from olympiad.check.rows import PASSED, REMEDIES, SKIPPED, Verdict, failed, unchecked
from olympiad.check.sitting import STEPS, Sitting
from olympiad.check.targets import Targets
from olympiad.config.gpus import CATALOGUE
from olympiad.config.plan import Plan, Seat
from olympiad.config.quantities import GIB, format_cpu, rounded_size
from olympiad.prose import counted, listed
from olympiad.readiness.survey import Survey

MOST_SKEW_SECONDS = 2
SLOW = 1.3
"""Times as long as its peers take."""

PROBES = {row: row for row in ("clock", "home", "quota", "datasets", "limits", "speed", "gpu")}
PROBES = {"closed": "reach", "allowed": "reach"} | PROBES
"""The one that each row reads. The GPU's is last, since it can take the kernel with it."""
_NO_API = unchecked("the API server did not answer")


@dataclass(frozen=True)
class Judge:
    plan: Plan
    hall: Survey | None
    sittings: Mapping[Seat, Sitting]
    targets: Mapping[Seat, Targets]
    skip: Collection[str] = ()

    def verdicts(self, seat: Seat) -> dict[str, Verdict]:
        found = {row: SKIPPED if row in self.skip else self._row(seat, row) for row in REMEDIES}
        return {row: verdict for row, verdict in found.items() if verdict}

    def _row(self, seat: Seat, row: str) -> Verdict | None:
        sitting, probe = self.sittings[seat], PROBES.get(row, row)
        if row == "image":
            return self._image(seat)
        if probe in sitting.errors:
            return failed(sitting.errors[probe])
        if probe not in sitting.passed:
            return replace(
                unchecked(f"it got no further than {list(sitting.errors)[-1]}"), follows=True
            )
        if row in (*STEPS, "home", "datasets"):
            return PASSED
        judges: dict[str, Callable[[Seat, Any], Verdict | None]] = {
            "allowed": self._allowed,
            "clock": self._clock,
            "closed": self._closed,
            "gpu": self._gpu,
            "limits": self._limits,
            "quota": self._quota,
            "speed": self._speed,
        }
        return judges[row](seat, sitting.values[probe])

    def _gpu(self, seat: Seat, found: Mapping[str, Any]) -> Verdict:
        if found["count"] != bool(seat.gpu):
            return failed(f"it sees {counted(found['count'], 'GPU')}")
        if not seat.gpu:
            return PASSED
        profile = re.search(r"\bMIG (\S+)", found["name"])
        sizes = [seat.gpu.mig] if seat.gpu.mig else CATALOGUE.get(seat.gpu.model, ())
        promised = max((int(size.partition(".")[2][:-2]) * GIB for size in sizes), default=0)
        fits = not promised or 0.85 < found["memory"] / promised < 1.1  # The names are rounded up.
        if not fits or (profile and profile[1] != seat.gpu.mig):
            return failed(
                f"it has {found['name']} with {rounded_size(found['memory'])}, not {seat.gpu}"
            )
        if self._slices[found["uuid"]] > 1:
            return failed("another seat has the same GPU")
        return PASSED

    def _quota(self, seat: Seat, size: int) -> Verdict:
        if _is_quota(seat, size):
            return PASSED
        nfs = self.plan.event.storage.nfs
        if (nfs and not nfs.existing) or self._some_quota:
            return failed(
                f"its home holds {rounded_size(size)}, not {rounded_size(seat.terms.each.disk)}"
            )
        return unchecked("this storage has no quotas")

    def _closed(self, seat: Seat, reached: list[str]) -> Verdict:
        if leaks := [name for name in reached if name in self.targets[seat].closed]:
            return failed(f"it reaches {listed(leaks)}")
        return PASSED if self.hall else _NO_API

    def _allowed(self, seat: Seat, reached: list[str]) -> Verdict | None:
        targets = self.targets[seat]
        if shut := [name for name in targets.allowed if name not in reached]:
            return failed(f"it cannot reach {listed(shut)}")
        if targets.untried:
            return unchecked(f"{listed(targets.untried)} is UDP, or more than one address")
        return PASSED if targets.allowed else None

    def _image(self, seat: Seat) -> Verdict:
        if not self.hall:
            return _NO_API
        if not (digest := self._digests.get(seat.id)):
            return unchecked("it is not running")
        image = self.hall.seat_pods[seat.id]["spec"]["containers"][0]["image"]
        if image != self.plan.event.seats.image:
            return failed(f"it runs {image}")
        if list(self._digests.values()).count(digest) * 2 <= len(self._digests):
            return failed(f"it runs the build {digest[:12]}, and most seats do not")
        return PASSED

    def _limits(self, seat: Seat, found: Mapping[str, int]) -> Verdict:
        if (found["cpu"], found["memory"]) == (seat.terms.each.cpu, seat.terms.each.memory):
            return PASSED
        return failed(f"it has {format_cpu(found['cpu'])} CPU and {rounded_size(found['memory'])}")

    def _clock(self, _: Seat, skew: float) -> Verdict:
        if abs(skew) <= MOST_SKEW_SECONDS:
            return PASSED
        return failed(
            f"it is {abs(skew):.0f} s {'ahead of' if skew > 0 else 'behind'} this machine"
        )

    def _speed(self, seat: Seat, _: float) -> Verdict | None:
        if not any(_are_peers(seat, other) for other in self.plan.seats):
            return None
        peers = [_times(each) for other, each in self.sittings.items() if _are_peers(seat, other)]
        for part, seconds in _times(self.sittings[seat]).items():
            if not (usual := [times[part] for times in peers if part in times]):
                return unchecked(f"no other seat's {part} was measured")
            if (ratio := seconds / median_low(usual)) > SLOW:
                return failed(f"its {part} takes {ratio:.1f} times as long as its peers'")
        return PASSED

    @cached_property
    def _slices(self) -> Counter[str]:
        return Counter(each.values.get("gpu", {}).get("uuid") for each in self.sittings.values())

    @cached_property
    def _some_quota(self) -> bool:
        return any(_is_quota(s, each.values.get("quota", 0)) for s, each in self.sittings.items())

    @cached_property
    def _digests(self) -> dict[str, str]:
        return {
            seat: container["imageID"].rpartition(":")[2]
            for seat, pod in (self.hall.seat_pods if self.hall else {}).items()
            for container in pod["status"].get("containerStatuses", ())
            if container.get("imageID")
        }


def _is_quota(seat: Seat, size: int) -> bool:
    return abs(size / seat.terms.each.disk - 1) < 0.02


def _are_peers(seat: Seat, other: Seat) -> bool:
    return seat.id != other.id and seat.gpu == other.gpu


def _times(sitting: Sitting) -> dict[str, float]:
    times = {
        "CPU": sitting.values.get("speed"),
        "GPU": sitting.values.get("gpu", {}).get("seconds"),
    }
    return {part: seconds for part, seconds in times.items() if seconds}
