"""The gradebook: every hand-in, choice and overruling, as a fold over the journal. Pure."""

from collections import Counter
from collections.abc import Iterable

from olympiad.marshal.model import grading_entries as kinds
from olympiad.marshal.model.grading_entries import Verdict
from olympiad.marshal.model.hand_in import HandIn
from olympiad.marshal.model.journal import Entry
from olympiad.marshal.model.task_rules import TaskKey, TaskRules

Whose = tuple[TaskKey, str]
"""A task and a home."""


class Gradebook:
    def __init__(self, journal: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self.hand_ins: dict[str, HandIn] = {}
        self.choices: dict[Whose, int | str] = {}
        self.overrulings: dict[Whose, list[Entry]] = {}
        self.grading: dict[str, bool] = {}
        """By each round that `grade` was run for, whether that is still at work."""
        self.last_run: dict[str, int] = {}
        """By home, the place among the entries of its latest run."""
        self.changes = Counter[str]()
        """By home."""
        self._made: dict[Whose, list[HandIn]] = {}
        for entry in journal:
            if entry["kind"] in kinds.KINDS:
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

    def candidates(self, task: TaskKey, home: str) -> list[HandIn]:
        """Those, or else what was last taken from their frozen home."""
        return self.made(task, home) or self._made.get((task, home), [])[-1:]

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

    def counting(self, rules: TaskRules, home: str) -> HandIn | None:
        """The one that they chose, or else the best by live score, or else the last."""

        def merit(each: HandIn) -> tuple[bool, float, int]:
            live = each.score(rules, "live")
            return live is not None, rules.sign * (live or 0), each.receipt.number

        best = max(self.candidates(rules.key, home), key=merit, default=None)
        return self.chosen(rules.key, home) or best

    def overruled(self, task: TaskKey, home: str) -> Entry | None:
        given = self.overrulings.get((task, home))
        return given[-1] if given and not isinstance(given[-1]["score"], str) else None
