"""What the steward keeps up to date entry by entry equals a plain pass over every hand-in.

The plain passes are written out here. Costs are tested by counting work, and never by timing it.
"""

import time
from collections import Counter
from dataclasses import asdict, replace
from math import inf
from random import Random
from types import SimpleNamespace

import pytest

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading import folders
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins import budget
from olympiad.marshal.grading.jury.reports import Reports
from olympiad.marshal.grading.model import grading_entries as kinds
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import TRIALS, Verdict
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.jury_entries import Counted, HomeExamined
from olympiad.marshal.grading.model.round_record import Entered, RulesRecorded
from olympiad.marshal.grading.model.standings import table_of
from olympiad.marshal.grading.runs import placement
from olympiad.marshal.grading.runs.blame import Blame
from olympiad.marshal.grading.runs.queue import Queue, Rounds
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.task_rules import TaskRules
from tests.marshal.grading.conftest import ANNA

HOMES, ROUNDS = "abcd", ("one", "two")
TASKS = [
    TaskRules("one", "ran", submit=("a",), run="a", baseline=0, target=1),
    TaskRules("one", "as it is", submit=("a",), baseline=0, target=1),
    TaskRules("two", "ran", submit=("a",), run="a", baseline=0, target=1),
]


class Contest:
    """A steward's gradebook, and one method for each thing that can happen to it."""

    def __init__(self, book, random):
        self.book, self.random, self.current = book, random, "one"
        for round in ROUNDS:
            book.write(Entered(round=round, seats={home: home for home in HOMES}, practice=False))
        for rules in TASKS:
            self._push(rules)

    def hand_in(self):
        rules, home = self.random.choice(TASKS), self.random.choice([*HOMES, TRIALS])
        trial = self.random.choice(["starter", "best"]) if home == TRIALS else None
        self._receive(rules, home, len(self.book.made(rules.key, home)) + 1, trial=trial)

    def examine_a_frozen_home(self):
        rules, home = self.random.choice(TASKS), self.random.choice(HOMES)
        id = self.random.choice([self._receive(rules, home, 0), None])
        found = "work" if id else "incomplete"
        self.book.write(HomeExamined(**_about(rules, home), terms="", found=found, hand_in=id))

    def end_a_step(self):
        if not (due := [*plain_due(self).values()]):
            return
        step, pick = self.random.choice(due), self.random.choice
        receipt = step.hand_in.receipt
        about = _about(step.rules, receipt.home) | {"number": receipt.number}
        about["hand_in"] = step.hand_in.id
        if self.random.random() < 0.1:
            entry = kinds.Interrupted(**about, why="", counts=True)
        elif not step.scores:
            verdict = pick(["ran", "ran", "ran", "error", "fault"])
            entry = kinds.Ran(**about, digest=step.digest, verdict=verdict)
        else:
            scored = {"verdict": "scored", "final": pick([0, 0.5]), "live": pick([None, 0, 1])}
            end = pick([scored, {"verdict": "fault"}, {"verdict": "fault", "rejection": "bad"}])
            entry = kinds.Scored(**about, digest=step.digest, of=step.scores, **end)
        self.book.write(entry, step.name)

    def choose(self):
        about = _about(self.random.choice(TASKS), self.random.choice(HOMES))
        self.book.write(kinds.Chosen(**about, number=self.random.choice([1, 2, "the best"])))

    def rule_on_one(self):
        if every := [it for it in self.book.hand_ins.values() if it.receipt.home != TRIALS]:
            made = self.random.choice(every)
            about = {
                name: getattr(made.receipt, name) for name in ("seat", "home", "round", "task")
            }
            rulings = (
                kinds.Rerun(**about, what="", hand_in=made.id),
                Counted(**about, number=made.receipt.number, hand_in=made.id),
                Counted(**about, number="withdrawn"),
            )
            self.book.write(self.random.choice(rulings))

    def rerun_a_task(self):
        round, task = self.random.choice(TASKS).key
        self.book.write(kinds.Rerun(round=round, task=task, what=""))

    def start_or_stop_grading(self):
        kind = self.random.choice([kinds.GradingBegun, kinds.GradingEnded])
        self.book.write(kind(round=self.random.choice(ROUNDS)))

    def correct_a_task(self):
        round, name = self.random.choice(TASKS).key
        changes = [{part: it} for part in ("data", "scorer", "files") for it in ("", "new")]
        change = self.random.choice([*changes, {"better": "lower"}, {"better": "higher"}])
        self._push(replace(self.book.rounds[round].tasks[name], **change))

    def take_a_task_off_the_share(self):
        gone = self.random.choice(TASKS).key
        self.book.tasks = {key: rules for key, rules in self.book.tasks.items() if key != gone}

    def change_the_round(self):
        self.current = self.random.choice([*ROUNDS, None])

    def _push(self, rules):
        self.book.tasks = self.book.tasks | {rules.key: rules}
        self.book.write(RulesRecorded(round=rules.round, task=rules.name, rules=asdict(rules)))

    def _receive(self, rules, home, number, **trial):
        receipt = kinds.HandedIn(**_about(rules, home), number=number, sha256="", size=0, **trial)
        self.book.write(receipt, id := f"hand-in-{self.book.revision}", self.random.random())
        return id


def _about(rules, home):
    return {"seat": home, "home": home, "round": rules.round, "task": rules.name}


@pytest.fixture(params=range(8))
def moments(request, tmp_path, monkeypatch):
    """One seeded contest, given first as it begins and then after every few things that happen."""
    monkeypatch.setattr(share, "OWN", tmp_path)
    monkeypatch.setattr("os.fsync", lambda _: None)
    contest = Contest(Book(Journal(tmp_path / "journal")), random := Random(request.param))
    happenings = [name for name in vars(Contest) if name[0] != "_"]
    happenings += ["hand_in"] * 6 + ["end_a_step"] * 25 + ["correct_a_task"]

    def moments():
        for _ in range(150):
            yield contest
            for name in random.choices(happenings, k=random.randint(1, 3)):
                getattr(contest, name)()

    return moments()


def graded_hand_ins(book):
    every = book.hand_ins.values()
    return [each for each in every if not each.is_frozen or each in book.candidates(*each.whose)]


def plain_due(contest):
    book, due = contest.book, {}
    for each in graded_hand_ins(book):
        if (rules := book.tasks.get(each.task)) and (step := each.next_step(rules)):
            is_wanted = rules.round == contest.current or book.grading.get(rules.round)
            is_wanted = is_wanted or each.was_ordered_again
            if not step.reason if each.receipt.home == TRIALS else is_wanted:
                due[step.name] = step
    return due


def plain_order(book, waiting, ahead):
    ahead, keyed = Counter(ahead), []
    for step in sorted(waiting, key=lambda step: (bool(step.reason), step.hand_in.at)):
        home = step.hand_in.receipt.home
        keyed.append(((ahead[home], book.last_run.get(home, -inf)), step))
        ahead[home] += 1
    return [step for _, step in sorted(keyed, key=lambda pair: pair[0])]


def plain_counting(book, rules, home):
    def merit(each):
        live, final = map((each.result(rules) or {}).get, ("live", "final"))
        return live is not None, rules.sign * (live or 0), final is not None, each.receipt.number

    best = max(book.candidates(rules.key, home), key=merit, default=None)
    return book.ruled(rules.key, home) or next(iter(book.all_chosen(rules, home)), best)


def test_the_queue_has_the_steps_that_are_due_in_their_order(moments):
    contest, random = next(moments), Random(0)
    book, queue, longest = contest.book, Queue(contest.book), 0

    def line_of(step):
        priority = str(book.grading.get(step.rules.round, False))
        return placement.Line("", priority, scores=bool(step.scores))

    for _ in moments:
        active = frozenset({contest.current, *book.being_graded()})
        queue.refresh(Rounds(active, frozenset(book.grading), None), line_of, book.being_graded())
        due = plain_due(contest)
        assert queue.due == due
        assert queue.lines.keys() == {*map(line_of, due.values())}
        assert {*filter(queue.has_any_of, ROUNDS)} == {step.rules.round for step in due.values()}
        begun, full = {name for name in due if random.random() < 0.2}, random.choice(HOMES)
        ahead = Counter(due[name].hand_in.receipt.home for name in begun)
        waiting = [
            it for it in due.values() if it.name not in begun and it.hand_in.whose[1] != full
        ]
        for line in queue.lines:
            order = plain_order(book, [step for step in waiting if line_of(step) == line], ahead)
            assert [*queue.in_turn(line, begun, ahead, full.__eq__)] == order
            longest = max(longest, len(order))
    assert longest > 3


def test_the_standings_and_the_progress_are_those_of_a_new_fold(moments):
    def table(book):
        rows = table_of(book, [StartedRound(name, 0, 1) for name in ROUNDS]).rows
        return [[replace(it, hand_in=it.hand_in and it.hand_in.id) for it in r.marks] for r in rows]

    for contest in moments:
        book = contest.book
        assert table(book) == table(Gradebook(book.journal.entries))
        tasks = book.rounds["one"].tasks
        for rules in tasks.values():
            assert all(book.counting(rules, h) is plain_counting(book, rules, h) for h in HOMES)

        lookup = SimpleNamespace(book=book, started=lambda name: StartedRound(name, 0, 1))
        running = dict.fromkeys([*book.hand_ins][::7], "worker")
        grader = SimpleNamespace(running=running, holdup="", why_seats_are_needed=lambda: None)
        assert Reports(lookup, grader, None).progress("one")["verdicts"] == Counter(
            "running" if each.id in running else each.verdict(tasks[each.receipt.task])
            for each in graded_hand_ins(book)
            if each.receipt.round == "one" and each.receipt.home != TRIALS
        )


def test_no_fault_is_left_that_a_review_of_everything_would_excuse(moments):
    blame = Blame(book := next(moments).book)
    for _ in moments:
        before = None
        while before != book.revision:
            before = book.revision
            blame.review_faults()
        Blame(book).review_faults()
        assert book.revision == before
    assert any(entry.get("verdict") == Verdict.INVALID_OUTPUT for entry in book.journal.entries)


def test_every_entrant_whose_runs_are_over_the_budget_is_found(moments, monkeypatch):
    book, random, asked = next(moments).book, Random(0), []
    allowance = SimpleNamespace(runs=0)
    monkeypatch.setattr(budget, "_allowance", lambda *_: allowance.runs)
    monkeypatch.setattr(budget.RunBudget, "_size", lambda *_: 1)
    monkeypatch.setattr(budget.RunBudget, "_droppable", lambda _, it, home, __: (it.key, home))
    monkeypatch.setattr(budget.RunBudget, "_free", lambda _, __, whose: asked.append(whose))
    enforcer = budget.RunBudget(SimpleNamespace(state=SimpleNamespace(spec=None)), book)
    for contest in moments:
        contest.hand_in()
        allowance.runs, asked[:] = random.randint(0, 4), []
        enforcer.enforce()
        runs = Counter(
            each.whose
            for each in book.hand_ins.values()
            for _ in filter(kinds.Ran.matches, each.history)
            if each.task in book.tasks
        )
        assert sorted(asked) == sorted(whose for whose in runs if runs[whose] > allowance.runs)


@pytest.fixture
def one_task(tmp_path, monkeypatch):
    """A task that is scored as it is, and a way to give a home a hand-in with some result."""
    monkeypatch.setattr(share, "OWN", tmp_path)
    contest = Contest(book := Book(Journal(tmp_path / "journal")), Random(0))
    rules = TASKS[1]

    def scored(home, **end):
        id = contest._receive(rules, home, number := len(book.made(rules.key, home)) + 1)
        about = _about(rules, home) | {"number": number, "hand_in": id, "of": id, "digest": ""}
        book.write(kinds.Scored(**about, **end))
        return book.hand_ins[id]

    return book, rules, scored


def test_the_best_hand_in_follows_a_correction_of_which_way_is_better(one_task):
    book, rules, scored = one_task
    low, high = (scored("a", verdict="scored", live=it, final=it) for it in (0, 1))
    assert book.counting(rules, "a") is high
    assert book.counting(replace(rules, better="lower"), "a") is low


def test_old_faults_are_excused_when_another_entrants_score_proves_the_scorer(one_task):
    book, rules, scored = one_task
    faults = [scored(home, verdict="fault", rejection="bad") for home in "ab"]
    (blame := Blame(book)).review_faults()
    assert {each.verdict(rules) for each in faults} == {Verdict.FAULT}
    scored("c", verdict="scored", final=1)
    blame.review_faults()
    assert {each.verdict(rules) for each in faults} == {Verdict.INVALID_OUTPUT}


def counting_calls(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(1) or real(*given))
    return calls


@pytest.mark.parametrize("entrants", [20, 200])
def test_a_result_costs_as_little_in_a_large_hall_as_in_a_small_one(graded, monkeypatch, entrants):
    graded.push({"task.yaml": "submit: out.csv"})
    book, homes = graded.grading.book, [f"home-{number}" for number in range(entrants)]
    (rules,) = book.tasks.values()
    book.write(Entered(round="practice", seats=dict.fromkeys(homes, ANNA), practice=True))
    for home in homes:
        for number in (1, 2, 3):
            folders.of_hand_in(id := f"{home}-{number}").mkdir(parents=True)
            receipt = kinds.HandedIn(**_about(rules, home), number=number, sha256="", size=0)
            book.add(receipt.stored() | {"id": id, "at": time.time()})
    graded.settle()
    graded.grading.standings()

    class NeverRead(list):
        __iter__ = __reversed__ = None

    book.journal.entries = NeverRead(book.journal.entries)
    looks = counting_calls(monkeypatch, HandIn, "live")
    queued = counting_calls(monkeypatch, placement.Line, "__new__")
    graded.scores(0.5)
    assert graded.progress()["verdicts"] == {"scored": 1, "waiting": 3 * entrants - 1}
    graded.attempts()
    assert (len(graded.jobs), len(looks), len(queued)) == (16, 6, 2)

    graded.grading.standings()
    assert len(looks) - 6 == entrants  # Only the hand-in that counts.
