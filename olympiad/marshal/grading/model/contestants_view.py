"""All that a contestant is ever told of their hand-ins and trials. Pure.

Nothing here reads a hand-in's final grading, or the `detail` of a Job that had hidden data.
"""

from collections.abc import Container
from typing import Any

from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import Graded, HandIn
from olympiad.marshal.grading.model.replies import Attempt, LivePart, PublicRun
from olympiad.marshal.grading.model.scores import LIVE, parts_in, score_in
from olympiad.marshal.results.model.rulebook import UNRECORDED
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import TaskRules

Running = Container[tuple[str, DataSet]]
"""The id and the set of each hand-in whose Job is at work."""


def attempt(book: Gradebook, rules: TaskRules, made: HandIn, running: Running) -> Attempt:
    """A hand-in as its contestant sees it.

    While it waits for a full slice, it shows how it failed on the extra one.
    """
    live = made.live(rules)
    undecided = None if live.result else made.undecided(rules)
    told = _told(rules, live, is_running=(made.id, rules.live_set) in running)
    if undecided:
        told |= {"error": undecided.get("error"), "cell": undecided.get("cell")}
    has_failed = undecided or live.verdict.is_a_failure
    is_explained = has_failed and (
        made.on(rules, DataSet.PUBLIC).result or made is book.to_explain(rules, made.receipt.home)
    )
    return Attempt(
        number=made.receipt.number,
        at=made.at,
        sha256=made.receipt.sha256,
        undecided=undecided["verdict"] if undecided else None,
        public=public_run(rules, made, running) if is_explained else None,
        **told,
    )


def public_run(rules: TaskRules, made: HandIn, running: Running) -> PublicRun:
    """A contestant's trial, or the run on public data that explains a hand-in's failure."""
    graded = made.on(rules, DataSet.PUBLIC)
    return PublicRun(
        number=made.receipt.number,
        at=made.at,
        detail=(graded.result or {}).get("detail"),
        seconds=(graded.run or {}).get("seconds"),
        has_log=bool(graded.run),
        is_unjudged=bool(graded.run and rules.has_a_judge and not rules.public_program),
        **_told(rules, graded, is_running=(made.id, DataSet.PUBLIC) in running),
    )


def best_live(book: Gradebook, rules: TaskRules, disqualified: Container[str]) -> str | None:
    """The best live score in a task, among those who may have a rank."""
    record = book.rounds[rules.round]
    rulebook = record.rulebook or UNRECORDED
    rivals = (home for home in record.seats if rulebook.may_rank(home, disqualified))
    bests = filter(None, (book.summary(rules, home).best for home in rivals))
    scores = (score_in(rules, each.result(rules), LIVE) for each in bests)
    better = max if rules.parts or rules.sign > 0 else min
    return _figure(better((each for each in scores if each is not None), default=None))


def _told(rules: TaskRules, graded: Graded, *, is_running: bool) -> dict[str, Any]:
    result = graded.result or {}
    expected = ", ".join(rules.every_output) if result.get("verdict") == Verdict.NO_OUTPUT else None
    return {
        "verdict": result.get("verdict", "running" if is_running else Verdict.WAITING),
        "live": _figure(score_in(rules, result, LIVE)),
        "error": result.get("error") or expected or None,
        "cell": result.get("cell"),
        "message": result.get("message"),
        "on_extra": "on_extra" in result,
        "parts": [
            LivePart(it.name, _figure(it.raw), it.points, it.most, it.invalid)
            for it in parts_in(rules, result, LIVE)
        ],
    }


def _figure(score: float | None) -> str | None:
    """A score as text, cut to six digits since more could leak more of the hidden data."""
    return None if score is None else f"{score:.6g}"
