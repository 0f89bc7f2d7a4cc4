"""A home and its history in a temporary folder."""

import hashlib
import json
import time

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.storage import disk

MUCH = 10**7
_FILE_CLOCK = 5
"""CLOCK_REALTIME_COARSE, which moves in steps."""


def notebook(source):
    return json.dumps({"cells": [{"source": source}]})


def write(home, files):
    for path, text in files.items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)


def texts(store, files):
    return {path: store.content(file["sha256"]).read_text() for path, file in files.items()}


def put(store, data):
    """Add a content to a history. Returns its SHA-256 and size."""
    disk.write_whole({store.content(sha256 := hashlib.sha256(data).hexdigest()): data})
    return sha256, len(data)


def moment():
    """A time that is after every write so far, and before every one to come."""
    now = time.time()
    while time.clock_gettime(_FILE_CLOCK) < now + 0.001:
        time.sleep(0.001)
    return now


def spec(seats=1, every=60, **of_the_round):
    places = {f"seat-0{n}": Place(f"home-{n}", True, MUCH) for n in range(1, seats + 1)}
    rounds = (Round("day-1", 1000, **of_the_round),)
    return HallSpec("final", "example.org", 443, places, rounds, Keeping(every, MUCH, MUCH))


def started(name="day-1", seconds=1000):
    return start_order(Round(name, seconds), time.time(), lead=0) | {"id": f"start-{name}"}
