"""The steward's duty to write each round's record into the journal."""

import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from pathlib import Path

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.model.grading_entries import TRIALS, HandedIn
from olympiad.marshal.grading.model.round_record import (
    Entered,
    RoundRecord,
    RulesRecorded,
    StartersRecorded,
)
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.model.entries import Login
from olympiad.marshal.results.model.entries import RulebookRecorded
from olympiad.marshal.results.model.rulebook import Rulebook
from olympiad.marshal.storage import fresh, share
from olympiad.marshal.tasks.mirror import listing
from olympiad.marshal.tasks.model.pushed import TASKS
from olympiad.marshal.tasks.model.starters import fingerprint
from olympiad.marshal.tasks.model.task_rules import MOST_FILES, TaskRules
from olympiad.marshal.tasks.release import CORRECTIONS


class Recorder:
    """Keeps the rounds' records up to date. It never takes anything out of one.

    A round that no steward watched, as in a hall of an earlier release, gets its record from the
    traces that it left in the journal and in the homes' history.
    """

    def __init__(self, view: View, book: Book) -> None:
        self._view, self._book, self._lock = view, book, threading.Lock()
        self._records, self._write = book.rounds, book.write
        self._closed: set[tuple[str, float]] = set()
        self._corrected: dict[str, object] = {}

    def catch_up(self) -> None:
        """Bring the records up to date with the hall and with the last push."""
        with self._lock:
            self._book.follow_the_tasks()
            state = self._view.state
            clock = state.clock(now := time.time())
            for number, started in enumerate(clock.started_rounds):
                if started.start <= now:
                    self._record(state, started, now, is_cleared=number < clock.cleared)

    def _record(self, state: State, started: StartedRound, now: float, *, is_cleared: bool) -> None:
        record = self._records[started.name]
        if now < started.last:
            timed = state.spec.timed.items()
            self._enter(
                state, started, {p.home: s for s, p in timed if now < started.deadline(p.home)}
            )
            self._record_rulebook(state, started.name)
        elif (started.name, started.last) not in self._closed:
            is_unwatched = record.practice is None
            traced = self._traced(state, started, is_cleared=is_cleared)
            self._enter(state, started, traced | record.seats)
            if is_unwatched and state.spec.rulebook != Rulebook():
                self._record_rulebook(state, started.name)
            self._closed.add((started.name, started.last))
        for rules in self._book.of_round(started.name):
            self._record_rules(record, replace(rules, files=""))
        if now < started.last or started.name not in self._corrected:
            self._record_starters(started.name)

    def _enter(self, state: State, started: StartedRound, seats: Mapping[str, str]) -> None:
        record = self._records[started.name]
        new = {home: seat for home, seat in seats.items() if record.seats.get(home) != seat}
        if new or record.practice is None:
            practice = (
                started.name in state.spec.practice if record.practice is None else record.practice
            )
            self._write(Entered(round=started.name, seats=new, practice=practice))

    def _record_rulebook(self, state: State, round: str) -> None:
        record = self._records[round]
        if (new := record.rulebook_after(state.spec.rulebook)) != record.rulebook:
            self._write(RulebookRecorded(round=round, rulebook=asdict(new)))

    def _record_rules(self, record: RoundRecord, rules: TaskRules) -> None:
        if (old := record.tasks.get(rules.name)) != rules:
            about = {"round": rules.round, "task": rules.name}
            reason = rules.reason if old else None
            self._write(RulesRecorded(**about, rules=rules.stored(), reason=reason or None))

    def _record_starters(self, round: str) -> None:
        """The starters are read once, and again after each correction."""
        released = fresh.path(share.OWN / "released" / round)
        notice = fresh.path(released / CORRECTIONS)
        version = released.exists(), notice.exists() and notice.stat().st_size
        if self._corrected.get(round) != version:
            if new := {*_fingerprints(share.OWN / TASKS / round)} - self._records[round].starters:
                self._write(StartersRecorded(round=round, fingerprints=sorted(new)))
            self._corrected[round] = version

    def _traced(self, state: State, started: StartedRound, *, is_cleared: bool) -> dict[str, str]:
        """The seats, by home, of those who left traces in a finished round but are not recorded."""
        timed = {place.home: seat for seat, place in state.spec.timed.items()}
        known, active, recorded = set(), {}, {TRIALS, *self._records[started.name].seats}
        for entry in self._book.journal.entries:
            home = entry.get("home", TRIALS)
            if home not in recorded and entry["at"] < started.deadline(home):
                known.add(home)
                is_at_work = HandedIn.matches(entry) or (Login.matches(entry) and home in timed)
                if is_at_work and entry["at"] >= started.start:
                    active[home] = entry["seat"]
        if self._records[started.name].practice is not None:
            return active

        # A home is frozen for a round even if it was added just afterwards, so that is no proof.
        frozen = {}
        for home in sorted({*timed, *share.homes_with_history()}):
            store, deadline = share.store_of(home), started.deadline(home)
            name = share.pin_name(started, deadline)
            pin = store.pinned(name) if store.has(name) else None
            if pin or (home in timed and not is_cleared):
                frozen[home] = pin.seat if pin else timed[home]
            if store.latest(by=deadline) or (pin and pin.files):
                known.add(home)
        had_history = any(share.store_of(home).latest(by=started.deadline(home)) for home in frozen)
        return active | {h: seat for h, seat in frozen.items() if h in known or not had_history}


def _fingerprints(round: Path) -> Iterator[str]:
    """The fingerprints of what seats copy into homes: starters, and notebook statements."""
    for task in fresh.path(round).glob("*/"):
        paths = sorted(listing(task / "starter"), key=lambda path: path.count("/"))[:MOST_FILES]
        for file in (*(task / "starter" / p for p in paths), *task.glob("[sS]tatement.*ipynb")):
            with file.open("rb") as content:
                yield fingerprint(file.name, content)
