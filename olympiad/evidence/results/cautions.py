"""The reasons for which a table is not final, each with what to do about it. Pure."""

from collections.abc import Collection, Iterator

from olympiad.evidence.results.table import Results
from olympiad.marshal.model.clock import Clock
from olympiad.marshal.model.jury_entries import Finding
from olympiad.marshal.model.run import Run
from olympiad.marshal.model.task_rules import TaskKey
from olympiad.prose import listed


def cautions(
    results: Results,
    clock: Clock,
    *,
    pushed: Collection[TaskKey],
    edited: Collection[TaskKey],
    practice: Collection[str],
) -> Iterator[str]:
    """`pushed` are the tasks on the share, and `edited` those that differ in the event folder.

    `practice` are the rounds that the stack file now has for practice.
    """
    for run in results.runs:
        if results.made < run.last:
            yield f"{run.name} is still running"
        elif run is clock.run and clock.unused_time:
            yield f"{run.name} still has a stopped clock; see `olympiad round status`"
        if run.name in practice and not results.book.rounds[run.name].practice:
            yield (
                f"{run.name} was not for practice when it ran, and so counts; to leave it out, "
                "name each round that counts with --round"
            )
        yield from _of_grading(results, run, pushed)
    for rules in results.tasks:
        task = "/".join(rules.key)
        if rules.key in edited:
            yield (
                f"tasks/{task} differs from what was graded; undo that edit, or correct the task "
                "with `olympiad push --reason`"
            )
        if rules.target is None and len(results.tasks) > 1:
            yield (
                f"{task} has no baseline and target, so it gives no points; add them to its "
                "task.yaml and run `olympiad push --reason`, or `olympiad annul` it"
            )
    if not results.tasks:
        yield "no task is left to rank"


def _of_grading(results: Results, run: Run, pushed: Collection[TaskKey]) -> Iterator[str]:
    book, record = results.book, results.book.rounds[run.name]
    unsettled = [
        (results.ids[row.home], rules, mark)
        for row in results.rows
        for rules, mark in results.marks(row)
        if rules.round == run.name and not mark.is_settled
    ]
    if lost := dict.fromkeys(id for id, _, mark in unsettled if mark.verdict == Finding.LOST):
        yield (
            f"the hall lost some of the frozen work of {listed(lost)} in {run.name}; the jury "
            "decides, with `olympiad count` or `olympiad overrule`"
        )
    if waiting := dict.fromkeys(id for id, _, mark in unsettled if mark.verdict != Finding.LOST):
        yield f"not all is graded for {listed(waiting)}; run `olympiad grade --round {run.name}`"

    # A release that kept no record forgot a task's rules when its folder was taken away.
    forgotten = book.tasks_handed_in(run.name) - record.tasks.keys()
    needed = {rules.name for _, rules, _ in unsettled if rules.key not in pushed}
    for name in sorted(forgotten | needed):
        yield (
            f"tasks/{run.name}/{name} is no longer on the share; put it back and run "
            "`olympiad push --reason`" + ", or `olympiad annul` it" * (name in needed)
        )
