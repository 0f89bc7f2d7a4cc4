"""The steward's side of `olympiad push`. It removes only what its manifest says was pushed."""

import os
import tarfile
from collections import Counter
from collections.abc import Iterable
from typing import BinaryIO

from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.rules import write_rules
from olympiad.marshal.hall import record
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.model.entries import MaterialsPushed
from olympiad.marshal.storage import share
from olympiad.marshal.tasks import manifest, mirror
from olympiad.marshal.tasks.incoming import Incoming, place_of
from olympiad.marshal.tasks.model.ended_rounds import spare
from olympiad.marshal.tasks.model.packs import read_push
from olympiad.marshal.tasks.model.pushed import (
    AREAS,
    TASKS,
    Changes,
    Pushed,
    folder_of,
    within,
)
from olympiad.marshal.tasks.model.requests import Push
from olympiad.marshal.tasks.push_lock import latest_push
from olympiad.marshal.tasks.release import Tasks
from olympiad.marshal.tasks.software import prepare_software
from olympiad.marshal.tasks.survey import rounds_that_ended

_CUT_OFF = "the push was cut off, or another came between; run it again"


def receive_push(request: Push, body: BinaryIO) -> dict[str, list[str]]:
    """Take all of a push's files, and then put them in place. Returns the corrections by round."""
    incoming, tasks = Incoming(), Tasks(share.OWN)
    with latest_push() as received:
        if request.revision != manifest.revision():
            raise Refused("another push has changed the share meanwhile; run this one again")
        _undo_a_push_that_died(incoming, tasks)
        try:
            changes, packs = read_push(body)
            areas = Counter(path.partition("/")[0] for path in (*changes.put, *changes.remove))
            _require_writable(folders := {*map(folder_of, (*changes.put, *changes.remove))})
            files = incoming.receive(changes.put, packs)
        except (ConnectionError, tarfile.ReadError):
            raise Refused(_CUT_OFF) from None
        if len(files) != len(changes.put):
            raise Refused(_CUT_OFF)
        incoming.flush()
        received()
        prepare_software(files, incoming)
        restored = manifest.restored(ended := rounds_that_ended())
        if ended := ended & _rounds_of(folders):
            _require_spared(ended, changes, restored, files, request.reason)
        for area in AREAS.keys() - {TASKS}:
            _move(area, changes, incoming)
        with tasks.locked():
            # After a push that died, it is not known which folders have changed.
            changed = None if tasks.unfinished() else folders
            tasks.begin_push(_rounds_of(folders), request.reason)
            _move(TASKS, changes, incoming)
            manifest.update(restored | files if restored else files, changes)
            del files, changes  # With a million files, what follows needs their memory.
            incoming.clear()
            corrected = _publish(tasks, changed, request)
    if what := ", ".join(f"{count} in {area}" for area, count in areas.items()):
        journal_queue.submit(MaterialsPushed(what=what, by=request.by, reason=request.reason))
    return corrected


def _undo_a_push_that_died(incoming: Incoming, tasks: Tasks) -> None:
    """Remove the new files that an earlier push had put in place before it died.

    A file that it had replaced cannot be brought back, so the manifest is told of the new one.
    """
    if placed := incoming.placed():
        folders = {*map(folder_of, placed)}
        known = manifest.read(lambda folder: folder.path in folders)
        strays = [path for path in placed if path not in known]
        with tasks.locked():
            tasks.begin_push(_rounds_of(folders), "")
            tasks.take_back(within(TASKS, strays))
            for area in AREAS:
                mirror.remove(place_of(area), within(area, strays))
        manifest.update(placed, Changes(remove=strays))


def _require_spared(
    ended: set[str],
    changes: Changes,
    restored: dict[str, Pushed],
    arrived: dict[str, Pushed],
    reason: str,
) -> None:
    """Refuse a change that ended rounds do not allow. One may have ended during the push."""
    touched, files = {*map(folder_of, (*changes.put, *changes.remove))}, dict(restored)
    for folder in manifest.folders():
        if folder.path not in touched and "data" in folder.path.split("/")[3:]:
            # All that matters of these is that they exist, so one name stands for them all.
            files[f"{folder.path}/*"] = Pushed(0, 0, False)
        elif folder.is_in(*(f"{TASKS}/{round}" for round in ended)):
            files |= folder.files()

    def differs(path: str) -> bool:
        return path not in files or files[path].sha256 != arrived[path].sha256

    allowed = spare(changes, files, ended, reason, differs).changes
    if barred := {*changes.put, *changes.remove} - {*allowed.put, *allowed.remove}:
        raise Refused(
            f"nothing was pushed, since {min(barred)} belongs to a round that has ended. Push "
            "again; a correction needs --reason"
        )


def _rounds_of(folders: Iterable[str]) -> set[str]:
    return {path.partition("/")[0] for path in within(TASKS, folders)}


def _move(area: str, changes: Changes, incoming: Incoming) -> None:
    mirror.remove(place_of(area), within(area, changes.remove))
    if (folder := incoming.folder(area)).exists():
        place_of(area).mkdir(parents=True, exist_ok=True)
        mirror.move_in(folder, place_of(area))


def _publish(tasks: Tasks, changed: set[str] | None, request: Push) -> dict[str, list[str]]:
    """Pass the push on to grading and to the seats."""
    rounds, state = tasks.unfinished(), record.fetch()[0]
    reason = request.reason or max(rounds.values(), default="")
    write_rules(rounds, changed, reason)
    done = {name: tasks.publish(name, state, by=request.by, reason=reason) for name in rounds}
    return {name: paths for name, paths in done.items() if paths}


def _require_writable(folders: set[str]) -> None:
    for parent in folders:
        area, _, rest = parent.partition("/")
        if area not in AREAS or {"", ".."} & {*parent.split("/")}:
            raise Refused(f"nothing was pushed, since {parent}/ is not in an area of the share")
        for folder in {place_of(area), place_of(area) / rest}:
            nearest = next(each for each in (folder, *folder.parents) if each.is_dir())
            if not os.access(nearest, os.W_OK):
                raise Refused(
                    f"the share's {nearest.relative_to(share.OWN.parent)}/ cannot be written, so "
                    f"nothing was pushed. Give it to user {os.getuid()}, and export it read-write"
                )
