"""Copying a task's starter into the home. This file runs in the seat's image.

Nothing that is there is ever written over: a starter that has changed arrives beside the old one.
"""

import filecmp
import hashlib
import json
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from seat_files import replacing

RECORD = ".starter.json"
"""The file, in the task's folder of the home, that has each starter file's hash, lists the
corrections that were put beside edited files, and names the round that was last handed out.
"""


def is_a_task(folder: Path) -> bool:
    return (folder / "starter").is_dir() or bool(statements(folder))


def statements(task: Path) -> list[Path]:
    kinds = (".md", ".pdf", ".html", ".ipynb")
    found = (each for each in task.iterdir() if each.name.lower().startswith("statement."))
    return sorted(each for each in found if each.suffix.lower() in kinds)


def data_name(task: Path) -> str:
    """The name that the task's data has in a home. Only some tasks have a file that says."""
    with suppress(FileNotFoundError):
        return str(json.loads((task / ".task.json").read_text()).get("data_name", "data"))
    return "data"


def round_of(folder: Path) -> str | None:
    """The round whose task was last handed out into a folder. Rounds may share a task's name."""
    with suppress(FileNotFoundError, KeyError, TypeError, ValueError):
        return str(json.loads((folder / RECORD).read_text())["round"])
    return None


def hand_out(task: Path, folder: Path) -> list[str]:
    """Copy a task's starter into `folder`. Return every corrected file that was ever put beside an
    existing one.
    """
    folder.mkdir(parents=True, exist_ok=True)
    record: dict[str, Any] = {"hashes": {}, "beside": []}
    # The record is in the contestant's home, so it may be missing or hold anything.
    with suppress(FileNotFoundError, KeyError, TypeError, ValueError):
        stored = json.loads((folder / RECORD).read_text())
        record = {"hashes": dict(stored["hashes"]), "beside": list(map(str, stored["beside"]))}
    before = json.dumps(record | {"round": round_of(folder)})
    record["round"] = task.parent.name
    try:
        _link_data(task / "data", folder / data_name(task))
        for name, source in _starter(task).items():
            digest = _sha256(source)
            if record["hashes"].get(name) != digest:
                if (copy := _copy(source, folder / name)) != folder / name:
                    record["beside"].append(str(copy.relative_to(folder)))
                record["hashes"][name] = digest
    finally:
        if json.dumps(record) != before or not (folder / RECORD).exists():
            with replacing(str(folder / RECORD)) as file:
                json.dump(record, file)
    return list(record["beside"])


def _starter(task: Path) -> dict[str, Path]:
    """The starter's files by name. A statement that is a notebook is among them, since it will be
    run and edited.
    """
    files = sorted(each for each in (task / "starter").rglob("*") if each.is_file())
    notebooks = {each.name: each for each in statements(task) if each.suffix == ".ipynb"}
    return notebooks | {str(each.relative_to(task / "starter")): each for each in files}


def _link_data(data: Path, link: Path) -> None:
    if link.is_symlink() and link.readlink().parents[2:3] == data.parents[2:3]:
        if link.readlink() == data:
            return
        link.unlink()  # The link leads to an earlier round's task of the same name.
    if data.is_dir() and not os.path.lexists(link):
        link.symlink_to(data)


def _copy(source: Path, wanted: Path) -> Path:
    if wanted.is_file() and filecmp.cmp(source, wanted, shallow=False):
        return wanted
    others = (wanted.with_name(f"{wanted.stem}.corrected-{n}{wanted.suffix}") for n in count(1))
    free = next(p for p in others if not os.path.lexists(p)) if os.path.lexists(wanted) else wanted
    free.parent.mkdir(parents=True, exist_ok=True)
    with source.open("rb") as old, replacing(str(free), text=False) as new:
        shutil.copyfileobj(old, new)
    if os.access(source, os.X_OK):
        free.chmod(0o755)
    return free


def _sha256(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as stream:
        while chunk := stream.read(2**20):
            digest.update(chunk)
    return digest.hexdigest()
