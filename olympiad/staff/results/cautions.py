"""The reasons for which a table is not final, each with what to do about it. Pure."""

from collections.abc import Collection, Iterator

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.marking.model.appeals import appeals_in
from olympiad.marshal.marking.model.hand_marks import TO_MARK
from olympiad.marshal.results.model.points import is_scaled
from olympiad.marshal.tasks.model.task_rules import TaskKey
from olympiad.prose import counted, listed
from olympiad.staff.results.table import Results

OTHER_RULES = (
    "olympiad:results, or someone's division or group, differs from the rules on record, which "
    "this table follows; undo that edit, or run `olympiad results` with --adopt-rules and --reason"
)
UNDEPLOYED_RULES = "olympiad:results differs from the hall's; run `olympiad up`, or undo that edit"


def of_rounds(results: Results, clock: Clock) -> Iterator[str]:
    """What the journal shows to be unfinished."""
    for started in (each for each in clock.started_rounds if each.name in results.rounds):
        if results.made < started.last:
            yield f"{started.name} is still running"
        elif started is clock.current and clock.unused_time:
            yield f"{started.name} still has a stopped clock; see `olympiad round status`"
        yield from _of_grading(results, started.name)
    appealed = (
        results.ids[home]
        for (task, home), entries in results.book.appeals.items()
        if task[0] in results.rounds and not all(each.answer for each in appeals_in(entries))
    )
    if waiting := dict.fromkeys(appealed):
        yield f"an appeal of {listed(waiting)} has no answer yet; the jury answers on the desk"


def of_the_table(results: Results) -> Iterator[str]:
    """What keeps the tasks from being added up, or someone from being ranked among their rivals."""
    then = " and run `olympiad push --reason`, or `olympiad annul` it" * results.has_hand_ins
    for rules in results.tasks:
        if not is_scaled(rules) and len(results.tasks) > 1:
            yield (
                f"{'/'.join(rules.key)} has no baseline and target, so it gives no points; add "
                f"them to its task.yaml{then}"
            )
    if not results.tasks:
        yield "no task is left to rank"
    rulebook, ranked = results.table.rulebook, [row for row in results.rows if row.rank]
    lacking = {
        "division": [row for row in ranked if rulebook.divisions and not row.division],
        "group": [
            row for row in ranked if rulebook.unofficial and row.home not in rulebook.categories
        ],
    }
    adopt = ", and run `olympiad results` with --adopt-rules and --reason" * results.has_hand_ins
    for what, rows in lacking.items():
        if rows:
            who = listed([results.ids[row.home] for row in rows])
            yield f"no {what} is known for {who}; give them a row in the roster{adopt}"


def of_the_seal(results: Results) -> Iterator[str]:
    if results.versions and not results.seal:
        yield (
            f"the table differs from its sealed version {results.versions[-1].number} in "
            f"{counted(len(results.unsealed_moves), 'row')}; to make a new version, run "
            "`olympiad results` with --seal and --reason"
        )


def of_the_folder(
    results: Results,
    pushed: Collection[TaskKey],
    edited: Collection[TaskKey],
    practice: Collection[str],
) -> Iterator[str]:
    """Where the event folder has parted from the record.

    `pushed` are the tasks on the share, and `edited` those that differ in the event folder.
    `practice` are the rounds that the stack file now has for practice.
    """
    book = results.book
    unsettled = {r.key for row in results.rows for r, it in results.marks(row) if not it.is_settled}
    for round in results.rounds:
        if round in practice and not book.rounds[round].practice:
            yield (
                f"{round} was not for practice when it ran, and so counts; to leave it out, "
                "name each round that counts with --round"
            )
        # A release that kept no record forgot a task's rules when its folder was taken away.
        forgotten = book.tasks_handed_in(round) - book.rounds[round].tasks.keys()
        needed = {name for of, name in unsettled - {*pushed} if of == round}
        for name in sorted(forgotten | needed):
            yield (
                f"tasks/{round}/{name} is no longer on the share; put it back and run "
                "`olympiad push --reason`" + ", or `olympiad annul` it" * (name in needed)
            )
    for rules in (each for each in results.tasks if each.key in edited):
        yield (
            f"tasks/{'/'.join(rules.key)} differs from what was graded; undo that edit, or correct "
            "the task with `olympiad push --reason`"
        )


def _of_grading(results: Results, round: str) -> Iterator[str]:
    unsettled = [
        (results.ids[row.home], mark.verdict)
        for row in results.rows
        for rules, mark in results.marks(row)
        if rules.round == round and not mark.is_settled
    ]
    if lost := dict.fromkeys(id for id, verdict in unsettled if verdict == Finding.LOST):
        yield (
            f"the hall lost some of the frozen work of {listed(lost)} in {round}; the jury "
            "decides, with `olympiad count` or `olympiad overrule`"
        )
    remedy = f"run `olympiad grade --round {round}`"
    if live_only := dict.fromkeys(id for id, verdict in unsettled if verdict == Verdict.LIVE_ONLY):
        yield (
            f"what counts for {listed(live_only)} has yet to be run for its final score, on a "
            f"full slice and the final data; {remedy}"
        )
    if unmarked := dict.fromkeys(id for id, verdict in unsettled if verdict == TO_MARK):
        yield (
            f"not all is marked for {listed(unmarked)} in {round}; the jury marks on the desk, or "
            "with `olympiad marks`"
        )
    said = Finding.LOST, Verdict.LIVE_ONLY, TO_MARK
    if waiting := dict.fromkeys(id for id, verdict in unsettled if verdict not in said):
        yield f"not all is graded for {listed(waiting)}; {remedy}"
