"""The commands that look into a home's history."""

from contextlib import suppress
from itertools import count, groupby
from pathlib import PurePosixPath
from typing import Any

from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.history import freeze
from olympiad.marshal.history.model.snapshot import NOT_COPIED, changed_at
from olympiad.marshal.journal.journal_queue import submit
from olympiad.marshal.journal.model.entries import FileRestored
from olympiad.marshal.storage import fresh, homes, share


def versions(seat: str) -> dict[str, list[dict[str, Any]]]:
    """The versions of each file in a seat's history, in the order in which they were saved.

    `round` is the last that had begun by then. A file that has gone ends as `deleted`.
    """
    state = record.fetch()[0]
    saves: dict[str, dict[tuple[float, str], dict[str, Any]]] = {}
    with share.snapshotter(seat, share.place_of(seat, state)) as snapshotter:
        present = {path for paths in homes.walk(snapshotter.home).files.values() for path in paths}
        for taken, path, file in snapshotter.store.every_file():
            saved, short = changed_at(file), file["sha256"][:8]
            begun = [
                started.name for started in state.recorded.started_rounds if started.start <= saved
            ]
            version = {"id": short, "taken": taken, "size": file["size"], "saved": saved}
            version |= {"round": begun[-1] if begun else None, "blank": not file.get("good", True)}
            saves.setdefault(path, {}).setdefault((saved, short), version | {"deleted": False})
    found = {}
    for path, each in sorted(saves.items()):
        alike = groupby((each[key] for key in sorted(each)), lambda it: (it["id"], it["round"]))
        found[path] = [next(same) for _, same in alike]
        found[path][-1]["deleted"] = path not in present
    return found


def restore(seat: str, path: str, version: str, since: float = 0, **why: str) -> str:
    """Write a version beside the original, as `a.restored-1.ipynb`. Returns that path.

    One that was saved before `since` is not to be had.
    """
    place, original = share.place_of(seat, record.fetch()[0]), PurePosixPath(path)
    freeze.await_cuts(seat)  # So that it cannot pass for work that was saved in time.
    with share.snapshotter(seat, place) as snapshotter:
        files = (file for _, name, file in snapshotter.store.every_file() if name == path)
        held = (file["sha256"] for file in files if changed_at(file) >= since)
        if not (sha256 := next((each for each in held if each[:8] == version), None)):
            raise Refused(f"{path} has no version {version}")
        if not snapshotter.store.content(sha256).exists():
            raise Refused(f"version {version} of {path} is gone: {NOT_COPIED}")
        for number in count(1):
            copy = str(original.with_stem(f"{original.stem[:50]}.restored-{number}"))
            try:
                with suppress(FileExistsError):
                    homes.write_new(snapshotter.home, copy, snapshotter.store.content(sha256))
                    break
            except OSError as error:
                raise Refused(f"{copy} could not be written: {error.strerror}") from None
    which = {"path": path, "version": version, "copy": copy, "sha256": sha256}
    submit(FileRestored(seat=seat, home=place.home, **which, **why))
    return copy


def changed_since(time: float) -> list[str]:
    """The seats whose homes hold a file that is newer."""
    places = record.fetch()[0].spec.timed
    listings = (
        (seat, homes.survey(fresh.path(share.HOMES / at.home))) for seat, at in places.items()
    )
    return [seat for seat, it in listings if any(f.st_ctime > time for f in it.files.values())]
