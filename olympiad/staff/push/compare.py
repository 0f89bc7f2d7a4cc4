"""How the share differs from the event folder."""

import asyncio
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from olympiad.cluster.kube import Access
from olympiad.cluster.marshal import ask_steward
from olympiad.config.stack.event import Event
from olympiad.config.tasks.local_files import LocalFile, files_in
from olympiad.config.tasks.task_folders import areas_in, lacking_a_scale, read_contents
from olympiad.config.tasks.task_layout import composed, sha256_of
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.ended_rounds import (
    Spared,
    by_task,
    decides_points,
    is_gone,
    path_of,
    spare,
)
from olympiad.marshal.tasks.model.pushed import TASKS, Changes, Pushed
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, SETTINGS, TaskKey
from olympiad.staff.push.software.event_software import Supply, is_software


@dataclass(frozen=True)
class Share:
    files: Mapping[str, Pushed]
    """Those that were pushed."""
    arrived: Mapping[str, tuple[Pushed, int]]
    """What a push that did not end has left, with how many bytes of each."""
    free: int
    damaged: Mapping[str, str]
    """The hashes that files were pushed with, if they have since been lost or changed there."""
    ended: list[str]
    """The rounds that have."""
    is_unfinished: bool
    """Whether a push died while it put files in place."""
    held_back: list[str]
    """What its rounds' folders hold that seats do not get, in sentences."""
    revision: str | None
    """None if the hall has yet to be upgraded to a release that tells this and the four above."""

    @classmethod
    async def read(cls, access: Access) -> "Share":
        told = await ask_steward(access, "pushed_files")
        return cls(
            {path: Pushed(*file) for path, file in told["files"].items()},
            {path: (Pushed(*file), size) for path, (file, size) in told["arrived"].items()},
            told["free"],
            told.get("damaged", {}),
            told.get("ended", []),
            told.get("unfinished", False),
            told.get("held_back", []),
            told.get("revision"),
        )

    def differs(self, path: str, file: LocalFile) -> bool:
        """Whether the file has other bytes than the one that was pushed."""
        if not (had := self.files.get(path)) or had.size != file.size:
            return True
        is_untouched = had.stamp == file.stamp and isinstance(file.source, str)
        return not is_untouched and sha256_of(file) != (had.sha256 or self.damaged.get(path))

    def has(self, supply: Supply) -> bool:
        marker, start = self.files.get(supply.marker), f"{supply.prefix}/"
        is_whole = all(file.sha256 for path, file in self.files.items() if path.startswith(start))
        sha256 = hashlib.sha256(supply.text).hexdigest()
        return bool(marker and marker.sha256 == sha256 and is_whole)


@dataclass
class Wanted:
    """What the share should hold."""

    files: dict[str, LocalFile] = field(default_factory=dict)
    areas: set[str] = field(default_factory=set)
    """Those that the event folder has. Another is left as it is: this may be a second laptop."""
    doubts: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, event: Event, folder: Path, *, by_content: bool = False) -> "Wanted":
        files, tasks, doubts = read_contents(event, folder, by_content=by_content)
        for rules in (task.rules for task in tasks if task.rules):
            text = json.dumps(asdict(rules)).encode()
            files[path_of(rules.key, RULES_FILE)] = LocalFile(text, len(text), 0)
        doubts += filter(None, [lacking_a_scale(event, tasks)])
        return cls(files, areas_in(folder), doubts)


def changes(wanted: Wanted, share: Share, spared: Iterable[Supply], reason: str) -> Spared:
    """A file is read only if it has its old size and a new stamp. `spared` is left as it is."""
    found, prefixes = Changes(), tuple(f"{each.prefix}/" for each in spared)
    for path, file in wanted.files.items():
        had = share.files.get(path)
        if (
            not (had and had.sha256)
            or had.executable != file.executable
            or share.differs(path, file)
        ):
            found.put.append(path)
        elif had.stamp != file.stamp:
            found.restamp[path] = file.stamp
    found.remove = [
        path
        for path in sorted(share.files.keys() - wanted.files.keys())
        if (is_software(path) or path.partition("/")[0] in wanted.areas)
        and not path.startswith(prefixes)
    ]

    def differs(path: str) -> bool:
        return share.differs(path, wanted.files[path])

    return spare(found, share.files, share.ended, reason, differs)


async def tasks_that_differ(folder: Path, access: Access) -> list[TaskKey]:
    """The graded tasks whose task.yaml, data or jury's files are not as they were pushed.

    A task that the event folder no longer has, whole and readable, is not among them. Nothing
    else in the folder is read, so a fault in it cannot hold up the results.
    """
    share = await Share.read(access)
    return sorted(await asyncio.to_thread(list, _differing(folder, share)))


def _differing(folder: Path, share: Share) -> Iterator[TaskKey]:
    pushed = by_task(share.files)
    for settings in (folder / TASKS).glob(f"[!.]*/[!.]*/{SETTINGS}"):
        with suppress(BadInput):
            place = settings.parent.relative_to(folder).as_posix()
            files = composed(files_in(settings.parent, place))
            for task, inside in by_task(files).items():
                deciding = {*filter(decides_points, inside)}
                paths = (path_of(task, each) for each in deciding)
                if not is_gone(pushed[task], inside) and (
                    deciding != {*filter(decides_points, pushed[task])}
                    or any(share.differs(path, files[path]) for path in paths)
                ):
                    yield task
