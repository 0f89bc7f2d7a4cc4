"""Listing the versions in a home's history, and restoring one."""

import hashlib
from contextlib import suppress
from itertools import count, groupby, islice
from pathlib import Path, PurePosixPath

from olympiad.marshal.errors import Declined
from olympiad.marshal.hall import record
from olympiad.marshal.history import freeze
from olympiad.marshal.history.capture import SOURCES
from olympiad.marshal.history.model.requests import RecentFile, RestoreFile, Version
from olympiad.marshal.history.model.snapshot import NOT_COPIED, changed_at
from olympiad.marshal.journal.journal_queue import submit
from olympiad.marshal.journal.model.entries import FileRestored
from olympiad.marshal.storage import fresh, homes, share

_MOST_FILES, _MOST_VERSIONS = 100, 30


def versions(seat: str) -> dict[str, list[Version]]:
    """The versions of each file in a seat's history, in the order in which they were saved."""
    state = record.fetch()[0]
    latest_first = state.recorded.started_rounds[::-1]
    saves: dict[str, dict[tuple[float, str], Version]] = {}
    with share.snapshotter(seat, share.place_of(seat, state)) as snapshotter:
        present = {path for paths in homes.walk(snapshotter.home).files.values() for path in paths}
        for taken, path, file in snapshotter.store.every_file():
            saved, short = changed_at(file), file["sha256"][:8]
            version = Version(
                id=short,
                taken=taken,
                size=file["size"],
                saved=saved,
                round=next((each.name for each in latest_first if each.start <= saved), None),
                blank=not file.get("good", True),
                deleted=False,
            )
            saves.setdefault(path, {}).setdefault((saved, short), version)
    found = {}
    for path, each in sorted(saves.items()):
        alike = groupby((each[key] for key in sorted(each)), lambda it: (it["id"], it["round"]))
        found[path] = [next(same) for _, same in alike]
        found[path][-1]["deleted"] = path not in present
    return found


def recent_files(seat: str, since: float) -> list[RecentFile]:
    """The files that were saved last, each with its latest versions. Hidden ones are left out.

    Notebooks, source files and the rest each have their own limit, so that what a program writes
    cannot crowd out what was typed.
    """

    def kind(file: RecentFile) -> tuple[bool, bool]:
        return not file["path"].endswith(".ipynb"), not file["path"].endswith(SOURCES)

    files = [
        RecentFile(path=path, versions=recent[::-1][:_MOST_VERSIONS])
        for path, every in versions(seat).items()
        if "/." not in f"/{path}" and (recent := [it for it in every if it["saved"] >= since])
    ]
    files.sort(key=lambda file: (kind(file), -file["versions"][0]["saved"]))
    return [file for _, alike in groupby(files, kind) for file in islice(alike, _MOST_FILES)]


def restore(asked: RestoreFile) -> str:
    seat, path, version = asked.seat, asked.path, asked.version
    place, original = share.place_of(seat, record.fetch()[0]), PurePosixPath(path)
    freeze.await_cuts(seat)  # So that it cannot pass for work that was saved in time.
    with share.snapshotter(seat, place) as snapshotter:
        files = (file for _, name, file in snapshotter.store.every_file() if name == path)
        held = (file["sha256"] for file in files if changed_at(file) >= asked.since)
        if not (sha256 := next((each for each in held if each[:8] == version), None)):
            raise Declined("no such version", f"{path} has no version {version}")
        if not snapshotter.store.content(sha256).exists():
            why = f"version {version} of {path} is gone: {NOT_COPIED}"
            raise Declined("no such version", why)
        for number in count(1):
            copy = str(original.with_stem(f"{original.stem[:50]}.restored-{number}"))
            if _holds(snapshotter.home, copy, sha256):
                return copy  # The request is a repeat, as after a reply that was lost.
            try:
                with suppress(FileExistsError):
                    homes.write_new(snapshotter.home, copy, snapshotter.store.content(sha256))
                    break
            except OSError as error:
                why = f"{copy} could not be written: {error.strerror}"
                raise Declined("not restored", why, copy=copy) from None
    which = {"path": path, "version": version, "copy": copy, "sha256": sha256}
    submit(FileRestored(seat=seat, home=place.home, **which, by=asked.by, reason=asked.reason))
    return copy


def _holds(home: Path, path: str, sha256: str) -> bool:
    with suppress(homes.Unreadable), homes.reading(home, path) as file:
        return sha256 == hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload,no-any-return]
    return False


def changed_since(time: float) -> list[str]:
    """The contestants' seats whose homes hold a file that has changed since that time."""

    def has_changed(home: str) -> bool:
        tree = homes.walk(fresh.path(share.HOMES / home))
        folders = map(tree.facts, tree.files.values())
        return any(file.st_ctime > time for each in folders for file in each.values())

    return [seat for seat, at in record.fetch()[0].spec.timed.items() if has_changed(at.home)]
