"""How a task is handed in, run and scored: its `task.yaml`, as the cluster is told it. Pure."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from olympiad.marshal.hall.model.hall_spec import from_json

SETTINGS = "task.yaml"
RULES_FILE = "jury/.task.json"
"""A task's rules as JSON, in its folder on the share. The steward cannot read YAML."""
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
    """The notebook or script to run. It is empty if a hand-in is scored as it is."""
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
    """A digest of all that a score depends on."""
    files: str = ""
    """Digests of the round's files, which name the views of them that a Job mounts.

    Each task with a large data folder adds `/<task>/<digest of its data>` to the digest of the
    rest, so that a change to the rest leaves the view of that data as it is.
    """
    reason: str = ""
    """The reason that was given for the last push that changed these rules."""

    @property
    def key(self) -> TaskKey:
        return self.round, self.name

    @property
    def sign(self) -> int:
        return 1 if self.better == "higher" else -1

    @property
    def large_data(self) -> dict[str, str]:
        """The digest of each large data folder of the round, by its task's name."""
        parts = self.files.split("/")
        return dict(zip(parts[1::2], parts[2::2], strict=True))

    def select(self, paths: Iterable[str]) -> list[str]:
        """Those paths of a task's folder that a hand-in holds. A folder stands for all in it."""
        return sorted(
            path
            for path in paths
            if not path.startswith("data/")
            and any(matches(path, each) or matches(path, f"{each}/*") for each in self.submit)
        )

    def missing(self, selected: Iterable[str]) -> list[str]:
        """The files that a hand-in must hold and does not.

        A pattern like `src/*.py` may match no file, as long as the hand-in is not empty.
        """
        have = {*selected}
        needed = [each for each in self.submit if not {*"*?["} & {*each}]
        needed += filter(None, [self.run or self.output])
        lacking = [n for n in needed if not any(f"{path}/".startswith(f"{n}/") for path in have)]
        return list(dict.fromkeys(lacking)) or ([] if have else list(self.submit))

    @classmethod
    def read(cls, raw: Mapping[str, Any]) -> "TaskRules":
        return from_json(cls, {**raw, "submit": tuple(raw["submit"])})


def matches(path: str, pattern: str) -> bool:
    """Whether a path fits a pattern. A hidden path, like a checkpoint, fits only a hidden one."""
    return fnmatchcase(path, pattern) and (is_hidden(pattern) or not is_hidden(path))


def is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def hash_of_files(sums: Mapping[str, str]) -> str:
    """One hash of many files, from their own. `sha256sum FILES | sha256sum` gives the same."""
    digest = hashlib.sha256()
    for path in sorted(sums):
        digest.update(f"{sums[path]}  {path}\n".encode(errors="surrogateescape"))
    return digest.hexdigest()
