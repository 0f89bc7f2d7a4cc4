"""How the share differs from the event folder."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from olympiad.cluster.kube import Access
from olympiad.cluster.marshal import ask_steward
from olympiad.config.event import Event
from olympiad.config.local_files import LocalFile, files_in
from olympiad.config.tasks import leak_guard, read_tasks, task_files
from olympiad.downloads.bundle import checksum
from olympiad.errors import BadInput
from olympiad.marshal.model.push import DATASETS, MODELS, TASKS, Changes, Pushed
from olympiad.marshal.model.task_rules import RULES_FILE
from olympiad.materials.software import Supply, is_software


@dataclass(frozen=True)
class Share:
    files: Mapping[str, Pushed]
    """Those that were pushed."""
    arrived: Mapping[str, tuple[Pushed, int]]
    """What a push that did not end has left, with how many bytes of each."""
    free: int

    @classmethod
    async def read(cls, access: Access) -> "Share":
        told = await ask_steward(access, "pushed_files")
        return cls(
            {path: Pushed(*file) for path, file in told["files"].items()},
            {path: (Pushed(*file), size) for path, (file, size) in told["arrived"].items()},
            told["free"],
        )

    def has(self, supply: Supply) -> bool:
        marker, start = self.files.get(supply.marker), f"{supply.prefix}/"
        is_whole = all(file.sha256 for path, file in self.files.items() if path.startswith(start))
        return bool(marker and marker.sha256 == _sha256(supply.text) and is_whole)


@dataclass
class Wanted:
    """What the share should hold."""

    files: dict[str, LocalFile] = field(default_factory=dict)
    areas: set[str] = field(default_factory=set)
    """Those that the event folder has. Another is left as it is: this may be a second laptop."""
    doubts: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, event: Event, folder: Path) -> "Wanted":
        wanted, guard = cls(task_files(event, folder), areas_in(folder)), leak_guard(folder)
        tasks, wanted.doubts = read_tasks(event, folder, wanted.files)
        for rules in (task.rules for task in tasks if task.rules):
            text = json.dumps(asdict(rules)).encode()
            path = f"{TASKS}/{rules.round}/{rules.name}/{RULES_FILE}"
            wanted.files[path] = LocalFile(text, len(text), 0)
        for area in sorted(wanted.areas - {TASKS}):
            wanted.files |= files_in(folder / area, area, guard)
        return wanted


def areas_in(folder: Path) -> set[str]:
    return {each.name for each in folder.iterdir()} & {TASKS, DATASETS, MODELS}


def changes(wanted: Wanted, share: Share, spared: Iterable[Supply]) -> Changes:
    """A file is read only if it has its old size and a new stamp. `spared` is left as it is."""
    found, prefixes = Changes(), tuple(f"{each.prefix}/" for each in spared)
    for path, file in wanted.files.items():
        had = share.files.get(path)
        if not had or not had.sha256 or (had.size, had.executable) != (file.size, file.executable):
            found.put.append(path)
        elif had.stamp != file.stamp or isinstance(file.source, bytes):
            if _sha256(file.source) != had.sha256:
                found.put.append(path)
            elif had.stamp != file.stamp:
                found.restamp[path] = file.stamp
    found.remove = [
        path
        for path in sorted(share.files.keys() - wanted.files.keys())
        if (is_software(path) or path.partition("/")[0] in wanted.areas)
        and not path.startswith(prefixes)
    ]
    return found


def _sha256(source: str | bytes) -> str:
    if isinstance(source, bytes):
        return hashlib.sha256(source).hexdigest()
    try:
        return checksum(Path(source))
    except OSError as error:
        raise BadInput(f"cannot read {source}: {error.strerror}") from None
