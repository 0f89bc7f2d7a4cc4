"""The rows of `olympiad check`: what is checked of each seat, and what to do when it fails.

To add a row, add it to `ROWS`. If it needs a new measurement, add its probe to inside/probe.py.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from statistics import median_low
from typing import TYPE_CHECKING, Any

from olympiad.config.stack.values.gpus import CATALOGUE
from olympiad.config.stack.values.quantities import GIB, format_cpu, rounded_size
from olympiad.errors import BadInput
from olympiad.prose import counted, listed, printable
from olympiad.staff.check.verdict import PASSED, Verdict, failed, unchecked

if TYPE_CHECKING:  # They are slow to import, and the command's help lists the rows.
    from olympiad.config.plan.seat_plan import Seat
    from olympiad.staff.check.expected import Expected
    from olympiad.staff.check.findings import Findings
    from olympiad.staff.check.observe import Observation

MOST_SKEW_SECONDS = 2
SLOW = 1.3
"""A seat is slow if it takes more than this many times as long as its peers."""
_NO_API = unchecked("the API server did not answer")


class Risk(IntEnum):
    """What a probe can do to the kernel that runs it. The riskiest run last."""

    NONE = 0
    HANGS = 1
    KILLS = 2


@dataclass(frozen=True)
class Row:
    name: str
    remedy: str
    verdict: Callable[["Findings", "Seat", Any], Verdict | None] = lambda *_: PASSED
    """Judges what the probe found. It returns None if the row does not apply to that seat."""
    probe: str | None = None
    """The name of the function in inside/ whose result the row judges."""
    risk: Risk = Risk.NONE
    is_step: bool = False
    """Whether it is a step of getting into the seat. Those cannot be waived."""
    applies: Callable[["Expected"], bool] = lambda _: True
    """Whether the row applies to this event. For example, `models` needs some models."""


def _assistant(findings: "Findings", seat: "Seat", _: None) -> Verdict:
    """The seat got a reply. But with only some of its servers, the assistant would be slow."""
    return failed(why) if (why := findings.lacking_servers) else PASSED


def _gpu(findings: "Findings", seat: "Seat", found: Mapping[str, Any]) -> Verdict:
    seat = findings.as_it_runs(seat)
    if found["count"] != bool(seat.gpu):
        return failed(f"it sees {counted(found['count'], 'GPU')}")
    if not seat.gpu:
        return PASSED
    profile = re.search(r"\bMIG (\S+)", found["name"])
    sizes = [seat.gpu.mig] if seat.gpu.mig else CATALOGUE.get(seat.gpu.model, ())
    promised = max((int(size.partition(".")[2][:-2]) * GIB for size in sizes), default=0)
    # A profile's name gives its memory rounded up.
    fits = not promised or 0.85 < found["memory"] / promised < 1.1
    if not fits or (profile and profile[1] != seat.gpu.mig):
        return failed(
            f"it has {found['name']} with {rounded_size(found['memory'])}, not {seat.gpu}"
        )
    if findings.gpus[found["uuid"]] > 1:
        return failed("another seat has the same GPU")
    return PASSED


def _extra(findings: "Findings", seat: "Seat", _: None) -> Verdict | None:
    if seat.pool not in findings.plan.extra:
        return None
    if not findings.pod(seat):
        return unchecked("it is not running") if findings.hall else _NO_API
    if (there := findings.as_it_runs(seat)) != seat:
        return failed(f"it is sheltered on a {there.gpu}")
    if lacking := findings.lacking_extra(seat):
        return failed(f"its worker lacks {counted(lacking, 'extra slice')}")
    return PASSED


def _quota(findings: "Findings", seat: "Seat", size: int) -> Verdict:
    def is_quota(seat: "Seat", size: int) -> bool:
        return abs(size / seat.spec.each.disk - 1) < 0.02

    if is_quota(seat, size):
        return PASSED
    nfs = findings.plan.event.storage.nfs
    if (nfs and not nfs.existing) or any(
        is_quota(*each) for each in findings.found("quota").items()
    ):
        return failed(
            f"its home holds {rounded_size(size)}, not {rounded_size(seat.spec.each.disk)}"
        )
    return unchecked("this storage has no quotas")


def _data(findings: "Findings", _: "Seat", missing: list[str]) -> Verdict:
    expected = findings.expected
    if expected.lag or missing:
        return failed(expected.lag or f"it lacks {listed(missing, most=3)}, or has an older one")
    return unchecked(expected.unknown) if expected.unknown else PASSED


def _secrecy(findings: "Findings", seat: "Seat", found: Mapping[str, list[str]]) -> Verdict:
    early = findings.expected.early(seat, found["rounds"])
    if early and findings.expected.begun is None and not found["secrets"]:
        return _NO_API
    if leaks := [*(f"/tasks/{name}" for name in early), *found["secrets"]]:
        return failed(f"it can read {printable(listed(leaks))}")
    return PASSED


def _closed(findings: "Findings", seat: "Seat", reached: list[str]) -> Verdict:
    if leaks := [name for name in reached if name in findings.targets[seat].closed]:
        return failed(f"it reaches {listed(leaks)}")
    return PASSED if findings.hall else _NO_API


def _allowed(findings: "Findings", seat: "Seat", reached: list[str]) -> Verdict | None:
    targets = findings.targets[seat]
    if shut := [name for name in targets.allowed if name not in reached]:
        return failed(f"it cannot reach {listed(shut)}")
    if targets.untried:
        return unchecked(f"{listed(targets.untried)} is UDP, or more than one address")
    return PASSED if targets.allowed else None


def _image(findings: "Findings", seat: "Seat", _: None) -> Verdict:
    if not findings.hall:
        return _NO_API
    if not (digest := findings.digests.get(seat.id)):
        return unchecked("it is not running")
    image = findings.hall.seat_pods[seat.id]["spec"]["containers"][0]["image"]
    if image != findings.plan.event.seats.image:
        return failed(f"it runs {image}")
    if list(findings.digests.values()).count(digest) * 2 <= len(findings.digests):
        return failed(f"it runs the build {digest[:12]}, and most seats do not")
    return PASSED


def _limits(findings: "Findings", seat: "Seat", found: Mapping[str, int]) -> Verdict:
    seat = findings.as_it_runs(seat)
    if (found["cpu"], found["memory"]) == (seat.spec.each.cpu, seat.spec.each.memory):
        return PASSED
    return failed(f"it has {format_cpu(found['cpu'])} CPU and {rounded_size(found['memory'])}")


def _clock(_: "Findings", __: "Seat", skew: float) -> Verdict:
    if abs(skew) <= MOST_SKEW_SECONDS:
        return PASSED
    return failed(f"it is {abs(skew):.0f} s {'ahead of' if skew > 0 else 'behind'} this machine")


def _speed(findings: "Findings", seat: "Seat", _: float) -> Verdict | None:
    def is_peer(other: "Seat") -> bool:
        return seat.id != other.id and seat.gpu == other.gpu

    if not any(map(is_peer, findings.plan.seats)):
        return None
    peers = [_times(each) for other, each in findings.observations.items() if is_peer(other)]
    for part, seconds in _times(findings.observations[seat]).items():
        if not (usual := [times[part] for times in peers if part in times]):
            return unchecked(f"no other seat's {part} was measured")
        if (ratio := seconds / median_low(usual)) > SLOW:
            return failed(f"its {part} takes {ratio:.1f} times as long as its peers'")
    return PASSED


def _times(observed: "Observation") -> dict[str, float]:
    values = observed.values
    times = {"CPU": values.get("speed"), "GPU": values.get("gpu", {}).get("seconds")}
    return {part: seconds for part, seconds in times.items() if seconds}


ROWS = (
    Row(
        "address",
        "Point *.<domain> at the nodes in the hall's DNS, and let this machine reach them.",
        is_step=True,
    ),
    Row(
        "certificate",
        "Correct `tls` and run `olympiad up`. A private issuer needs tls.authority.",
        is_step=True,
    ),
    Row(
        "login",
        "`olympiad status` says why a seat is down. If it is up, run `olympiad up`.",
        is_step=True,
    ),
    Row(
        "kernel",
        "Run `olympiad seat reset SEAT`. If all seats fail, mend seats.image.",
        is_step=True,
    ),
    Row(
        "page",
        "Set seats.image to one with JupyterLab 4.1 to 4.6, or unset it, and run `olympiad up`.",
        probe="page",
    ),
    Row(
        "signals",
        "On its worker, set the sysctl kernel.apparmor_restrict_unprivileged_unconfined to 0 for "
        "good. Then run `olympiad seat restart SEAT`.",
        probe="signals",
    ),
    Row(
        "gpu",
        "Run `olympiad seat restart SEAT`. Then look at its worker's GPU Operator pods.",
        _gpu,
        probe="gpu",
        risk=Risk.KILLS,
    ),
    Row(
        "extra",
        "Run `olympiad seat unshelter SEAT`. If its worker lacks a slice, run `olympiad up`.",
        _extra,
        applies=lambda expected: expected.extra,
    ),
    Row(
        "home",
        "Free some of its space, or on the share give it back to user 1000 with mode 700.",
        probe="home",
        risk=Risk.HANGS,
    ),
    Row(
        "quota",
        "Set the quota on the share. On an NFS server that is ours, `olympiad up` does.",
        _quota,
        probe="quota",
        risk=Risk.HANGS,
    ),
    Row(
        "datasets",
        "On the share, `chmod -R a+rX datasets models`, and `git lfs pull` any pointers.",
        probe="datasets",
        risk=Risk.HANGS,
    ),
    Row(
        "data",
        "Run `olympiad push`.",
        _data,
        probe="data",
        risk=Risk.HANGS,
        applies=lambda expected: expected.sizes is not None,
    ),
    Row(
        "packages",
        "Run `olympiad push`. If one seat fails alone, run `olympiad seat reset SEAT`.",
        probe="packages",
        risk=Risk.KILLS,
        applies=lambda expected: expected.packages is not None,
    ),
    Row(
        "models",
        "Run `olympiad push`.",
        probe="models",
        risk=Risk.HANGS,
        applies=lambda expected: expected.models is not None,
    ),
    Row(
        "secrecy",
        "On the share, take it out of marshal/released. Tasks belong in the event folder.",
        _secrecy,
        probe="tasks",
        risk=Risk.HANGS,
        applies=lambda expected: bool(expected.rounds),
    ),
    Row(
        "closed",
        "Delete any NetworkPolicy that is not ours. The network plugin must enforce ours.",
        _closed,
        probe="reach",
    ),
    Row(
        "allowed",
        "Check that the destination is running, and that its firewall lets the nodes in.",
        _allowed,
        probe="reach",
    ),
    Row(
        "assistant",
        "A model takes minutes to load after a push. If it stays so, see docs/assistant.md.",
        _assistant,
        probe="assistant",
        applies=lambda expected: expected.assistant,
    ),
    Row("image", "Name seats.image by its digest, and run `olympiad up`.", _image),
    Row(
        "limits",
        "Run `olympiad up`. If someone edited the seat: add --afresh.",
        _limits,
        probe="limits",
    ),
    Row(
        "clock",
        "Give its worker and this machine the same time server; see `timedatectl`.",
        _clock,
        probe="clock",
    ),
    Row(
        "speed",
        "Run `olympiad seat restart SEAT`. Then look at its worker's load and heat.",
        _speed,
        probe="speed",
    ),
)
"""Every row, in the order in which they are shown."""

REMEDIES = {row.name: row.remedy for row in ROWS}
WAIVABLE = [row.name for row in ROWS if not row.is_step]
PROBES = {row.name: row.probe for row in sorted(ROWS, key=lambda row: row.risk) if row.probe}
"""The probe of each row that has one, in the order in which they run."""


def waived(names: Iterable[str]) -> set[str]:
    """The rows that `names` list, each of which may hold several with commas between."""
    rows = {row for given in names for row in given.split(",")}
    if unknown := rows - set(WAIVABLE):
        raise BadInput(f"--skip: '{unknown.pop()}' is none of {', '.join(WAIVABLE)}")
    return rows
