"""The gradebook: each round's record, hand-ins and rulings, as a fold over the journal. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from olympiad.marshal.grading.model import grading_entries as kinds
from olympiad.marshal.grading.model import jury_entries, round_record
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.jury_entries import Counted, HomeExamined
from olympiad.marshal.grading.model.round_record import RoundRecord
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules

Whose = tuple[TaskKey, str]
"""A task and a home."""
_KINDS = {*kinds.KINDS, *jury_entries.KINDS, *round_record.KINDS}


class Gradebook:
    def __init__(self, journal: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self.rounds = defaultdict[str, RoundRecord](RoundRecord)
        self.hand_ins: dict[str, HandIn] = {}
        self.choices: dict[Whose, int | str] = {}
        self.overrulings: dict[Whose, list[Entry]] = {}
        self.countings: dict[Whose, list[Entry]] = {}
        """Each time that the jury chose which hand-in counts."""
        self.findings: dict[Whose, Entry] = {}
        """What was found when their frozen home was last examined."""
        self.grading: dict[str, bool] = {}
        """By each round that `grade` was run for, whether that is still at work."""
        self.last_run: dict[str, int] = {}
        """By home, the place among the entries of its latest run."""
        self.changes = Counter[str]()
        """By home."""
        self._made: dict[Whose, list[HandIn]] = {}
        for entry in journal:
            if entry["kind"] in _KINDS:
                self.add(entry)

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        task, home = (entry["round"], entry.get("task", "")), entry.get("home", "")
        self.changes[home] += 1
        match entry["kind"]:
            case kinds.HandedIn.kind:
                new = HandIn(entry["id"], entry["at"], kinds.HandedIn.read(entry))
                self.hand_ins[new.id] = new
                self._made.setdefault((task, home), []).append(new)
            case kinds.Chosen.kind:
                self.choices[task, home] = entry["number"]
            case kinds.Overruled.kind:
                self.overrulings.setdefault((task, home), []).append(entry)
            case Counted.kind:
                self.countings.setdefault((task, home), []).append(entry)
            case HomeExamined.kind:
                self.findings[task, home] = entry
            case kind if kind in round_record.KINDS:
                self.rounds[task[0]].add(entry)
            case kinds.Rerun.kind:
                for each in self.hand_ins.values():
                    if each.task == task and entry.get("hand_in", each.id) == each.id:
                        each.valid_from = len(each.history)
                        each.history.append(entry)
            case kinds.GradingBegun.kind | kinds.GradingEnded.kind:
                self.grading[task[0]] = begins = kinds.GradingBegun.matches(entry)
                for each in self.hand_ins.values():
                    if begins and each.receipt.round == task[0]:
                        each.faults_from = len(each.history)
            case _ if known := self.hand_ins.get(entry["hand_in"]):  # Damage may have taken it.
                known.history.append(entry)
                if kinds.Ran.matches(entry):
                    self.last_run[home] = len(self.entries)

    def made(self, task: TaskKey, home: str) -> list[HandIn]:
        """What they handed in themselves."""
        return [each for each in self._made.get((task, home), ()) if not each.is_frozen]

    def from_frozen_home(self, task: TaskKey, home: str) -> list[HandIn]:
        """All that was ever taken from their home, at one deadline or another."""
        return [each for each in self._made.get((task, home), ()) if each.is_frozen]

    def candidates(self, task: TaskKey, home: str) -> list[HandIn]:
        """Those, or else the work in their frozen home; and whatever the jury chose to count."""
        found = self.hand_ins.get(self.findings.get((task, home), {}).get("hand_in", ""))
        own, ruled = self.made(task, home) or [*filter(None, [found])], self.ruled(task, home)
        return [ruled, *own] if ruled and ruled not in own else own

    def is_superseded(self, made: HandIn) -> bool:
        """Whether it came from a frozen home, and something later has taken its place."""
        return made.is_frozen and made not in self.candidates(made.task, made.receipt.home)

    def being_graded(self) -> list[str]:
        """The rounds that `grade` is at work on."""
        return [name for name, is_on in self.grading.items() if is_on]

    def attempts_left(self, rules: TaskRules, home: str) -> int:
        made = self.made(rules.key, home)
        used = sum(each.verdict(rules) is not Verdict.FAULT for each in made)
        return max(0, rules.attempts - used)

    def chosen(self, task: TaskKey, home: str) -> HandIn | None:
        number = self.choices.get((task, home))
        return next((each for each in self.made(task, home) if each.receipt.number == number), None)

    def ruled(self, task: TaskKey, home: str) -> HandIn | None:
        """The hand-in that the jury chose to count."""
        given = self.countings.get((task, home))
        return self.hand_ins.get(given[-1].get("hand_in", "")) if given else None

    def counting(self, rules: TaskRules, home: str) -> HandIn | None:
        """The hand-in that counts.

        It is the jury's choice, or else their own, or else the best by live score, or else the
        last that was scored, or else the last.
        """

        def merit(each: HandIn) -> tuple[bool, float, bool, int]:
            result = each.result(rules) or {}
            live = result.get("live")
            is_scored = "final" in result
            return live is not None, rules.sign * (live or 0), is_scored, each.receipt.number

        best = max(self.candidates(rules.key, home), key=merit, default=None)
        return self.ruled(rules.key, home) or self.chosen(rules.key, home) or best

    def tasks_handed_in(self, round: str) -> set[str]:
        """The round's tasks for which any entrant has a hand-in."""
        return {task[1] for task, home in self._made if task[0] == round and home != kinds.TRIALS}

    def ranked_tasks(self, round: str) -> list[TaskRules]:
        """The round's tasks that have a column in the results, in the order of their names."""
        record, overruled = self.rounds[round], {task for task, _ in self.overrulings}
        return [
            rules
            for name, rules in sorted(record.tasks.items())
            if name not in record.annulled
            and (rules.submit or rules.target is not None or rules.key in overruled)
        ]

    def overruled(self, task: TaskKey, home: str) -> Entry | None:
        given = self.overrulings.get((task, home))
        return given[-1] if given and not isinstance(given[-1]["score"], str) else None
