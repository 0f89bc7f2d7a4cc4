"""A seat's tasks, kept up by a thread of its server. This file runs in the seat's image.

While its round runs, it watches /tasks, hands out starters and tells the page what is new. The seat
does this itself because it is the home's only NFS client, and so sees the files at once.
"""

import hashlib
import json
import logging
import os
import re
import time
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any

from seat_environment import HOME, TASKS, link_languages, link_models, link_models_by_path
from seat_starters import RECORD, hand_out, is_a_task, statements
from statements import TRANSLATIONS, is_of_a_translation

_LOOK_SECONDS = 0.5
_LIST_SECONDS = 5
_RESTORED = re.compile(r"\.restored-[0-9]+(?=(\.[^.]*)?$)")
_LINK = "tasks"
"""The name of the home's link to /tasks. JupyterLab shows only what is in the home."""


class Watcher:
    order: dict[str, Any] | None = None
    """The gate's word on which rounds to hand out, and when."""

    def __init__(self) -> None:
        self.told: list[dict[str, Any]] = []
        self._handed: dict[Path, tuple[int, list[str]]] = {}
        self._corrections: dict[Path, int] = {}
        self._listed: dict[Path, tuple[float, list[list[str]]]] = {}

    def watch(self) -> None:
        said = None
        while True:
            try:
                self.look()
            except Exception as error:  # The share may come back, or the home be made room in.
                if said != (said := repr(error)):
                    logging.warning("the tasks cannot be handed out: %s", said)
            time.sleep(_LOOK_SECONDS)

    def look(self) -> None:
        rounds = os.listdir(TASKS)  # noqa: PTH208 (A listing asks the NFS server again.)
        with suppress(OSError):
            link_models()
            link_languages()
        if not (order := self.order) or time.time() < order["from"]:
            return
        is_over = time.time() >= (order["until"] or inf)
        self.told = [
            self._round(TASKS / name, HOME / name if order["byRound"] else HOME, is_over=is_over)
            for name in order["rounds"]
            if name in rounds
        ]

    def _round(self, round: Path, into: Path, *, is_over: bool) -> dict[str, Any]:
        """Hand out a round's tasks, and describe them for the page.

        Once the round is over they are only listed, for a review, and nothing is written.
        """
        tasks = [each for each in sorted(round.iterdir()) if each.is_dir() and is_a_task(each)]
        if is_over:
            listed = [_listed(task, into / task.name) for task in tasks]
            return {"name": round.name, "isOwn": into == HOME, "tasks": listed, "corrections": []}
        corrections: list[list[str]] = []
        with suppress(FileNotFoundError):
            corrections = json.loads((round / ".corrections.json").read_text())
        for paths in corrections[self._corrections.get(round, 0) :]:
            _refresh(round, paths)
        self._corrections[round] = len(corrections)
        if not os.path.lexists(HOME / _LINK):
            with suppress(OSError):
                (HOME / _LINK).symlink_to(TASKS)
        return {
            "name": round.name,
            "isOwn": into == HOME,
            "tasks": [self._task(task, into / task.name, len(corrections)) for task in tasks],
            "corrections": [*map(_for_everyone, corrections)],
        }

    def _task(self, task: Path, folder: Path, corrections: int) -> dict[str, Any]:
        told = _listed(task, folder)
        try:
            if self._handed.get(task, (-1,))[0] != corrections or not (folder / RECORD).exists():
                self._handed[task] = corrections, hand_out(task, folder)
                link_models_by_path(task, folder)
        except OSError as error:
            self._handed.pop(task, None)
            return told | {"trouble": error.strerror}
        beside = [str((folder / each).relative_to(HOME)) for each in self._handed[task][1]]
        return told | {"beside": beside, "restored": self._restored(folder)}

    def _restored(self, folder: Path) -> list[list[str]]:
        """The copies from history in a task's folder, each with the file that it came from."""
        if time.monotonic() > self._listed.get(folder, (-inf,))[0] + _LIST_SECONDS:
            at, names = folder.relative_to(HOME), []
            with suppress(OSError):
                names = sorted(filter(_RESTORED.search, os.listdir(folder)))[:10]  # noqa: PTH208
            pairs = [[f"{at}/{name}", f"{at}/{_RESTORED.sub('', name)}"] for name in names]
            self._listed[folder] = time.monotonic(), pairs
        return self._listed[folder][1]


def path_in_the_home(task: Path, statement: Path, folder: str) -> str:
    """Where JupyterLab opens a statement. A notebook has a copy in the task's `folder`."""
    if statement.suffix == ".ipynb" and statement.parent == task:
        return f"{folder}/{statement.name}"
    return f"{_LINK}/{statement.relative_to(TASKS)}"


def _listed(task: Path, folder: Path) -> dict[str, Any]:
    names = [each.name for each in statements(task)]
    with suppress(OSError):
        names += sorted(os.listdir(task / TRANSLATIONS))  # noqa: PTH208
    return {
        "name": task.name,
        "folder": str(folder.relative_to(HOME)),
        "beside": [],
        "restored": [],
        "stamp": hashlib.sha256(ascii(names).encode()).hexdigest()[:8],
    }


def _for_everyone(paths: list[str]) -> list[str]:
    """The corrected files, less the translations, which concern only their own readers."""
    return [path for path in paths if not is_of_a_translation(path.partition("/")[2])][:100]


def _refresh(round: Path, paths: list[str]) -> None:
    """Open the folders of corrected files, which makes this worker's NFS client drop what it has
    cached of them.
    """
    for folder in sorted({parent for path in paths for parent in Path(path).parents}):
        with suppress(OSError):
            os.close(os.open(round / folder, os.O_RDONLY))


WATCHER = Watcher()
