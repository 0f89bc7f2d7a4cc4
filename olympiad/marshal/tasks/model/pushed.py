"""The files that `olympiad push` sends, and where they go on the share.

A file is named by its area and its path in that area, like `datasets/mnist/train.csv`.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

TASKS, DATASETS, MODELS, PACKAGES, HUB = "tasks", "datasets", "models", "packages", "hub"
REFERENCES = "references"
ASSISTANT = "assistant"
"""The area with the assistant's model, which no seat can read."""
AREAS = {
    TASKS: "marshal/tasks",
    DATASETS: "datasets",
    MODELS: "models",
    PACKAGES: "marshal/software/python",
    HUB: "marshal/software/hub",
    REFERENCES: "marshal/references",
    ASSISTANT: "marshal/assistant",
}
"""The folder of the share that holds each area."""
ROUND_MODELS = ".models"
"""The folder, inside a round's folder, with the Hugging Face models of that round alone."""
TASK_SOFTWARE = ".software"
"""The folder, inside a task's folder, with the packages and models of that task alone."""
JURY_FOLDER = "jury"


class Pushed(NamedTuple):
    """A file as it was on the laptop. It is stored in the share's manifest."""

    size: int
    stamp: int
    """A number that changes whenever the laptop's file does. It is 0 for a generated file."""
    executable: bool
    sha256: str = ""


@dataclass
class Changes:
    """What a push does to the share: the files that it adds or replaces, and removes."""

    put: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    restamp: dict[str, int] = field(default_factory=dict)
    """The new stamps of files that hold the same bytes."""

    def __bool__(self) -> bool:
        return bool(self.put or self.remove)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def by_folder(paths: Iterable[str]) -> defaultdict[str, list[str]]:
    folders = defaultdict[str, list[str]](list)
    for path in paths:
        folders[folder_of(path)].append(path)
    return folders


def within(folder: str, paths: Iterable[str]) -> list[str]:
    """The paths that lie below a folder, relative to it."""
    start = f"{folder}/"
    return [path[len(start) :] for path in paths if path.startswith(start)]


def fingerprint(files: Iterable[tuple[str, int, int | str, bool]]) -> str:
    """A short hash of the files directly in one folder, which both ends can work out unread.

    Each file is given by its path, size, stamp and whether it is executable. A generated file has
    its SHA-256 in place of the stamp. A folder with the same fingerprint on the laptop and on the
    share is not compared any further.
    """
    return hashlib.sha256(ascii(sorted(files)).encode()).hexdigest()[:32]


def is_a_tasks_software(path: str) -> bool:
    """Whether a path in a round's folder is, or is in, the folder of a task's own software."""
    return TASK_SOFTWARE in path and path.split("/", 2)[1:2] == [TASK_SOFTWARE]


def is_the_jurys(path: str) -> bool:
    """Whether a path in a round's folder is, or is in, the `jury/` of the round or of a task."""
    return JURY_FOLDER in path.lower().split("/")[:2]
