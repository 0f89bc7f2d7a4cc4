"""How the share differs from the event folder."""

import asyncio
import hashlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.plan.seat_plan import Task
from olympiad.config.stack.event import Event
from olympiad.config.tasks.local_files import LocalFile, files_in, sha256_of
from olympiad.config.tasks.task_folders import areas_in, lacking_a_scale, leak_guard, read_contents
from olympiad.config.tasks.task_layout import composed
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.ended_rounds import (
    Spared,
    by_task,
    decides_points,
    is_gone,
    path_of,
    spare,
)
from olympiad.marshal.tasks.model.pushed import (
    TASK_SOFTWARE,
    TASKS,
    Changes,
    by_folder,
    fingerprint,
    folder_of,
)
from olympiad.marshal.tasks.model.requests import Survey, SurveyShare
from olympiad.marshal.tasks.model.task_rules import SETTINGS, TaskKey
from olympiad.staff.push.software.event_software import is_software
from olympiad.staff.push.software.supply import Supply
from olympiad.staff.push.software.task_software import tasks_in


class Share(Survey):
    """The steward's survey of the share, with the questions that a push asks of it."""

    @classmethod
    async def read(cls, access: Access, areas: set[str], files: Mapping[str, LocalFile]) -> "Share":
        """Survey these areas of the share.

        For a folder that matches the laptop's `files`, the steward says only that it matches.
        """

        def facts(path: str) -> tuple[str, int, int | str, bool]:
            file = files[path]
            return path, file.size, file.stamp or sha256_of(file), file.executable

        folders = {name: fingerprint(map(facts, it)) for name, it in by_folder(files).items()}
        return cls(**vars(await marshal.ask(access, SurveyShare(areas=areas, folders=folders))))

    def paths(self, local: Iterable[str]) -> Iterator[str]:
        """The paths of all pushed files, given those that the survey was made with."""
        yield from self.files
        yield from (path for path in local if folder_of(path) in self.matching)

    def differs(self, path: str, file: LocalFile) -> bool:
        """Whether the file has other bytes than the one that was pushed."""
        if not (had := self.files.get(path)) or had.size != file.size:
            return folder_of(path) not in self.matching
        is_untouched = had.stamp == file.stamp and not isinstance(file.source, bytes)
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
    """The areas that the event folder has. Any other is left alone, as for a second laptop."""
    doubts: list[str] = field(default_factory=list)
    tasks: tuple[Task, ...] = ()

    @classmethod
    def read(cls, event: Event, folder: Path) -> "Wanted":
        files, tasks, doubts = read_contents(event, folder)
        for task in tasks_in(folder):
            files |= task.model_files(leak_guard(folder))
        doubts += filter(None, [lacking_a_scale(event, tasks)])
        return cls(files, areas_in(folder), doubts, tasks)


def changes(wanted: Wanted, share: Share, spared: Iterable[Supply], reason: str) -> Spared:
    """Work out a push. It leaves the files of the `spared` packages and models as they are.

    A file is read only if it has its old size and a new stamp.
    """
    found, prefixes = Changes(), tuple(f"{each.prefix}/" for each in spared)
    for path, file in wanted.files.items():
        if folder_of(path) in share.matching:
            continue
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
        for path in sorted(path for path in share.files if path not in wanted.files)
        if (is_software(path) or path.partition("/")[0] in wanted.areas)
        and not path.startswith(prefixes)
    ]

    def differs(path: str) -> bool:
        return share.differs(path, wanted.files[path])

    return spare(found, share.paths(wanted.files), share.ended, reason, differs)


async def tasks_that_differ(folder: Path, access: Access) -> list[TaskKey]:
    """The graded tasks whose task.yaml, data or jury's files are not as they were pushed.

    A task that the event folder no longer has, whole and readable, is not among them. Nothing
    else in the folder is read, so a fault in it cannot hold up the results.
    """
    files: dict[str, LocalFile] = {}
    for settings in (folder / TASKS).glob(f"[!.]*/[!.]*/{SETTINGS}"):
        with suppress(BadInput):
            place = settings.parent.relative_to(folder).as_posix()
            files |= composed(await asyncio.to_thread(files_in, settings.parent, place))
    share = await Share.read(access, {TASKS}, files)
    return sorted(await asyncio.to_thread(list, _differing(files, share)))


def _is_own(inside: str) -> bool:
    """Whether a path in a task is of its own software, which the event folder only names."""
    return inside.startswith(f"{TASK_SOFTWARE}/")


def _differing(files: Mapping[str, LocalFile], share: Share) -> Iterator[TaskKey]:
    pushed = by_task(share.paths(files))
    for task, inside in by_task(files).items():
        deciding = {*filter(decides_points, inside)}
        paths = (path_of(task, each) for each in deciding)
        with suppress(BadInput):
            if not is_gone(pushed[task], inside) and (
                deciding != {it for it in pushed[task] if decides_points(it) and not _is_own(it)}
                or any(share.differs(path, files[path]) for path in paths)
            ):
                yield task
