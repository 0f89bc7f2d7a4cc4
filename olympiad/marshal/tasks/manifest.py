"""The share's manifest: the files that pushes have put there, with the hash of each."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from olympiad.marshal.errors import Refused
from olympiad.marshal.storage import disk, fresh, share
from olympiad.marshal.tasks.mirror import listing
from olympiad.marshal.tasks.model.pushed import TASKS, Pushed
from olympiad.marshal.tasks.model.task_rules import RULES_FILE

VERSION = 1


def read() -> dict[str, Pushed]:
    if not written():
        return {}
    stored = json.loads(_file().read_bytes())
    if stored["version"] > VERSION:
        raise Refused("a later release of olympiad pushed to this share; use that one")
    return {path: Pushed(*file) for path, file in stored["files"].items()}


def write(files: dict[str, Pushed]) -> None:
    disk.write_whole({_file(): json.dumps({"version": VERSION, "files": files}).encode()})


def written() -> int:
    """When, in the share's nanoseconds. It is 0 before the first push."""
    return _file().stat().st_mtime_ns if fresh.path(_file()).exists() else 0


def revision() -> str:
    """It differs after any push that changed something."""
    return hashlib.sha256(_file().read_bytes() if written() else b"").hexdigest()


def restored(files: dict[str, Pushed], rounds: Iterable[str]) -> dict[str, Pushed]:
    """The files of those rounds' graded tasks that were pushed, and that `files` lacks.

    The second copy has the tasks and not the manifest, and the laptop may no longer have them.
    """
    found = {}
    for round in rounds:
        for rules in (share.OWN / TASKS / round).glob(f"*/{RULES_FILE}"):
            place = (task := rules.parent.parent).relative_to(share.OWN)
            for path, (size, _) in (
                {} if f"{place}/{RULES_FILE}" in files else listing(task).items()
            ):
                with (task / path).open("rb") as file:
                    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
                is_executable = bool((task / path).stat().st_mode & 0o100)
                found[f"{place}/{path}"] = Pushed(size, 0, is_executable, sha256)
    return found


def _file() -> Path:
    return share.OWN / "pushed/manifest.json"
