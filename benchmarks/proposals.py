"""How long the steward takes to propose extra time for a hall, from a long journal.

usage: .venv/bin/python benchmarks/proposals.py [SEATS [ENTRIES]]
"""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.timeline import Timeline

RUNS, SECONDS = 5, 5 * 3600


def story(homes: list[str], entries: int) -> Iterator[journal.Entry]:
    """Every seat is down for 90 s and is given 60, amid wrong passwords."""
    yield start_order(Round("day", SECONDS), 0, lead=0) | {"id": "start"}
    for home in homes:
        for kind, at in (("down", 100), ("up", 190), ("extend", 300)):
            yield {"id": f"{kind}-{home}", "kind": kind, "at": at, "home": home, "seconds": 60}
    for number in range(entries):
        home = homes[number % len(homes)]
        who = {"seat": home, "home": home, "address": "192.0.2.1"}
        yield {"id": f"{number:038}", "kind": "wrong password", "at": number % SECONDS, **who}


def seconds(path: Path, homes: list[str]) -> float:
    """What the command `owed` does, less its one call to the API server."""
    start = time.perf_counter()
    hall = Timeline(journal.examine(path.read_bytes()).entries, "day", SECONDS)
    if {hall.of(home).owed for home in homes} != {60}:
        sys.exit("the proposals are wrong")
    return time.perf_counter() - start


if __name__ == "__main__":
    given = [int(each) for each in sys.argv[1:]]
    seats, entries = [*given, *(66, 100_000)[len(given) :]]
    homes = [f"seat-{number}" for number in range(seats)]
    with TemporaryDirectory() as temporary:
        Journal(path := Path(temporary) / "journal").add(story(homes, entries))
        taken = median(seconds(path, homes) for _ in range(RUNS))
    print(f"{seats} seats, {entries} entries: {taken:.2f} s")
