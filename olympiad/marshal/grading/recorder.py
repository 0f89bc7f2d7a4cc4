"""The steward's duty to write each round's record into the journal."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.grading_entries import TRIALS, HandedIn
from olympiad.marshal.grading.model.round_record import (
    Entered,
    RoundRecord,
    RulesRecorded,
    StartersRecorded,
)
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.entries import Login
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.typed_entry import TypedEntry
from olympiad.marshal.storage import fresh, share
from olympiad.marshal.tasks.mirror import listing
from olympiad.marshal.tasks.model.pushed import TASKS
from olympiad.marshal.tasks.model.starters import fingerprint
from olympiad.marshal.tasks.model.task_rules import MOST_FILES, TaskKey, TaskRules
from olympiad.marshal.tasks.release import CORRECTIONS


class Recorder:
    """It adds to the records, and never takes anything out of one.

    A round that no steward watched, as in a hall of an earlier release, gets its record from the
    traces that it left in the journal and in the homes' history.
    """

    def __init__(
        self,
        journal: Sequence[Entry],
        records: Mapping[str, RoundRecord],
        write: Callable[[TypedEntry], None],
    ) -> None:
        self._journal, self._records, self._write = journal, records, write
        self._closed: set[tuple[str, float]] = set()
        self._corrected: dict[str, object] = {}

    def catch_up(self, state: State, tasks: Mapping[TaskKey, TaskRules]) -> None:
        clock = state.clock(now := time.time())
        for started in (each for each in clock.started_rounds if each.start <= now):
            record = self._records[started.name]
            if now < started.last:
                timed = state.spec.timed.items()
                self._enter(
                    state, started, {p.home: s for s, p in timed if now < started.deadline(p.home)}
                )
            elif (started.name, started.last) not in self._closed:
                traced = self._traced(
                    state, started, is_cleared=started in clock.started_rounds[: clock.cleared]
                )
                self._enter(state, started, traced | record.seats)
                self._closed.add((started.name, started.last))
            for rules in (each for each in tasks.values() if each.round == started.name):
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

    def _record_rules(self, record: RoundRecord, rules: TaskRules) -> None:
        if (old := record.tasks.get(rules.name)) != rules:
            about = {"round": rules.round, "task": rules.name}
            reason = rules.reason if old else None
            self._write(RulesRecorded(**about, rules=asdict(rules), reason=reason or None))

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
        """The seats, by home, of those who show traces of having been in a round that is over."""
        timed = {place.home: seat for seat, place in state.spec.timed.items()}
        known, active = set(), {}
        for entry in self._journal:
            if (home := entry.get("home", TRIALS)) != TRIALS and entry["at"] < started.deadline(
                home
            ):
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
            pin = (
                store.pinned(name) if store.has(name := share.pin_name(started, deadline)) else None
            )
            if pin or (home in timed and not is_cleared):
                frozen[home] = pin.seat if pin else timed[home]
            if store.latest(by=deadline) or (pin and pin.files):
                known.add(home)
        had_history = any(share.store_of(home).latest(by=started.deadline(home)) for home in frozen)
        return active | {h: seat for h, seat in frozen.items() if h in known or not had_history}


def _fingerprints(round: Path) -> Iterator[str]:
    """Those of the files that seats copy into the homes. A statement that is a notebook is one."""
    for task in fresh.path(round).glob("*/"):
        paths = sorted(listing(task / "starter"), key=lambda path: path.count("/"))[:MOST_FILES]
        for file in (*(task / "starter" / p for p in paths), *task.glob("[sS]tatement.*ipynb")):
            with file.open("rb") as content:
                yield fingerprint(file.name, content)
