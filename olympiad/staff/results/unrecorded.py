"""The record of a round that an earlier release collected, whose journal has none. Pure.

The entrants come from the collection and the hand-ins, and the tasks' rules from the event folder.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from olympiad.errors import BadInput
from olympiad.marshal.clock.model.orders import ResetHomes
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import TRIALS, Ran, Scored
from olympiad.marshal.grading.model.jury_entries import Finding, HomeExamined
from olympiad.marshal.grading.model.round_record import Entered, RulesRecorded
from olympiad.marshal.grading.model.standings import terms
from olympiad.marshal.journal.model.entries import Login
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.typed_entry import TypedEntry
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import listed
from olympiad.staff.collect.manifest import Manifest


def record_of(
    started: StartedRound,
    manifest: Manifest,
    tasks: Sequence[TaskRules],
    book: Gradebook,
    journal: Sequence[Entry],
    *,
    is_practice: bool,
) -> Iterator[TypedEntry]:
    """The entries that the steward of today would have written. `tasks` are the round's."""
    round = started.name
    if lacking := book.tasks_handed_in(round) - {rules.name for rules in tasks}:
        files = listed(f"tasks/{round}/{name}/task.yaml" for name in sorted(lacking))
        raise BadInput(
            f"{round} was collected by an earlier release, which kept no task's rules. Run this in "
            f"the event folder, or name it with --cwd. It needs {files}"
        )
    receipts = (each.receipt for each in book.hand_ins.values())
    seats = {it.home: it.seat for it in receipts if it.round == round and it.home != TRIALS}
    # The manifest has the roster as it was on the day of collecting, so a seat from a receipt is
    # preferred.
    for seat, each in manifest.entrants.items():
        home = each.home or seat
        seats[home] = seats.pop(home, seat)
    came = _homes_logged_in(journal, started)
    yield Entered(round=round, seats=seats, practice=is_practice)
    for rules in tasks if round in book.grading or book.tasks_handed_in(round) else ():
        rules = _as_graded(rules, journal)
        yield RulesRecorded(round=round, task=rules.name, rules=rules.stored())
        for home, seat in seats.items() if round in book.grading else ():
            frozen = book.from_frozen_home(rules.key, home)
            nothing = Finding.NOTHING if home in came else Finding.ABSENT
            yield HomeExamined(
                seat=seat,
                home=home,
                round=round,
                task=rules.name,
                terms=terms(rules, started.deadline(home)),
                found=Finding.WORK if frozen else nothing,
                hand_in=frozen[-1].id if frozen else None,
            )


def _as_graded(rules: TaskRules, journal: Sequence[Entry]) -> TaskRules:
    """The rules with the digests of the task's last run and last score in the journal.

    That is the version of the task that counts.
    """
    digests = {
        entry["kind"]: entry["digest"]
        for entry in journal
        if "digest" in entry and (entry.get("round"), entry.get("task")) == rules.key
    }
    return replace(rules, data=digests.get(Ran.kind, ""), scorer=digests.get(Scored.kind, ""))


def _homes_logged_in(journal: Sequence[Entry], started: StartedRound) -> set[str]:
    """The homes that were logged in to for a round.

    A login lasts until a reset, so one from before the round may count.
    """
    resets = (it["at"] for it in journal if ResetHomes.matches(it) and it["at"] <= started.start)
    since, logins = max(resets, default=0), filter(Login.matches, journal)
    return {each["home"] for each in logins if since <= each["at"] < started.deadline(each["home"])}
