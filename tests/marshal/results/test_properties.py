"""What holds of every table, whatever its scores and rules."""

from decimal import Decimal
from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from olympiad.marshal.results.model import seals, wording
from olympiad.marshal.results.model.rulebook import Category, Medal
from olympiad.marshal.tasks.model.task_rules import Part
from tests.marshal.results.tables import MEDALS, column, table, task

HOMES = "abcdefg"
RAW = st.sampled_from([0, 0.25, 0.5, 1]) | st.floats(-0.5, 1.5)
"""Many are equal, so that ties are common."""
PARTS = Part("easy", 1), Part("loss", 2, "lower", 1, 0.25)
ROW = st.tuples(
    st.none() | RAW, st.none() | RAW, st.dictionaries(st.sampled_from(["easy", "loss"]), RAW)
)
CATEGORY = st.builds(Category, st.sampled_from(["9", "10"]), st.sampled_from([True, True, False]))
RULES = st.fixed_dictionaries(
    {
        "disqualified": st.sets(st.sampled_from(HOMES), max_size=1),
        "decimals": st.integers(0, 8),
        "medals": st.sampled_from([MEDALS, [Medal("gold", 1), Medal("silver", 3)]]),
        "tie_break": st.lists(st.sampled_from(["day-2", "day-1/two"]), unique=True),
        "categories": st.dictionaries(st.sampled_from(HOMES), CATEGORY),
    }
)
SCORES = st.lists(ROW, min_size=2, max_size=len(HOMES)).map(lambda it: dict(zip(HOMES, it)))  # noqa: B905
TASKS = st.booleans().map(
    lambda relative: [
        task("one", baseline=0.1, target=0.7, relative=relative),
        task("two", baseline=0.9, target=0.3, better="lower", points=33.3, relative=relative),
        task("three", "day-2", target=0.6, parts=PARTS, points=100, relative=relative),
    ]
)


@given(TASKS, SCORES, RULES, st.randoms(use_true_random=False))
def test_the_order_of_the_rows_never_matters(tasks, scores, rules, random):
    shuffled = dict(random.sample([*scores.items()], len(scores)))
    one, other = (table(tasks, each, **rules) for each in (scores, shuffled))
    assert (one, seals.checksum(one)) == (other, seals.checksum(other))


@given(TASKS, SCORES, RULES, st.integers(0, 3), st.floats(0, 2))
def test_a_better_raw_score_never_lowers_ones_own_rank_or_medal(tasks, scores, rules, which, gain):
    one, two, parts = scores["a"]
    raws = [one, two, parts.get("easy"), parts.get("loss")]
    raws[which] = (raws[which] or 0) + gain * (-1) ** which
    parts = {name: raw for name, raw in (("easy", raws[2]), ("loss", raws[3])) if raw is not None}
    before, after = (
        next(row for row in table(tasks, each, **rules).rows if row.home == "a")
        for each in (scores, scores | {"a": [*raws[:2], parts]})
    )
    order = ["gold", "silver", "bronze", None]
    assert (after.rank or 0) <= (before.rank or 0)
    assert after.total >= before.total
    assert order.index(after.medal) <= order.index(before.medal)


@given(TASKS, SCORES, RULES)
def test_a_table_adds_up_as_it_is_printed(tasks, scores, rules):
    made = table(tasks, scores, **rules)

    def printed(*figures):
        return sum(Decimal(made.printed(each)) for each in figures)

    for row in made.rows:
        assert printed(row.total) == printed(*(mark.points for mark in row.marks))
        assert printed(row.marks[2].points) == printed(*(it.points for it in row.marks[2].parts))
        assert Decimal(repr(row.total)) == printed(row.total)
        assert made.printed(row.total) in wording.how_rank_was_reached(made, row)[0]


@given(TASKS, SCORES, RULES)
def test_those_with_no_rank_change_nobody_elses_row(tasks, scores, rules):
    made = table(tasks, scores, **rules)
    ranked = [row for row in made.rows if row.rank]
    assert table(tasks, {row.home: scores[row.home] for row in ranked}, **rules).rows == ranked


@given(TASKS, SCORES, RULES)
def test_ranks_follow_totals_and_medals_follow_ranks(tasks, scores, rules):
    made = table(tasks, scores, **rules)
    for one, other in permutations((row for row in made.rows if row.rank), 2):
        if one.division == other.division:
            assert one.total <= other.total or one.rank < other.rank
            assert one.rank != other.rank or one.medal == other.medal
    for cut in made.cut_offs:
        assert cut.taken_in >= min(cut.places, cut.ranked)
    assert sum(cut.awarded for cut in made.cut_offs) == sum(
        map(bool, column(made, "medal").values())
    )
