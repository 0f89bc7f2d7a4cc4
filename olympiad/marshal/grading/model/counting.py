"""Which of an entrant's hand-ins counts, by the task's `counts` and `choose`. Pure.

The **finalists** are the hand-ins that get a final score. Which they are never depends on a final
score, so their contestant may be told. Of several, the one with the best final score counts.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from olympiad.marshal.grading.model.grading_entries import TRIALS, Verdict
from olympiad.marshal.grading.model.hand_in import Graded, HandIn
from olympiad.marshal.grading.model.scores import FINAL, LIVE, merit
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import BEST, LAST, TaskRules


class Summary(NamedTuple):
    """How one entrant's candidates for one task stand under one version of the task."""

    by_verdict: Mapping[Verdict, Sequence[HandIn]]
    """The candidates by verdict, with no empty lists. A finalist is under its final verdict, and
    any other under its live one.
    """
    best: HandIn | None
    """The best by live score, or else the last that was scored, or else the last."""
    finalists: Sequence[HandIn]
    is_decided: bool
    """Whether no other candidate can become a finalist, whatever its live result."""
    counts: HandIn | None
    """With several finalists, this says something of the final scores. No contestant may see it."""
    last_failed: HandIn | None
    """The last that failed live, on whichever slice."""
    scored_on: tuple[DataSet, ...]
    """The sets on which some candidate has been scored."""


def summarise(
    candidates: Sequence[HandIn], rules: TaskRules, ruled: HandIn | None, chosen: Sequence[HandIn]
) -> Summary:
    """Work out the finalists among an entrant's candidates, and the one that counts.

    `ruled` is the jury's choice, and `chosen` are the contestant's.
    """
    verdicts, merits, last_failed, last_scored = {}, {}, None, None
    for each in candidates:
        graded = each.live(rules)
        verdicts[each] = verdict = graded.verdict
        merits[each] = *_merit(rules, graded, LIVE), verdict is Verdict.SCORED, each.receipt.number
        if verdict is Verdict.SCORED:
            last_scored = each
        elif verdict.is_a_failure or (not graded.result and each.undecided(rules)):
            last_failed = each
    by_live = sorted(merits, key=merits.__getitem__, reverse=True)

    finalists, is_decided = [ruled] if ruled else [], True
    if not ruled and rules.counts == LAST:
        finalists = [*candidates[-1:]]
    elif not ruled and rules.counts == BEST:
        finalists = [each for each in by_live if not verdicts[each].is_a_failure] or by_live[:1]
    elif not ruled:
        finalists = [*dict.fromkeys((*chosen, *by_live))][: rules.choose]
        is_decided = len(chosen) >= rules.choose

    is_an_authors = candidates and candidates[0].receipt.home == TRIALS
    finals = {each: each.counted(rules) for each in (candidates if is_an_authors else finalists)}
    counts = max(
        finalists, key=lambda it: (_merit(rules, finals[it][1], FINAL), merits[it]), default=None
    )
    scored_on = {last_scored.first_set(rules)} if last_scored else set()
    for each, (verdict, _) in finals.items():
        verdicts[each] = verdict
        scored_on |= {rules.final_set} if verdict is Verdict.SCORED else set()
    by_verdict = dict[Verdict, list[HandIn]]()
    for each, verdict in verdicts.items():
        by_verdict.setdefault(verdict, []).append(each)
    best = next(iter(by_live), None)
    return Summary(by_verdict, best, finalists, is_decided, counts, last_failed, tuple(scored_on))


def _merit(rules: TaskRules, graded: Graded, which: str) -> tuple[bool, float]:
    """A sort key for a grading's score, in which any score is better than none."""
    found = merit(rules, graded.result, which)
    return found is not None, found or 0
