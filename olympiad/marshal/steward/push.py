"""The steward's side of `olympiad push`. It removes only what its manifest says was pushed."""

import compileall
import fcntl
import json
import os
import signal
import sys
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from posixpath import dirname
from typing import Any, BinaryIO, TextIO

from olympiad.marshal import journal_queue, record
from olympiad.marshal.model.entries import MaterialsPushed
from olympiad.marshal.model.push import AREAS, PACKAGES, TASKS, Changes, Part, Pushed
from olympiad.marshal.model.run import Refused
from olympiad.marshal.steward import disk, fresh, mirror, share
from olympiad.marshal.steward.grading.rules import write_rules
from olympiad.marshal.steward.incoming import CHUNK, Incoming, place_of, read_exactly
from olympiad.marshal.steward.tasks import Tasks

VERSION = 1
_WRITERS, _BATCH = 8, 200
"""On NFS each small file waits for the server's disk, so several batches are written at once."""


def pushed_files() -> dict[str, Any]:
    """What was pushed, what has `arrived` of a push that did not end, and the `free` bytes.

    A file that has gone from the share, or was changed there, has no hash.
    """
    files = _read_manifest()
    written = _manifest().stat().st_mtime_ns if files else 0
    for parent, paths in groupby(sorted(files, key=dirname), dirname):
        there = _attributes(parent)
        for path in paths:
            facts, file = there.get(path[len(parent) + 1 :]), files[path]
            if not facts or facts.st_size != file.size or facts.st_mtime_ns > written:
                files[path] = file._replace(sha256="")
    space = os.statvfs(share.OWN)
    return {
        "files": files,
        "arrived": Incoming().arrived(),
        "free": space.f_bavail * space.f_frsize,
    }


def receive_push(**why: str) -> dict[str, list[str]]:
    """Take a push from standard input. Returns what it corrected, by round."""
    stream = sys.stdin.buffer
    changes, incoming = Changes(**json.loads(stream.readline())), Incoming()
    _require_writable([*changes.put, *changes.remove])
    with _latest_push() as lock:
        arrived = incoming.keep_only(set(changes.put))
        arrived |= _receive(stream, incoming)
        if set(changes.put) - arrived.keys():
            raise Refused("the push was cut off, or another came between; run it again")
        incoming.flush()
        lock.truncate(0)  # From here on, a later push waits for this one.
        corrected = _put_in_place(changes, incoming, why)
        files = _read_manifest() | arrived
        for path, stamp in changes.restamp.items():
            files |= {path: files[path]._replace(stamp=stamp)} if path in files else {}
        for path in changes.remove:
            files.pop(path, None)
        write_rules(files, why.get("reason", ""))
        # Last, so that a push which is cut off while it puts things in place is made again.
        disk.write_whole({_manifest(): json.dumps({"version": VERSION, "files": files}).encode()})
        incoming.clear()
    if changes:
        areas = Counter(path.partition("/")[0] for path in (*changes.put, *changes.remove))
        what = ", ".join(f"{count} in {area}" for area, count in areas.items())
        journal_queue.submit(MaterialsPushed(what=what, **why))
    return corrected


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
    changes: Changes, incoming: Incoming, why: dict[str, str]
) -> dict[str, list[str]]:
    def move(area: str) -> None:
        mirror.remove(place_of(area), within(area, changes.remove))
        if (folder := incoming.folder(area)).exists():
            place_of(area).mkdir(parents=True, exist_ok=True)
            mirror.move_in(folder, place_of(area))

    if within(PACKAGES, changes.put):
        _compile(incoming.folder(PACKAGES))
    for area in AREAS.keys() - {TASKS}:
        move(area)
    changed = within(TASKS, [*changes.put, *changes.remove])
    with (tasks := Tasks(share.OWN)).locked():
        move(TASKS)
        state, rounds = record.fetch()[0], {path.partition("/")[0] for path in changed}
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


@contextmanager
def _latest_push() -> Iterator[TextIO]:
    """One that is still receiving is ended: its laptop may have gone without a word."""
    with (journal_queue.SCRATCH / "push.lock").open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            with suppress(ValueError, ProcessLookupError):
                os.kill(int(lock.read()), signal.SIGTERM)
            fcntl.flock(lock, fcntl.LOCK_EX)
        lock.truncate(0)
        print(os.getpid(), file=lock, flush=True)
        yield lock


def within(area: str, paths: list[str]) -> list[str]:
    return [path[len(area) + 1 :] for path in paths if path.startswith(f"{area}/")]


def _manifest() -> Path:
    return share.OWN / "pushed/manifest.json"


def _read_manifest() -> dict[str, Pushed]:
    if not fresh.path(_manifest()).exists():
        return {}
    stored = json.loads(_manifest().read_bytes())
    if stored["version"] > VERSION:
        raise Refused("a later release of olympiad pushed to this share; use that one")
    return {path: Pushed(*file) for path, file in stored["files"].items()}
