"""The reasons for which a table is not final, each with what to do about it. Pure."""

from collections.abc import Collection, Iterator

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.grading.model.scores import is_scaled
from olympiad.marshal.tasks.model.task_rules import TaskKey
from olympiad.prose import listed
from olympiad.staff.results.table import Results


def cautions(
    results: Results,
    clock: Clock,
    *,
    pushed: Collection[TaskKey],
    edited: Collection[TaskKey],
    practice: Collection[str],
) -> Iterator[str]:
    """Each reason for which the results are not final.

    `pushed` are the tasks on the share, and `edited` those that differ in the event folder.
    `practice` are the rounds that the stack file now has for practice.
    """
    for started in results.started_rounds:
        if results.made < started.last:
            yield f"{started.name} is still running"
        elif started is clock.current and clock.unused_time:
            yield f"{started.name} still has a stopped clock; see `olympiad round status`"
        if started.name in practice and not results.book.rounds[started.name].practice:
            yield (
                f"{started.name} was not for practice when it ran, and so counts; to leave it out, "
                "name each round that counts with --round"
            )
        yield from _of_grading(results, started, pushed)
    for rules in results.tasks:
        task = "/".join(rules.key)
        if rules.key in edited:
            yield (
                f"tasks/{task} differs from what was graded; undo that edit, or correct the task "
                "with `olympiad push --reason`"
            )
        if not is_scaled(rules) and len(results.tasks) > 1:
            yield (
                f"{task} has no baseline and target, so it gives no points; add them to its "
                "task.yaml and run `olympiad push --reason`, or `olympiad annul` it"
            )
    if not results.tasks:
        yield "no task is left to rank"


def _of_grading(
    results: Results, started: StartedRound, pushed: Collection[TaskKey]
) -> Iterator[str]:
    book, record = results.book, results.book.rounds[started.name]
    unsettled = [
        (results.ids[row.home], rules, mark)
        for row in results.rows
        for rules, mark in results.marks(row)
        if rules.round == started.name and not mark.is_settled
    ]
    if lost := dict.fromkeys(id for id, _, mark in unsettled if mark.verdict == Finding.LOST):
        yield (
            f"the hall lost some of the frozen work of {listed(lost)} in {started.name}; the jury "
            "decides, with `olympiad count` or `olympiad overrule`"
        )
    remedy = f"run `olympiad grade --round {started.name}`"
    live_only = dict.fromkeys(id for id, _, mark in unsettled if mark.verdict == Verdict.LIVE_ONLY)
    if live_only:
        yield (
            f"what counts for {listed(live_only)} has yet to be run for its final score, on a "
            f"full slice and the final data; {remedy}"
        )
    said = Finding.LOST, Verdict.LIVE_ONLY
    if waiting := dict.fromkeys(id for id, _, mark in unsettled if mark.verdict not in said):
        yield f"not all is graded for {listed(waiting)}; {remedy}"

    # A release that kept no record forgot a task's rules when its folder was taken away.
    forgotten = book.tasks_handed_in(started.name) - record.tasks.keys()
    needed = {rules.name for _, rules, _ in unsettled if rules.key not in pushed}
    for name in sorted(forgotten | needed):
        yield (
            f"tasks/{started.name}/{name} is no longer on the share; put it back and run "
            "`olympiad push --reason`" + ", or `olympiad annul` it" * (name in needed)
        )
