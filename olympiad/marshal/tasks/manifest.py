"""The share's manifest: the files that pushes have put there, with the hash of each.

It has a line for each folder, so that a reader parses only the folders that it needs, and a push
copies the lines of the folders that it does not change. A line has the fields of a `Folder`, with a
tab before the last. Version 1 was a single JSON object, and is converted as it is read.
"""

import hashlib
import json
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from olympiad.marshal.errors import Refused
from olympiad.marshal.storage import disk, fresh, share
from olympiad.marshal.tasks.mirror import listing
from olympiad.marshal.tasks.model.ended_rounds import path_of
from olympiad.marshal.tasks.model.pushed import (
    JURY_FOLDER,
    TASK_SOFTWARE,
    TASKS,
    Changes,
    Pushed,
    by_folder,
)
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, TaskKey, hash_of_files

VERSION = 2


class Folder(NamedTuple):
    """The pushed files that lie directly in one folder."""

    path: str
    length: int
    """The number of files."""
    digest: str
    """A hash of their names and contents."""
    text: bytes
    """The files by name, as JSON."""

    @classmethod
    def of(cls, path: str, files: Mapping[str, Pushed]) -> "Folder":
        named = {each[len(path) + 1 :]: file for each, file in files.items()}
        digest = hash_of_files({name: file.sha256 for name, file in named.items()})
        return cls(path, len(named), digest, json.dumps(named).encode())

    def files(self) -> dict[str, Pushed]:
        return {f"{self.path}/{name}": Pushed(*it) for name, it in json.loads(self.text).items()}

    def is_in(self, *folders: str) -> bool:
        return any(f"{self.path}/".startswith(f"{each}/") for each in folders)


def folders() -> Iterator[Folder]:
    if not written():
        return
    with _file().open("rb") as lines:
        if (first := json.loads(next(lines)))["version"] > VERSION:
            raise Refused("a later release of olympiad pushed to this share; use that one")
        for folder, paths in by_folder(old := first.get("files", {})).items():
            yield Folder.of(folder, {path: Pushed(*old[path]) for path in paths})
        for line in lines:
            head, _, text = line.partition(b"\t")
            yield Folder._make([*json.loads(head), text.rstrip()])


def read(is_wanted: Callable[[Folder], bool] = lambda _: True) -> dict[str, Pushed]:
    return {path: it for each in filter(is_wanted, folders()) for path, it in each.files().items()}


def graded_tasks() -> Iterator[TaskKey]:
    for each in folders():
        match each.path.split("/"):
            case [area, round, name, last] if (area, last) == (TASKS, JURY_FOLDER):
                if path_of((round, name), RULES_FILE) in each.files():
                    yield round, name


def update(files: Mapping[str, Pushed], changes: Changes) -> None:
    """Add or replace `files`, and then apply the removals and the new stamps of `changes`."""
    touched = by_folder([*files, *changes.remove, *changes.restamp])
    gone = {*changes.remove}

    def updated(folder: str, had: dict[str, Pushed]) -> Folder:
        for path in touched.pop(folder):
            if path in gone:
                had.pop(path, None)
            elif file := files.get(path) or had.get(path):
                stamp = changes.restamp.get(path)
                had[path] = file if stamp is None else file._replace(stamp=stamp)
        return Folder.of(folder, had)

    def every_folder() -> Iterator[Folder]:
        yield from (updated(it.path, it.files()) if it.path in touched else it for it in folders())
        yield from (updated(new, {}) for new in [*touched])

    def lines() -> Iterator[bytes]:
        yield json.dumps({"version": VERSION, "revision": uuid.uuid4().hex}).encode() + b"\n"
        for each in every_folder():
            yield b"%b\t%b\n" % (json.dumps(each[:-1]).encode(), each.text) if each.length else b""

    # An earlier release reads the second file, and learns from it that it must not push.
    notice = json.dumps({"version": VERSION}).encode()
    disk.write_whole({_file(".jsonl"): lines(), _file(".json"): notice})


def written() -> int:
    """When the manifest was written, in nanoseconds of the share's clock, or 0 if there is none."""
    return file.stat().st_mtime_ns if (file := _file()).exists() else 0


def revision() -> str:
    if not written():
        return ""
    with _file().open("rb") as lines:
        return hashlib.sha256(next(lines)).hexdigest()


def restored(rounds: Collection[str]) -> dict[str, Pushed]:
    """The files of those rounds' graded tasks that were once pushed, and that the manifest lacks.

    The second copy has the tasks and not the manifest, and the laptop may no longer have them.
    """
    found, known = {}, {*graded_tasks()} if rounds else set()
    for round in rounds:
        for rules in (share.OWN / TASKS / round).glob(f"*/{RULES_FILE}"):
            place = (task := rules.parent.parent).relative_to(share.OWN)
            there = {} if (round, task.name) in known else listing(task, _is_bytecode)
            for path, (size, _) in there.items():
                with (task / path).open("rb") as file:
                    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
                is_executable = bool((task / path).stat().st_mode & 0o100)
                found[f"{place}/{path}"] = Pushed(size, 0, is_executable, sha256)
    return found


def _is_bytecode(inside: str) -> bool:
    """Whether a path in a task is a folder that the steward added to the task's packages."""
    return inside.startswith(f"{TASK_SOFTWARE}/") and inside.endswith("/__pycache__")


def _file(suffix: str = "") -> Path:
    """The path of the manifest with that suffix or, with none, of the newest format there."""
    if not suffix:
        return file if (file := _file(".jsonl")).exists() else _file(".json")
    return fresh.path(share.OWN / f"pushed/manifest{suffix}")
