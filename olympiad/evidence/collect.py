"""Bringing every contestant's work to this machine."""

import asyncio
import csv
import hashlib
import shutil
import tarfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

from olympiad.config.credentials import Keyring
from olympiad.config.plan import Plan, Seat
from olympiad.contest import marshal
from olympiad.errors import BadInput, OlympiadError
from olympiad.evidence.manifest import JOURNAL, MANIFEST, SUMS, Entrant, Manifest
from olympiad.evidence.unpack import unpack
from olympiad.kube import Access
from olympiad.marshal.clock import Clock, Run
from olympiad.prose import listed

AT_ONCE = 4


@dataclass(frozen=True)
class Collection:
    manifest: Manifest
    receipt: str
    """The SHA-256 of its list of checksums."""


async def collect(
    plan: Plan,
    access: Access,
    folder: Path,
    round: str | None,
    anonymous: Keyring | None,
    progress: Callable[[], None],
) -> Collection:
    """The folder appears when it is whole. With a keyring, entrants get ids that derive from it."""
    if folder.exists() or (anonymous and key_file(folder).exists()):
        raise BadInput(f"{folder} or its key exists, and a collection is never overwritten")
    state, now = await marshal.state_of(access), time.time()
    run = _chosen(state.clock(now), round, now)
    name = run.name if run else None
    required = next((each.required for each in plan.event.rounds if each.name == name), ())
    seats = {
        f"entry-{anonymous.key('anonymous', f'{name}/{seat.home}')[:8]}"
        if anonymous
        else seat.id: seat
        for seat in plan.seats
        if seat.terms.timed
    }
    if {seat.id: seat.home for seat in seats.values()} != {
        seat: place.home for seat, place in state.roll.timed.items()
    }:
        raise BadInput(
            "the seats are not those that are deployed; undo that edit, or run `olympiad up`"
        )
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(mkdtemp(prefix=f"{folder.name}.part-", dir=folder.parent))
    except OSError as error:
        raise BadInput(f"cannot make {folder}: {error.strerror}") from None
    turns = asyncio.Semaphore(AT_ONCE)

    async def fetch(called: str, seat: Seat) -> Entrant:
        deadline = run and run.deadline(seat.home)
        entrant = (
            Entrant() if anonymous else Entrant(name=seat.name, home=seat.home, deadline=deadline)
        )
        async with turns:
            try:
                with TemporaryFile(dir=draft) as archive:
                    await marshal.errand(access, "export", archive, seat=seat.id, round=name)
                    archive.seek(0)
                    entrant.files, entrant.flags = await asyncio.to_thread(
                        unpack, archive, draft / called, required
                    )
            except (OlympiadError, OSError, tarfile.TarError) as error:
                shutil.rmtree(draft / called, ignore_errors=True)
                entrant.error = "it could not be collected" if anonymous else str(error)
        progress()
        return entrant

    entrants = dict(
        zip(seats, await asyncio.gather(*map(fetch, seats, seats.values())), strict=True)
    )
    about = plan.event.about
    manifest = Manifest(
        event=about.name,
        timezone=about.timezone,
        round=name,
        collected=now,
        anonymous=bool(anonymous),
        entrants=dict(sorted(entrants.items())) if anonymous else entrants,
    )
    own = {MANIFEST: manifest.model_dump_json(indent=1)}
    if anonymous:  # The journal would tell who is who.
        _write_key(key_file(folder), seats)
    else:
        own[JOURNAL] = await marshal.errand(access, "read_journal")
    receipt = _seal(draft, manifest, own)
    draft.rename(folder)
    if not any(entrant.error for entrant in entrants.values()):
        await marshal.give(access, "collected", "", round=name, receipt=receipt)
    return Collection(manifest, receipt)


def key_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.key.csv")


def _chosen(clock: Clock, name: str | None, now: float) -> Run | None:
    """None in an event without rounds, whose homes are taken as they are."""
    runs = {run.name: run for run in clock.runs}
    if name and name not in runs:
        raise BadInput(
            f"--round: {name} has not been run; those that have: {listed(runs) or 'none'}"
        )
    run = runs[name] if name else next(reversed(clock.runs), None)
    if run and now < run.last:
        raise OlympiadError(f"{run.name} is still running for someone; see `olympiad round status`")
    return run


def _seal(folder: Path, manifest: Manifest, own: Mapping[str, str]) -> str:
    sums = {
        f"{called}/{path}": file.sha256
        for called, entrant in manifest.entrants.items()
        for path, file in entrant.files.items()
    }
    for name, text in own.items():
        (folder / name).write_bytes(text.encode())
        sums[name] = hashlib.sha256(text.encode()).hexdigest()
    listing = "".join(f"{sha256}  {path}\n" for path, sha256 in sorted(sums.items())).encode()
    (folder / SUMS).write_bytes(listing)
    return hashlib.sha256(listing).hexdigest()


def _write_key(path: Path, seats: Mapping[str, Seat]) -> None:
    path.touch(mode=0o600)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "seat", "name"])
        for called, seat in seats.items():
            name = seat.name or ""
            rows.writerow([called, seat.id, f"'{name}" if name.startswith(tuple("=+-@")) else name])
