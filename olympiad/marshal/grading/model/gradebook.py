"""The gradebook: each round's record, hand-ins and rulings, as a fold over the journal. Pure.

Nearly every entry is about one entrant's work on one task. The gradebook notes which work each
entry changed, so that its readers need not look at the rest again: see `Changes` and `Summary`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from olympiad.marshal.grading.model import grading_entries as kinds
from olympiad.marshal.grading.model import jury_entries, round_record
from olympiad.marshal.grading.model.counting import Summary, summarise
from olympiad.marshal.grading.model.grading_budget import can_be_tried
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.jury_entries import Counted, HomeExamined
from olympiad.marshal.grading.model.round_record import RoundRecord
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.marking.model import entries as marking
from olympiad.marshal.results.model import entries as results
from olympiad.marshal.results.model.points import is_scaled
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import CHOSEN, TaskKey, TaskRules

Whose = tuple[TaskKey, str]
"""A task and a home, which together name one entrant's work on one task."""
MOST_TRIALS = 100
"""For each contestant and task. Each trial adds lines to the journal."""
_KINDS = {*kinds.KINDS, *jury_entries.KINDS, *round_record.KINDS, *marking.KINDS, *results.KINDS}


class Gradebook:
    def __init__(self, journal: Iterable[Entry] = ()) -> None:
        self.revision = 0
        """How many entries have been added."""
        self.rounds = defaultdict[str, RoundRecord](RoundRecord)
        self.hand_ins: dict[str, HandIn] = {}
        self.choices: dict[Whose, list[int]] = {}
        """The numbers of the hand-ins that each contestant chose to count."""
        self.marks: dict[Whose, list[Entry]] = {}
        """Each mark that the jury gave by hand."""
        self.appeals: dict[Whose, list[Entry]] = {}
        """Each appeal, and each answer to one."""
        self.seals: list[Entry] = []
        self.overrulings: dict[Whose, list[Entry]] = {}
        self.countings: dict[Whose, list[Entry]] = {}
        """Each time that the jury chose which hand-in counts."""
        self.findings: dict[Whose, Entry] = {}
        """What was found when their frozen home was last examined."""
        self.grading: dict[str, bool] = {}
        """For each round that `grade` was started for, whether that is still at work."""
        self.last_run: dict[str, int] = {}
        """By home, the revision at which its latest run ended."""
        self.last_trial: dict[str, int] = {}
        """By home, the revision at which it last asked for a trial or had a run on public data."""
        self.entries_about = Counter[str]()
        """By home. Those that are about no home are counted under the empty name.

        Marks and those about a final set are left out, since a panel can see this change.
        """
        self.changed: dict[Whose, int] = {}
        """The revision at which each work last changed. The latest change is last."""
        self._made: dict[Whose, list[HandIn]] = {}
        self._frozen: dict[Whose, list[HandIn]] = {}
        self._trials: dict[Whose, list[HandIn]] = {}
        self._summaries: dict[Whose, tuple[object, Summary]] = {}
        for entry in journal:
            if entry["kind"] in _KINDS:
                self.add(entry)

    def add(self, entry: Entry) -> None:
        self.revision += 1
        task, home = (entry["round"], entry.get("task", "")), entry.get("home", "")
        is_hidden = (data_set := entry.get("data_set")) == DataSet.FINAL
        self.entries_about[home] += not (is_hidden or entry["kind"] == marking.Marked.kind)
        changed = [(task, home)] if home else []
        match entry["kind"]:
            case kinds.Ran.kind | kinds.Scored.kind | kinds.Interrupted.kind | kinds.Undecided.kind:
                # The hand-in's own entry may have been lost to damage.
                if known := self.hand_ins.get(entry["hand_in"]):
                    known.add(entry)
                    changed = [known.whose]
                    if entry["kind"] in (kinds.Ran.kind, kinds.Undecided.kind):
                        served = self.last_trial if data_set == DataSet.PUBLIC else self.last_run
                        served[home] = self.revision
            case kinds.Tried.kind:
                new = HandIn(entry["id"], entry["at"], kinds.Tried.read(entry))
                self.hand_ins[new.id], self.last_trial[home] = new, self.revision
                self._trials.setdefault(new.whose, []).append(new)
            case kinds.HandedIn.kind:
                new = HandIn(entry["id"], entry["at"], kinds.HandedIn.read(entry))
                self.hand_ins[new.id] = new
                shelf = self._frozen if new.is_frozen else self._made
                shelf.setdefault(new.whose, []).append(new)
            case kinds.Chosen.kind:
                numbers = entry.get("numbers", [entry["number"]])
                self.choices[task, home] = [each for each in numbers if isinstance(each, int)]
            case marking.Marked.kind:
                self.marks.setdefault((task, home), []).append(entry)
            case marking.Appealed.kind | marking.AppealAnswered.kind:
                self.appeals.setdefault((task, home), []).append(entry)
            case results.Sealed.kind:
                self.seals.append(entry)
            case kinds.Overruled.kind:
                self.overrulings.setdefault((task, home), []).append(entry)
            case Counted.kind:
                self.countings.setdefault((task, home), []).append(entry)
            case HomeExamined.kind:
                self.findings[task, home] = entry
            case kinds.Rerun.kind:
                changed = changed or [whose for whose in self.changed if whose[0] == task]
                for each in (*self.hand_ins_of(*changed), *self.trials(task, home)):
                    if entry.get("hand_in", each.id) == each.id:
                        each.add(entry)
            case kinds.GradingBegun.kind:
                self.grading[task[0]] = True
                changed = [whose for whose in self.changed if whose[0][0] == task[0]]
                for each in self.hand_ins_of(*changed):
                    each.faults_from = len(each.history)
            case kinds.GradingEnded.kind:
                self.grading[task[0]] = False
            case _:
                self.rounds[task[0]].add(entry)
        for whose in changed:
            self.changed.pop(whose, None)
            self.changed[whose] = self.revision

    def made(self, task: TaskKey, home: str) -> Sequence[HandIn]:
        """The hand-ins that the entrant made themselves."""
        return self._made.get((task, home), ())

    def from_frozen_home(self, task: TaskKey, home: str) -> Sequence[HandIn]:
        """Every hand-in that was ever taken from their home, at one deadline or another."""
        return self._frozen.get((task, home), ())

    def trials(self, task: TaskKey, home: str) -> Sequence[HandIn]:
        """The contestant's own trials. They are no hand-ins, and never count."""
        return self._trials.get((task, home), ())

    def hand_ins_of(self, *works: Whose) -> Iterator[HandIn]:
        for whose in works:
            yield from (*self.made(*whose), *self.from_frozen_home(*whose))

    def candidates(self, task: TaskKey, home: str) -> list[HandIn]:
        """The hand-ins that may count, and so are graded.

        Those are the entrant's own or, if they made none, the latest from their frozen home. One
        that the jury chose is always among them.
        """
        found = self.hand_ins.get(self.findings.get((task, home), {}).get("hand_in", ""))
        own, ruled = [*(self.made(task, home) or filter(None, [found]))], self.ruled(task, home)
        return [ruled, *own] if ruled and ruled not in own else own

    def summary(self, rules: TaskRules, home: str) -> Summary:
        """The summary of one entrant's work on a task.

        It is cached until that work or the task's grading changes.
        """
        whose = rules.key, home
        key: tuple[object, ...]
        key = self.changed.get(whose), rules.run, rules.data, rules.scorer, rules.better
        key += rules.counts, rules.choose, rules.marking
        key += (rules.parts, rules.baseline, rules.target, rules.relative) if rules.parts else ()
        if not (known := self._summaries.get(whose)) or known[0] != key:
            ruled, chosen = self.ruled(*whose), self.all_chosen(rules, home)
            summary = summarise(self.candidates(*whose), rules, ruled, chosen)
            known = self._summaries[whose] = key, summary
        return known[1]

    def to_explain(self, rules: TaskRules, home: str) -> HandIn | None:
        """The hand-in that is tried on the public data, to tell its contestant why it failed.

        A task that runs nothing already tells them all, and its hand-ins answer no public question.
        """
        is_possible = rules.is_run and home != kinds.TRIALS
        failed = self.summary(rules, home).last_failed if is_possible else None
        return failed if failed and not failed.is_frozen else None

    def to_try(self, rules: TaskRules, home: str) -> list[HandIn]:
        """What is graded on public data: the home's latest trial, and its latest failure."""
        tried = *self.trials(rules.key, home)[-1:], self.to_explain(rules, home)
        return [each for each in tried if each and can_be_tried(rules)]

    def trials_left(self, rules: TaskRules, home: str) -> int | None:
        """How many more trials a contestant may have, or None if the task cannot be tried."""
        return MOST_TRIALS - len(self.trials(rules.key, home)) if can_be_tried(rules) else None

    def being_graded(self) -> list[str]:
        """The rounds that `grade` is at work on."""
        return [name for name, is_on in self.grading.items() if is_on]

    def attempts_left(self, rules: TaskRules, home: str) -> int:
        made = self.made(rules.key, home)
        used = sum(each.verdict(rules) is not Verdict.FAULT for each in made)
        return max(0, rules.attempts - used)

    def all_chosen(self, rules: TaskRules, home: str) -> list[HandIn]:
        """The hand-ins that the entrant chose to count, as far as the task lets them choose."""
        if rules.counts != CHOSEN or not (numbers := self.choices.get((rules.key, home))):
            return []
        made = {each.receipt.number: each for each in self.made(rules.key, home)}
        return [made[number] for number in numbers if number in made][: rules.choose]

    def ruled(self, task: TaskKey, home: str) -> HandIn | None:
        """The hand-in that the jury chose to count."""
        given = self.countings.get((task, home))
        return self.hand_ins.get(given[-1].get("hand_in", "")) if given else None

    def counting(self, rules: TaskRules, home: str) -> HandIn | None:
        return self.summary(rules, home).counts

    def is_sealed(self, round: str) -> bool:
        """Whether a table with that round has been sealed, so that any change needs a reason."""
        return any(round in seal["rounds"] for seal in self.seals)

    def tasks_handed_in(self, round: str) -> set[str]:
        """The round's tasks for which any entrant has a hand-in."""
        every = self._made.keys() | self._frozen.keys()
        return {task[1] for task, home in every if task[0] == round and home != kinds.TRIALS}

    def ranked_tasks(self, round: str) -> list[TaskRules]:
        """The round's tasks that have a column in the results, in the order of their names."""
        record, overruled = self.rounds[round], {task for task, _ in self.overrulings}
        return [
            rules
            for name, rules in sorted(record.tasks.items())
            if name not in record.annulled
            and (rules.is_ranked or is_scaled(rules) or rules.key in overruled)
        ]

    def overruled(self, task: TaskKey, home: str, part: str | None = None) -> Entry | None:
        """The entry with the jury's own score, unless there is none or it was withdrawn."""
        if given := self.overrulings.get((task, home)):
            given = [entry for entry in given if entry.get("part") == part]
        return given[-1] if given and not isinstance(given[-1]["score"], str) else None


class Changes:
    """Tells one reader of a gradebook whose work has changed since that reader last asked."""

    def __init__(self, book: Gradebook) -> None:
        self._book, self._revision = book, 0
        self._context: object = None

    def take(self, context: object) -> list[Whose]:
        """Return whose work has changed since the last call.

        `context` is whatever else the reader depends on. If that differs from last time, all work
        is returned.
        """
        since, changed = self._revision if context == self._context else 0, self._book.changed
        self._revision, self._context = self._book.revision, context
        return list(takewhile(lambda whose: changed[whose] > since, reversed(changed)))
