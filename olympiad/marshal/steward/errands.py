"""What the staff ask of the steward. Each runs in its pod, as a process of its own."""

import io
import json
import sys
import tarfile
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from math import inf
from pathlib import PurePosixPath
from typing import Any

from olympiad.marshal import api, journal, record
from olympiad.marshal.clock import Refused
from olympiad.marshal.post import arrived, post
from olympiad.marshal.roll import Place
from olympiad.marshal.steward import homes, share
from olympiad.marshal.steward.snapshots import GRACE_SECONDS, LOSSES
from olympiad.marshal.steward.store import Snapshot
from olympiad.marshal.timeline import Timeline

_RESET_SECONDS = 15 * 60


def versions(seat: str) -> dict[str, list[dict[str, Any]]]:
    """Of each file that its history holds, oldest first."""
    found: dict[str, dict[str, dict[str, Any]]] = {}
    with share.camera(seat, _place(seat)) as camera:
        for snapshot in sorted(camera.store.every(), key=lambda each: each.taken):
            for path, file in snapshot.files.items():
                version = {"id": file["sha256"][:8], "taken": snapshot.taken, "size": file["size"]}
                found.setdefault(path, {}).setdefault(file["sha256"], version)
    return {path: list(each.values()) for path, each in sorted(found.items())}


def restore(seat: str, path: str, version: str, **why: str) -> str:
    place, original = _place(seat), PurePosixPath(path)
    with share.camera(seat, place) as camera:
        files = (
            snapshot.files[path] for snapshot in camera.store.every() if path in snapshot.files
        )
        if not (sha256 := next((f["sha256"] for f in files if f["sha256"][:8] == version), None)):
            raise Refused(f"{path} has no version {version}")
        copy = str(original.with_stem(f"{original.stem[:50]}.restored-{version}"))
        homes.write_new(camera.home, copy, camera.store.content(sha256))
    post("restore", seat=seat, home=place.home, path=path, version=version, **why)
    return copy


def export(seat: str, round: str | None) -> None:
    """A tar on standard output: the snapshots as JSON, then each content under its SHA-256."""
    state = record.fetch()[0]
    place, clock = _place(seat, state), state.clock(time.time())
    if run := next((run for run in clock.runs if run.name == round), None):
        deadlines = {"work": run.deadline(place.home)}
        deadlines |= {"nominal": run.deadline()} if run.deadline() < deadlines["work"] else {}
        for deadline in deadlines.values() if run in clock.runs[clock.cleared :] else ():
            time.sleep(max(0, deadline + GRACE_SECONDS - time.time()))
            share.pin_deadline(seat, place, run, deadline)
        pins = {part: share.pin_name(run, deadline) for part, deadline in deadlines.items()}
    else:
        with share.camera(seat, place) as camera:
            camera.pin((pins := {"work": "collected"})["work"], place.disk)

    store = share.store_of(place.home)
    if not all(map(store.has, pins.values())):
        raise Refused(f"it had no part in {round}")
    snapshots = {part: store.pinned(pin) for part, pin in pins.items()}
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
        index = json.dumps({part: asdict(each) for part, each in snapshots.items()}).encode()
        (first := tarfile.TarInfo("snapshots")).size = len(index)
        tar.addfile(first, io.BytesIO(index))
        for sha256 in set().union(*(each.contents for each in snapshots.values())):
            tar.add(store.content(sha256), sha256)


def read_journal() -> str:
    """When all that has been posted is in it."""
    for _ in range(40):
        waiting = arrived()
        data = journal.whole_lines(share.JOURNAL.read_bytes())
        written = {entry["id"] for entry in journal.read(data)}
        if not waiting and written >= {order["id"] for order in record.fetch()[0].orders}:
            break
        time.sleep(0.25)
    return data.decode()


def owed(round: str) -> dict[str, float]:
    """The extra time that is proposed for each seat, less what it has been given."""
    entries, now = journal.read(share.JOURNAL.read_bytes()), time.time()
    places = record.fetch()[0].roll.timed.items()
    found = {seat: Timeline(entries, round, now, place.home).owed for seat, place in places}
    return {seat: seconds for seat, seconds in found.items() if seconds}


def changed_since(time: float) -> list[str]:
    """The seats whose homes hold a file that is newer."""
    return [
        seat
        for seat, place in record.fetch()[0].roll.timed.items()
        if any(f.st_ctime > time for f in homes.survey(share.HOMES / place.home).files.values())
    ]


def reset(discard: bool, **why: str) -> None:
    """The order comes last, so one that is interrupted can be repeated for the same passwords."""
    state, now = record.fetch()[0], time.time()
    clock = state.clock(now)
    clock.obey({"kind": "reset", "at": now})  # It may be refused.
    if (clock.next_start or inf) < now + _RESET_SECONDS:
        raise Refused("a round might start before this ends; hold that with `round pause` first")
    places = state.roll.timed

    def archive(seat: str) -> list[str]:
        place = places[seat]
        for run in clock.runs[clock.cleared :]:
            for deadline in {run.deadline(), run.deadline(place.home)}:
                share.pin_deadline(seat, place, run, deadline)
        with share.camera(seat, place) as camera:
            kept = camera.pin(f"reset-{now:.3f}", place.disk)
            if not all(map(camera.store.is_sound, kept.contents)):
                raise Refused(f"the archive of {seat} is damaged. Nothing was cleared")
        return [
            f"{seat}: {path!r} is {note}" for path, note in kept.notes.items() if note in LOSSES
        ]

    def clear(seat: str) -> None:
        with share.camera(seat, places[seat]) as camera:
            homes.clear(camera.home)
            camera.store.save(Snapshot(time.time(), seat))  # The next round owes this one nothing.

    _stop_all(places)
    with ThreadPoolExecutor(8) as threads:
        lost = [line for lines in threads.map(archive, places) for line in lines]
        if lost and not discard:
            told = ["not all could be archived, so nothing was cleared; --discard goes on anyway"]
            raise Refused("\n  ".join([*told, *lost[:20]]))
        list(threads.map(clear, places))
    record.give(lambda *_: {"kind": "reset", **why})


def _stop_all(places: Mapping[str, Place]) -> None:
    def pods() -> list[api.Object]:
        every = (pod["metadata"] for pod in api.call("GET", api.SEAT_PODS, timeout=30)["items"])
        return [pod for pod in every if pod["name"].removesuffix("-0") in places]

    old, deadline = {pod["uid"]: pod for pod in pods()}, time.time() + 120
    for pod in old.values():
        api.delete_pod(api.SEAT_PODS, pod, grace=1)
    while left := [pod["name"] for pod in pods() if pod["uid"] in old]:
        if time.time() > deadline:
            raise Refused(f"{', '.join(left)} did not stop. Nothing was cleared")
        time.sleep(0.5)


def _place(seat: str, state: record.State | None = None) -> Place:
    if not (place := (state or record.fetch()[0]).roll.places.get(seat)):
        raise Refused(f"{seat} is not in the hall; run `olympiad up`")
    return place
