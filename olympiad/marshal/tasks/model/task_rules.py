"""How a task is handed in, run and scored: its `task.yaml`, as the cluster is told it. Pure."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from olympiad.marshal.hall.model.hall_spec import from_json

SETTINGS = "task.yaml"
RULES_FILE = "jury/.task.json"
"""In a task's folder on the share. A push writes it, since the steward reads no YAML."""
MOST_ATTEMPTS, MOST_FILES = 100, 1000
TaskKey = tuple[str, str]
"""A round and a task's name."""


@dataclass(frozen=True)
class TaskRules:
    round: str
    name: str
    title: str = ""
    submit: tuple[str, ...] = ()
    run: str = ""
    """Empty if what is handed in is scored as it is."""
    output: str = ""
    seconds: float = 600
    attempts: int = MOST_ATTEMPTS
    size: int = 100 * 2**20
    better: str = "higher"
    baseline: float | None = None
    target: float | None = None

    data: str = ""
    """A digest of all that a run's result depends on. The steward adds this and what follows."""
    scorer: str = ""
    """The same for a score."""
    files: str = ""
    """A digest of the whole round's files."""
    reason: str = ""
    """That of the push which last changed `data` or `scorer`."""

    @property
    def key(self) -> TaskKey:
        return self.round, self.name

    @property
    def sign(self) -> int:
        return 1 if self.better == "higher" else -1

    def select(self, paths: Iterable[str]) -> list[str]:
        """Those paths of a task's folder that a hand-in holds. A folder stands for all in it."""
        return sorted(
            path
            for path in paths
            if not path.startswith("data/")
            and any(matches(path, each) or matches(path, f"{each}/*") for each in self.submit)
        )

    def missing(self, selected: Iterable[str]) -> list[str]:
        """What a hand-in must hold and does not. A glob may match nothing, unless all do."""
        have = {*selected}
        needed = [each for each in self.submit if not {*"*?["} & {*each}]
        needed += filter(None, [self.run or self.output])
        lacking = [n for n in needed if not any(f"{path}/".startswith(f"{n}/") for path in have)]
        return list(dict.fromkeys(lacking)) or ([] if have else list(self.submit))

    @classmethod
    def read(cls, raw: Mapping[str, Any]) -> "TaskRules":
        return from_json(cls, {**raw, "submit": tuple(raw["submit"])})


def matches(path: str, pattern: str) -> bool:
    """Checkpoints, and the other hidden copies that tools make, match only if asked for."""
    return fnmatchcase(path, pattern) and (is_hidden(pattern) or not is_hidden(path))


def is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def hash_of_files(sums: Mapping[str, str]) -> str:
    """A receipt's hash, from each file's. `sha256sum FILES | sha256sum` gives the same."""
    listing = "".join(f"{sums[path]}  {path}\n" for path in sorted(sums))
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()
