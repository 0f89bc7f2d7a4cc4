"""What a run of Pulumi does, by phase and by seat."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from rich.console import Console
from rich.table import Table

from olympiad.prose import in_order, listed

_PHASES = {  # By component, in the order in which they happen.
    "Rke2Cluster": "Hosts",
    "NfsServer": "Storage",
    "SecondCopy": "Backup",
    "Charts": "Charts",
    "Monitoring": "Monitoring",
    "Hall": "Hall",
    "DestroyGuard": "Hall",
    "FirstPull": "Image",
    "Workstation": "Seats",
    "Barrier": "Ready",
    "Addon": "Your own",
}
_VERBS = ("create", "update", "replace", "delete")


def phase_of(urn: str) -> str | None:
    """The phase that a resource is shown under: that of its innermost component which has one. A
    resource outside our components is the organiser's own.
    """
    kinds = urn.split("::")[2].split("$") if urn else []
    if kinds and not any(kind.startswith(("olympiad:", "pulumi:")) for kind in kinds):
        return _PHASES["Addon"]
    phases = (_PHASES.get(kind.removeprefix("olympiad:index:")) for kind in reversed(kinds))
    return next(filter(None, phases), None)


@dataclass
class Changes:
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    seats: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The seats that the run touches, grouped by what happens to them."""

    def note(self, operation: str, urn: str, differing: Collection[str] = ()) -> None:
        """Count one step of the engine. `differing` are the paths that an update changes, if the
        engine has said.
        """
        kind, name = urn.split("::")[2].rpartition("$")[2], urn.rpartition("::")[2]
        phase = phase_of(urn)
        if not phase or operation not in _VERBS or kind.startswith("olympiad:"):
            return
        self.counts[phase][operation] += 1
        parts = {path.partition(".")[0] for path in differing}
        only_relabelled = operation == "update" and parts == {"metadata"}
        if phase == "Seats" and kind.endswith(":StatefulSet") and not only_relabelled:
            fate = {"create": "added", "delete": "removed"}.get(operation, "restarted")
            self.seats[fate].add(name)

    def as_json(self) -> dict[str, Any]:
        seats = {fate: in_order(self.seats[fate]) for fate in ("added", "restarted", "removed")}
        return {"changes": self.counts, "seats": seats}

    def show(self, console: Console) -> None:
        if not self.counts:
            console.print("Nothing changes.")
            return
        table = Table("", *_VERBS, box=None, pad_edge=False)
        for phase in (phase for phase in dict.fromkeys(_PHASES.values()) if phase in self.counts):
            table.add_row(phase, *(str(self.counts[phase][verb] or "") for verb in _VERBS))
        console.print(table)
        for fate, seats in self.as_json()["seats"].items():
            if seats:
                lost = " (their files stay, their kernels end)" if fate != "added" else ""
                console.print(f"Seats {fate}{lost}: {listed(seats)}")
