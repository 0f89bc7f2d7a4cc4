"""The steward's side of `olympiad push`. It removes only what its manifest says was pushed."""

import compileall
import json
import os
import sys
import time
from collections import Counter, deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from posixpath import dirname
from typing import Any, BinaryIO

from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.rules import write_rules
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.model.entries import MaterialsPushed
from olympiad.marshal.storage import share
from olympiad.marshal.tasks import manifest, mirror
from olympiad.marshal.tasks.incoming import CHUNK, Incoming, place_of, read_exactly
from olympiad.marshal.tasks.model.ended_rounds import ended_rounds, spare
from olympiad.marshal.tasks.model.pushed import AREAS, PACKAGES, TASKS, Changes, Part, Pushed
from olympiad.marshal.tasks.push_lock import latest_push
from olympiad.marshal.tasks.release import Tasks

_WRITERS, _BATCH = 8, 200
"""On NFS each small file waits for the server's disk, so several batches are written at once."""


def pushed_files() -> dict[str, Any]:
    """What the laptop must know to work out a push. `Share` in materials/compare.py reads it.

    A file that has gone from the share, or was changed there, has no hash.
    """
    revision, written, incoming = manifest.revision(), manifest.written(), Incoming()
    files, placed, damaged = manifest.read(), incoming.placed(), {}
    ended = _ended(record.fetch()[0])
    for parent, paths in groupby(sorted(files, key=dirname), dirname):
        there = _attributes(parent)
        for path in paths:
            facts, file = there.get(path[len(parent) + 1 :]), files[path]
            if path in placed:
                files[path] = placed[path]
            elif not facts or facts.st_size != file.size or facts.st_mtime_ns > written:
                files[path], damaged[path] = file._replace(sha256=""), file.sha256
    space, tasks = os.statvfs(share.OWN), Tasks(share.OWN)
    return {
        "files": manifest.restored(files, ended) | files,
        "arrived": incoming.arrived(),
        "free": space.f_bavail * space.f_frsize,
        "damaged": damaged,
        "ended": sorted(ended),
        "unfinished": bool(placed or tasks.unfinished()),
        "held_back": held_back_files(),
        "revision": revision,
    }


def held_back_files() -> list[str]:
    """What the folders of rounds that have not ended hold, and seats do not get, in sentences."""
    ended = _ended(state := record.fetch()[0])
    return Tasks(share.OWN).held_back(it.name for it in state.spec.rounds if it.name not in ended)


def receive_push(revision: str = "", **why: str) -> dict[str, list[str]]:
    """Take a push from standard input. Returns what it corrected, by round.

    `revision` is that of the manifest which the laptop compared its folder with.
    """
    stream, tasks = sys.stdin.buffer, Tasks(share.OWN)
    changes, incoming = Changes(**json.loads(stream.readline())), Incoming()
    _require_writable([*changes.put, *changes.remove])
    with latest_push() as received:
        if revision and revision != manifest.revision():
            raise Refused("another push has changed the share meanwhile; run this one again")
        files = _after_a_push_that_died(incoming, tasks)
        arrived = incoming.keep_only(set(changes.put))
        arrived |= _receive(stream, incoming)
        if set(changes.put) - arrived.keys():
            raise Refused("the push was cut off, or another came between; run it again")
        incoming.flush()
        received()
        if within(PACKAGES, changes.put):
            _compile(incoming.folder(PACKAGES))
        files = manifest.restored(files, ended := _ended(record.fetch()[0])) | files
        _require_spared(ended, changes, files, arrived, why.get("reason", ""))
        files |= arrived
        for path, stamp in changes.restamp.items():
            files |= {path: files[path]._replace(stamp=stamp)} if path in files else {}
        for path in changes.remove:
            files.pop(path, None)
        corrected = _put_in_place(changes, incoming, tasks, files, why)
    if changes:
        areas = Counter(path.partition("/")[0] for path in (*changes.put, *changes.remove))
        what = ", ".join(f"{count} in {area}" for area, count in areas.items())
        journal_queue.submit(MaterialsPushed(what=what, **why))
    return corrected


def _ended(state: State) -> set[str]:
    return ended_rounds(state.clock(now := time.time()), now)


def _after_a_push_that_died(incoming: Incoming, tasks: Tasks) -> dict[str, Pushed]:
    """The manifest, once the new files that such a push had put in place are removed.

    A file that it had replaced cannot be brought back, so the manifest is told of that.
    """
    files = manifest.read()
    if placed := incoming.placed():
        strays = [path for path in placed if path not in files]
        with tasks.locked():
            tasks.begin_push(_rounds_of(placed), "")
            tasks.take_back(within(TASKS, strays))
            for area in AREAS:
                mirror.remove(place_of(area), within(area, strays))
        manifest.write(files := files | {path: placed[path] for path in placed if path in files})
    return files


def _require_spared(
    ended: set[str],
    changes: Changes,
    files: dict[str, Pushed],
    arrived: dict[str, Pushed],
    reason: str,
) -> None:
    """The laptop may have an earlier release, or the round may have ended during the push."""

    def differs(path: str) -> bool:
        return path not in files or files[path].sha256 != arrived[path].sha256

    allowed = spare(changes, files, ended, reason, differs).changes
    if barred := {*changes.put, *changes.remove} - {*allowed.put, *allowed.remove}:
        raise Refused(
            f"nothing was pushed, since {min(barred)} belongs to a round that has ended. Push "
            "again, with the release of olympiad that the hall has; a correction needs --reason"
        )


def _rounds_of(paths: Iterable[str]) -> set[str]:
    return {path.partition("/")[0] for path in within(TASKS, paths)}


def _attributes(folder: str) -> dict[str, os.stat_result]:
    """Those of a folder's entries. With a listing, NFS sends them in bulk."""
    area, _, rest = folder.partition("/")
    with suppress(OSError), os.scandir(place_of(area) / rest) as entries:
        return {entry.name: entry.stat(follow_symlinks=False) for entry in entries}
    return {}


def _receive(stream: BinaryIO, incoming: Incoming) -> dict[str, Pushed]:
    arrived: dict[str, Pushed] = {}
    writing: deque[Future[dict[str, Pushed]]] = deque()
    batch: list[tuple[Part, bytes, str]] = []
    size = 0
    with ThreadPoolExecutor(_WRITERS) as threads:
        try:
            while header := json.loads(stream.readline()):
                part = Part(*header)
                if part.size > CHUNK or part.offset:
                    arrived[part.path] = incoming.write_large(part, stream)
                    continue
                batch.append((part, read_exactly(stream, part.size), json.loads(stream.readline())))
                if len(batch) == _BATCH or (size := size + part.size) > CHUNK:
                    writing.append(threads.submit(incoming.write_small, batch))
                    batch, size = [], 0
                    if len(writing) > _WRITERS:
                        arrived |= writing.popleft().result()
        except json.JSONDecodeError:
            raise Refused("the push was cut off") from None
        finally:
            arrived |= incoming.write_small(batch)
        for each in writing:
            arrived |= each.result()
    return arrived


def _put_in_place(
    changes: Changes,
    incoming: Incoming,
    tasks: Tasks,
    files: dict[str, Pushed],
    why: dict[str, str],
) -> dict[str, list[str]]:
    def move(area: str) -> None:
        mirror.remove(place_of(area), within(area, changes.remove))
        if (folder := incoming.folder(area)).exists():
            place_of(area).mkdir(parents=True, exist_ok=True)
            mirror.move_in(folder, place_of(area))

    for area in AREAS.keys() - {TASKS}:
        move(area)
    with tasks.locked():
        tasks.begin_push(_rounds_of([*changes.put, *changes.remove]), why.get("reason", ""))
        move(TASKS)
        rounds, state = tasks.unfinished(), record.fetch()[0]
        why = why | {"reason": why.get("reason") or max(rounds.values(), default="")}
        write_rules(files, why["reason"])
        manifest.write(files)
        incoming.clear()
        corrected = {name: tasks.publish(name, state, **why) for name in sorted(rounds)}
    return {name: paths for name, paths in corrected.items() if paths}


def _compile(packages: Path) -> None:
    """Seats cannot write bytecode beside these, and would compile them at every import.

    It is of use only if they have the steward's version of Python.
    """
    if (folder := packages / "lib/python{}.{}".format(*sys.version_info)).exists():
        sys.pycache_prefix, before = None, sys.pycache_prefix
        try:
            compileall.compile_dir(folder, quiet=2)
        finally:
            sys.pycache_prefix = before


def _require_writable(paths: list[str]) -> None:
    for parent in {path.rpartition("/")[0] for path in paths}:
        area, _, rest = parent.partition("/")
        for folder in {place_of(area), place_of(area) / rest}:
            nearest = next(each for each in (folder, *folder.parents) if each.is_dir())
            if not os.access(nearest, os.W_OK):
                raise Refused(
                    f"the share's {nearest.relative_to(share.OWN.parent)}/ cannot be written, so "
                    f"nothing was pushed. Give it to user {os.getuid()}, and export it read-write"
                )


def within(area: str, paths: Iterable[str]) -> list[str]:
    return [path[len(area) + 1 :] for path in paths if path.startswith(f"{area}/")]
