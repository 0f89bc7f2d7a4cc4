"""The record of a round: who entered it, and which tasks it had under which rules. Pure.

The steward writes it into the journal while the round runs. Collections and results go by it, so
that they do not change when the roster or the event folder is edited afterwards.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.journal.model.typed_entry import StaffAction, TypedEntry, kinds_among
from olympiad.marshal.results.model.entries import RulebookRecorded
from olympiad.marshal.results.model.rulebook import Rulebook
from olympiad.marshal.tasks.model.task_rules import TaskRules


class Entered(TypedEntry):
    """People have entered a round. A later entry of this kind adds more, and none removes any."""

    kind = "entrants"
    sentence = "Entrants recorded"
    round: str
    seats: Mapping[str, str]
    """The seat of each entrant, by home."""
    practice: bool


class RulesRecorded(StaffAction):
    kind = "task rules"
    sentence = "{round}/{task}: rules recorded"
    round: str
    task: str
    rules: Mapping[str, Any]


class StartersRecorded(TypedEntry):
    kind = "starters"
    sentence = "Starters recorded"
    round: str
    fingerprints: Sequence[str]


class Annulled(StaffAction):
    kind = "annul"
    sentence = "{round}/{task} taken out of the results"
    round: str
    task: str


class AnnulmentUndone(StaffAction):
    kind = "annul undone"
    sentence = "{round}/{task} put back into the results"
    round: str
    task: str


KINDS = kinds_among(globals().values(), TypedEntry)


@dataclass
class RoundRecord:
    seats: dict[str, str] = field(default_factory=dict)
    """The seat of each entrant, by home, in the order in which they took their seats."""
    practice: bool | None = None
    """Whether it is a practice round, or None until the entrants are recorded."""
    tasks: dict[str, TaskRules] = field(default_factory=dict)
    """The latest rules of every graded task that the round has ever had."""
    rulebook: Rulebook | None = None
    """The round's rulebook, or None for a round that an earlier release held."""
    rulebook_changes: list[Entry] = field(default_factory=list)
    """Each time that the staff changed the rulebook after the round."""
    starters: set[str] = field(default_factory=set)
    """The fingerprints of every file that was handed out, before and after corrections."""
    annulled: set[str] = field(default_factory=set)
    changes: list[Entry] = field(default_factory=list)
    """The entries that changed a task's rules or annulled it."""

    def rulebook_after(self, given: Rulebook) -> Rulebook:
        """What the record would hold if the round took up those rules."""
        return given.following(self.rulebook).among(self.seats)

    def add(self, entry: Entry) -> None:
        match entry["kind"]:
            case Entered.kind:
                earlier = {h: seat for h, seat in self.seats.items() if h not in entry["seats"]}
                self.seats, self.practice = earlier | entry["seats"], entry["practice"]
            case StartersRecorded.kind:
                self.starters.update(entry["fingerprints"])
            case RulesRecorded.kind:
                self.changes += [entry] if entry["task"] in self.tasks else []
                self.tasks[entry["task"]] = TaskRules.read(entry["rules"])
            case RulebookRecorded.kind:
                self.rulebook = Rulebook.read(entry["rulebook"])
                self.rulebook_changes += [entry] if "reason" in entry else []
            case Annulled.kind:
                self.annulled.add(entry["task"])
                self.changes.append(entry)
            case AnnulmentUndone.kind:
                self.annulled.discard(entry["task"])
                self.changes.append(entry)


def homes_meant(who: str, seats: Mapping[str, str], places: Mapping[str, Place]) -> list[str]:
    """The homes of the entrants that the staff may mean by `who`, which is a home or a seat.

    `seats` has each entrant's seat in the round, by home, and `places` is the hall of today. A seat
    means both those who had it in the round and the entrant who has it now.
    """
    today = places[who].home if who in places else None
    return [home for home, seat in seats.items() if who in (home, seat) or home == today]


def labels(seats: Mapping[str, str]) -> dict[str, str]:
    """A distinct name for each home, for folders and pages.

    It is the name of their seat. If several people had one seat, the last of them keeps its name,
    and those before are `seat-07-earlier`, `seat-07-earlier-2` and so on.
    """
    later, named = Counter[str](), {}
    for home, seat in reversed([*seats.items()]):
        named[home] = seat + "-earlier" * (later[seat] > 0) + f"-{later[seat]}" * (later[seat] > 1)
        later[seat] += 1
    return {home: named[home] for home in seats}
