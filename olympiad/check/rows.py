"""What is checked of each seat, and what to do when it fails."""

from dataclasses import dataclass
from enum import StrEnum

REMEDIES = {
    "address": "Point *.<domain> at the nodes in the hall's DNS, and let this machine reach them.",
    "certificate": "Correct `tls` and run `olympiad up`. A private issuer needs tls.authority.",
    "login": "`olympiad status` says why a seat is down. If it is up, run `olympiad up`.",
    "kernel": "Run `olympiad seat reset SEAT`. If all seats fail, mend seats.image.",
    "gpu": "Run `olympiad seat restart SEAT`. Then look at its worker's GPU Operator pods.",
    "home": "Free some of its space, or on the share give it back to user 1000 with mode 700.",
    "quota": "Set the quota on the share. On an NFS server that is ours, `olympiad up` does.",
    "datasets": "On the share, `chmod -R a+rX datasets models`, and `git lfs pull` any pointers.",
    "closed": "Delete any NetworkPolicy that is not ours. The network plugin must enforce ours.",
    "allowed": "Check that the destination is running, and that its firewall lets the nodes in.",
    "image": "Name seats.image by its digest, and run `olympiad up`.",
    "limits": "Run `olympiad up`. If someone edited the seat: add --afresh.",
    "clock": "Give its worker and this machine the same time server; see `timedatectl`.",
    "speed": "Run `olympiad seat restart SEAT`. Then look at its worker's load and heat.",
}
"""By row, in the order in which they are checked."""


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    why: str | None = None
    follows: bool = False
    """From an earlier row's failure."""


PASSED = Verdict(Outcome.PASSED)
SKIPPED = Verdict(Outcome.UNCHECKED, "skipped")

Verdicts = dict[str, dict[str, Verdict]]
"""By seat and row. A row that does not apply to a seat is left out."""


def failed(why: str) -> Verdict:
    return Verdict(Outcome.FAILED, why)


def unchecked(why: str) -> Verdict:
    return Verdict(Outcome.UNCHECKED, why)
