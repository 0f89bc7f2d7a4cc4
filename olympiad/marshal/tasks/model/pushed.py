"""What `olympiad push` and the steward say to each other, and where pushed files go.

A file is named by its area and its path there, like `datasets/mnist/train.csv`. A push is one
stream: a `Changes`, then for each file a `Part`, its bytes and its SHA-256. Each but the bytes is a
line of JSON.
"""

import json
from dataclasses import dataclass, field
from typing import NamedTuple

TASKS, DATASETS, MODELS, PACKAGES, HUB = "tasks", "datasets", "models", "packages", "hub"
AREAS = {
    TASKS: "marshal/tasks",
    DATASETS: "datasets",
    MODELS: "models",
    PACKAGES: "marshal/software/python",
    HUB: "marshal/software/hub",
}
"""The folder of the share that holds each."""
ROUND_MODELS = ".models"
"""In a round's folder, the Hugging Face models that are its own."""
JURY_FOLDER = "jury"


class Pushed(NamedTuple):
    """A file as it was on the laptop. It is stored in the share's manifest."""

    size: int
    stamp: int
    """It changes whenever the file does."""
    executable: bool
    sha256: str = ""


class Part(NamedTuple):
    """The bytes of a file from `offset` on."""

    path: str
    size: int
    stamp: int
    executable: bool
    offset: int


@dataclass
class Changes:
    put: list[str] = field(default_factory=list)
    remove: list[str] = field(default_factory=list)
    restamp: dict[str, int] = field(default_factory=dict)
    """The new stamps of files that hold the same bytes."""

    def __bool__(self) -> bool:
        return bool(self.put or self.remove)


def line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"


def is_the_jurys(path: str) -> bool:
    """Whether a path in a round's folder is, or is in, the `jury/` of the round or of a task."""
    return JURY_FOLDER in path.lower().split("/")[:2]
