"""Points, ranks and what counts, from a journal alone."""

from dataclasses import asdict, replace
from itertools import count

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.grading.model.standings import seats_of, table_of, terms
from olympiad.marshal.tasks.model.task_rules import TaskRules

DAY = StartedRound("day", 0, 100)
SCALE = {"baseline": 0, "target": 1}


class Journal:
    """Everyone's seat is called as their home is. Tasks run nothing, and are scored as they are."""

    def __init__(self, *homes, **tasks):
        self.book, self.entries, self._ids = Gradebook(), [], count()
        self.add("entrants", seats={home: home for home in homes}, practice=False)
        for name, settings in tasks.items():
            self.set(TaskRules("day", name, **{"submit": ("a",)} | settings))

    def add(self, kind, **fields):
        entry = {"id": f"e{next(self._ids)}", "at": 1, "kind": kind, "round": "day"} | fields
        self.book.add(entry)
        self.entries.append(entry)
        return entry["id"]

    def set(self, rules):
        self.add("task rules", task=rules.name, rules=asdict(rules))

    def hand_in(self, home, final=None, live=None, task="one", verdict=None, number=None):
        about = {"seat": home, "home": home, "task": task}
        number = len(self.book.made(("day", task), home)) + 1 if number is None else number
        id = self.add("hand-in", **about, number=number, sha256="", size=0)
        verdict = verdict or ("invalid output" if final is None else "scored")
        scores = {name: it for name, it in {"final": final, "live": live}.items() if it is not None}
        if verdict != "waiting":
            self.add("score", **about, hand_in=id, of=id, digest="", verdict=verdict, **scores)
        return id

    def found(self, home, what, task="one", **more):
        rules = self.book.rounds["day"].tasks[task]
        self.add("frozen home", home=home, task=task, found=what, terms=terms(rules, 100), **more)

    def rows(self, *disqualified):
        return table_of(self.book, [DAY], disqualified).rows

    def table(self, *disqualified):
        return [(row.rank, row.home, row.total) for row in self.rows(*disqualified)]

    def mark(self, home):
        return next(row.marks[0] for row in self.rows() if row.home == home)


@pytest.mark.parametrize(
    ("settings", "raw", "expected"),
    [
        ({"baseline": 0.5, "target": 0.9}, 0.6, 25),
        ({"baseline": 0.5, "target": 0.9}, 0.1, 0),
        ({"baseline": 0.5, "target": 0.9}, 1, 100),
        ({"baseline": -1, "target": 1}, None, 0),
        ({"baseline": 3, "target": 0, "better": "lower"}, 1, 66.67),
        ({"baseline": 3, "target": 0, "better": "lower"}, 1e308, 0),
        ({}, 0.12345678, 0.12345678),
        ({}, None, None),
        ({"better": "lower"}, 2, -2),
        ({"better": "lower"}, 0, 0),
    ],
)
def test_points(settings, raw, expected):
    (journal := Journal("a", one=settings)).hand_in("a", raw)
    assert repr(journal.mark("a").points) == repr(None if expected is None else float(expected))


def test_a_task_alone_is_ranked_by_its_exact_raw_score_and_no_score_comes_last():
    journal = Journal(*"abcdef", one={"better": "lower"})
    for home, loss in {"a": 1e30, "b": 4e-7, "c": 2e-8, "d": None, "f": 4e-7}.items():
        journal.hand_in(home, loss)
    assert journal.table() == [
        (1, "c", -2e-8),
        (2, "b", -4e-7),
        (2, "f", -4e-7),
        (4, "a", -1e30),
        (5, "d", None),
        (5, "e", None),
    ]


def test_a_disqualification_moves_only_those_below_and_by_one_place():
    journal = Journal(*"abcd", one={"better": "lower", "baseline": 9, "target": 1}, two=SCALE)
    for home, loss, accuracy in (("a", 1e30, 0.9), ("b", None, 1), ("c", 7, 0.5), ("d", 5, 0)):
        journal.hand_in(home, loss)
        journal.hand_in(home, accuracy, task="two")
    assert journal.table() == [(1, "b", 100), (2, "a", 90), (3, "c", 75), (4, "d", 50)]
    assert journal.table("a") == [(1, "b", 100), (2, "c", 75), (3, "d", 50), (None, "a", 90)]


def test_totals_add_up_as_printed_so_that_equals_share_a_rank():
    journal = Journal("a", "b", one=SCALE, two=SCALE)
    for home, scores in {"a": (0.001, 0.002), "b": (0.003, 0)}.items():
        for task, score in zip(("one", "two"), scores, strict=True):
            journal.hand_in(home, score, task=task)
    assert journal.table() == [(1, "a", 0.3), (1, "b", 0.3)]


def test_several_tasks_with_no_scale_give_no_ranks():
    (journal := Journal("a", one={}, two={})).hand_in("a", 5)
    assert journal.table() == [(None, "a", None)]


def test_the_absent_come_before_the_disqualified_and_a_jurys_score_makes_someone_present():
    journal = Journal("seat-100", "seat-99", "a", "b", one=SCALE, two=SCALE)
    journal.hand_in("a", 1)
    for task in ("one", "two"):
        journal.found("b", "absent", task)
    journal.found("seat-99", "absent")
    assert [row[:2] for row in journal.table("a")] == [
        (1, "seat-99"),
        (1, "seat-100"),
        (None, "b"),
        (None, "a"),
    ]
    journal.add("overrule", home="b", task="one", score=0.5)
    assert journal.table("a")[0] == (1, "b", 50)


@pytest.mark.parametrize(
    ("better", "hand_ins", "counts"),
    [
        ("higher", [{"final": 1}, {}], 1),
        ("higher", [{"final": 0}, {"verdict": "waiting"}], 1),
        ("higher", [{"final": 1}, {"final": 0.5}, {}], 2),
        ("higher", [{}, {}], 2),
        ("higher", [{"final": 0, "live": 2}, {"final": 1, "live": 1}], 1),
        ("lower", [{"final": 0, "live": 1}, {"final": 1, "live": 2}], 1),
        ("lower", [{"final": 0, "live": 0}, {"final": 1, "live": 0}], 2),
        ("higher", [{"final": 0, "live": -1}, {"final": 1}], 1),
        ("higher", [{"final": 0, "live": 0}, {"final": 1, "live": 0.5}, {}], 2),
    ],
)
def test_what_counts_by_default(better, hand_ins, counts):
    journal = Journal("a", one={"better": better})
    for each in hand_ins:
        journal.hand_in("a", **each)
    assert journal.mark("a").hand_in.receipt.number == counts


@pytest.mark.parametrize("verdict", ["waiting", "fault"])
def test_a_mark_is_provisional_only_while_what_waits_could_change_it(verdict):
    journal, about = Journal("a", one=SCALE), {"home": "a", "task": "one"}
    first = journal.hand_in("a", 1)
    journal.hand_in("a", verdict=verdict)
    assert journal.mark("a").flags == ("provisional",)
    for settling, undoing in (
        (("choice", {"number": 1}), ("choice", {"number": "the best"})),
        (("count", {"hand_in": first}), ("count", {})),
        (("overrule", {"score": 0}), ("overrule", {"score": "withdrawn"})),
    ):
        journal.add(settling[0], **about, **settling[1])
        assert journal.mark("a").is_settled
        journal.add(undoing[0], **about, **undoing[1])
        assert not journal.mark("a").is_settled


def test_a_task_that_cannot_be_handed_in_has_a_column_only_if_the_jury_marks_it():
    bare = {"submit": ()}
    journal = Journal("a", one={}, read=bare, essay=bare, talk=bare | SCALE)
    journal.add("overrule", home="a", task="essay", score=1)
    assert [each.name for each in journal.book.ranked_tasks("day")] == ["essay", "one", "talk"]


def test_the_frozen_home_counts_only_for_someone_who_handed_in_nothing_or_on_the_jurys_word():
    journal, whose = Journal("a", one=SCALE), (("day", "one"), "a")
    book = journal.book
    first, second = (journal.hand_in("a", score, number=0) for score in (0.25, 0.5))

    def now():
        superseded = [id for id, it in book.hand_ins.items() if it not in book.candidates(*whose)]
        return (mark := journal.mark("a")).points, mark.flags, superseded

    journal.found("a", "work", hand_in=second)
    assert now() == (50, ("frozen home",), [first])
    journal.add("count", home="a", task="one", hand_in=second)
    assert (len(book.candidates(*whose)), now()[1]) == (1, ("frozen home", "jury's choice"))
    journal.add("count", home="a", task="one")
    journal.hand_in("a", 1)
    assert now() == (100, (), [first, second])
    journal.add("count", home="a", task="one", hand_in=first)
    assert now() == (25, ("frozen home", "jury's choice"), [second])


def test_a_finding_holds_for_its_own_terms_and_a_loss_is_never_settled():
    journal = Journal("a", one=SCALE | {"output": "a"})
    rules = journal.book.rounds["day"].tasks["one"]
    assert (journal.mark("a").verdict, journal.mark("a").is_settled) == ("nothing", False)
    journal.found("a", "too large")
    assert (journal.mark("a").verdict, journal.mark("a").flags) == ("too large", ("frozen home",))
    assert not table_of(journal.book, [replace(DAY, own={"a": 101})]).rows[0].marks[0].is_settled
    for change in ({"size": 1}, {"submit": ("b",)}, {"run": "b"}, {"output": "b"}):
        journal.set(replace(rules, **change))
        assert not journal.mark("a").is_settled
    journal.set(rules)
    journal.found("a", "lost")
    assert not journal.mark("a").is_settled
    journal.add("count", home="a", task="one", hand_in=journal.hand_in("a", 1, number=0))
    assert (journal.mark("a").verdict, journal.mark("a").is_settled) == ("scored", True)


def test_a_fault_uses_no_attempt_and_none_are_left_when_the_limit_is_lowered():
    journal = Journal("a", one={"attempts": 3})
    for verdict in ("scored", "fault", "invalid output"):
        journal.hand_in("a", verdict=verdict)
    rules = journal.book.rounds["day"].tasks["one"]
    left = [journal.book.attempts_left(replace(rules, attempts=n), "a") for n in (3, 2, 1)]
    assert left == [1, 0, 0]


def test_a_rerun_voids_only_the_results_that_it_names():
    journal = Journal("a", "b", one=SCALE, two=SCALE)
    hers, _ = (journal.hand_in(home, 1) for home in "ab")
    journal.hand_in("a", 0.5, task="two")
    journal.add("rerun", task="one", hand_in=hers)
    assert journal.table() == [(1, "b", 100), (2, "a", 50)]
    assert journal.book.hand_ins[hers].was_ordered_again
    journal.add("rerun", task="one")
    assert journal.table() == [(1, "a", 50), (2, "b", 0)]


def test_only_the_start_of_its_own_rounds_grading_tries_a_fault_again():
    (journal := Journal("a", one=SCALE)).hand_in("a", verdict="fault")
    journal.add("grading", round="other")
    journal.add("grading ended")
    assert (journal.mark("a").verdict, journal.book.being_graded()) == ("fault", ["other"])
    journal.add("grading")
    assert journal.mark("a").verdict == "waiting"


def test_a_record_is_read_back_from_the_journal_and_lists_what_changed():
    journal = Journal("a", one=SCALE, two=SCALE)
    journal.set(replace(journal.book.rounds["day"].tasks["one"], target=2))
    journal.add("starters", fingerprints=["f"])
    for kind, task in (("annul", "one"), ("annul", "two"), ("annul undone", "one")):
        journal.add(kind, task=task)
    book = Gradebook([{"kind": "login"}, *journal.entries])
    assert [(each.name, each.target) for each in book.ranked_tasks("day")] == [("one", 2)]
    assert [each["kind"] for each in book.rounds["day"].changes] == [
        "task rules",
        "annul",
        "annul",
        "annul undone",
    ]
    assert book.rounds["day"].starters == {"f"}


def test_whoever_had_a_seat_last_keeps_its_name_and_a_round_not_entered_is_settled():
    journal, later = Journal("a", "b", one=SCALE), StartedRound("later", 200, 300)
    journal.add("entrants", seats={"a": "b"}, practice=False)
    assert labels(seats_of(journal.book, [DAY])) == {"b": "b-earlier", "a": "b"}
    journal.add("entrants", round="later", seats={"b": "b", "c": "c"}, practice=False)
    assert labels(seats_of(journal.book, [DAY, later])) == {"a": "b-earlier", "b": "b", "c": "c"}
    rows = table_of(journal.book, [DAY, later], order={"a": "3", "b": "2", "c": "1"}.get).rows
    assert [row.home for row in rows] == ["b", "a", "c"]
    assert (rows[-1].marks[0].verdict, rows[-1].marks[0].is_settled) == ("not entered", True)


def test_people_who_had_one_seat_get_names_of_their_own():
    assert labels({"a": "s1", "b": "s1", "c": "s2", "d": "s1"}) == {
        "a": "s1-earlier-2",
        "b": "s1-earlier",
        "c": "s2",
        "d": "s1",
    }


HOMES, TASKS = st.sampled_from("abcd"), st.sampled_from(["one", "two"])
SCORES = st.sampled_from([-1e30, -1, 0, 2e-8, 0.25, 0.5, 1, 1e30])


class Marking(RuleBasedStateMachine):
    """Whatever happens, each person's points are those that their own work earns by the rules."""

    def __init__(self):
        super().__init__()
        self.journal = Journal(*"abcd", one=SCALE, two=SCALE)
        self.targets, self.out = {"one": 1, "two": 1}, set()
        self.made, self.chosen, self.ruled, self.given = {}, {}, {}, {}

    @rule(home=HOMES, task=TASKS, final=st.none() | SCORES, live=st.none() | SCORES)
    def hand_in(self, home, task, final, live):
        live = None if final is None else live
        id = self.journal.hand_in(home, final, live, task)
        self.made.setdefault((home, task), []).append((id, final, live))

    @rule(home=HOMES, task=TASKS, place=st.integers(0, 3), by_the_jury=st.booleans())
    def choose(self, home, task, place, by_the_jury):
        made = self.made.get((home, task), [])
        one = made[place] if place < len(made) else None
        (self.ruled if by_the_jury else self.chosen)[home, task] = one
        if by_the_jury:
            self.journal.add("count", home=home, task=task, **{"hand_in": one[0]} if one else {})
        else:
            self.journal.add(
                "choice", home=home, task=task, number=place + 1 if one else "the best"
            )

    @rule(home=HOMES, task=TASKS, score=st.none() | SCORES)
    def overrule(self, home, task, score):
        self.given[home, task] = score
        given = "withdrawn" if score is None else score
        self.journal.add("overrule", home=home, task=task, score=given)

    @rule(task=TASKS, top=st.sampled_from([0.5, 1, 4]))
    def correct(self, task, top):
        self.targets[task] = top
        self.journal.set(replace(self.journal.book.rounds["day"].tasks[task], target=top))

    @rule(home=HOMES)
    def disqualify_or_reinstate(self, home):
        self.out ^= {home}

    @rule(home=HOMES, task=TASKS, final=SCORES)
    def another_round_happens(self, home, task, final):
        self.journal.add("entrants", round="other", seats={"reserve": home}, practice=False)
        self.journal.add("overrule", round="other", home=home, task=task, score=final)

    def earned(self, home, task):
        made = self.made.get((home, task), [])[::-1]
        live = [each for each in made if each[2] is not None]
        best = max(live, key=lambda each: each[2], default=None)
        scored = next((each for each in made if each[1] is not None), None)
        counts = self.ruled.get((home, task)) or self.chosen.get((home, task)) or best or scored
        raw = self.given.get((home, task))
        raw = counts[1] if raw is None and counts else raw
        return round(100 * min(1, max(0, (raw or 0) / self.targets[task])), 2)

    @invariant()
    def the_table_is_right(self):
        totals = {h: round(self.earned(h, "one") + self.earned(h, "two"), 2) for h in "abcd"}
        ranked = [total for home, total in totals.items() if home not in self.out]
        assert {home: (rank, total) for rank, home, total in self.journal.table(*self.out)} == {
            home: (None if home in self.out else 1 + sum(it > total for it in ranked), total)
            for home, total in totals.items()
        }


TestMarking = Marking.TestCase
