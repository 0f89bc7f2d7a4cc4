"""The changes that a push must leave out, so that an ended round keeps its points. Pure.

The laptop leaves these changes out and says so. The steward refuses a push that still has them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.tasks.model.data_sets import DATA, SEATS_DRIVER, SOLUTIONS
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASK_SOFTWARE, TASKS, Changes
from olympiad.marshal.tasks.model.solutions import STARTER
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, SEATS_RULES_FILE, SETTINGS, TaskKey


@dataclass
class Spared:
    """A push, split into the changes to make and the tasks of ended rounds that it concerns.

    A task is named by its round and its name. The files loose in a round have the empty name.
    """

    kept: list[TaskKey] = field(default_factory=list)
    """The tasks that the event folder no longer has, or not with all their parts."""
    withheld: list[TaskKey] = field(default_factory=list)
    """The tasks with a change to what decides points, for which no reason was given."""
    regraded: list[TaskKey] = field(default_factory=list)
    """The tasks with such a change, for which a reason was given."""
    changes: Changes = field(default_factory=Changes)
    """The changes that remain without those of the kept and the withheld tasks."""


def ended_rounds(clock: Clock, now: float) -> set[str]:
    running = clock.latest().name if clock.is_running(now) else None
    return {started.name for started in clock.started_rounds if started.name != running}


def decides_points(inside: str) -> bool:
    """Whether a file of a graded task can change its points, given its path in the task."""
    is_idle = inside == RULES_FILE or inside.startswith(f"{SOLUTIONS}/")
    top, slash, _ = inside.partition("/")
    return top in (DATA, JURY_FOLDER, TASK_SOFTWARE) and not is_idle if slash else top == SETTINGS


def by_task(paths: Iterable[str]) -> defaultdict[TaskKey, set[str]]:
    """Group the paths in `tasks/` by their task, and make them relative to it."""
    tasks = defaultdict[TaskKey, set[str]](set)
    for path in paths:
        if path.startswith(f"{TASKS}/"):
            _, round, *name, inside = path.split("/", 3)
            tasks[round, "".join(name)].add(inside)
    return tasks


def path_of(task: TaskKey, inside: str = "") -> str:
    return "/".join(filter(None, (TASKS, *task, inside)))


def is_gone(before: Collection[str], after: Collection[str]) -> bool:
    """Whether a task has lost all its files, or one of the parts that it is graded by."""

    def parts(paths: Collection[str]) -> set[str]:
        tops = {path.partition("/")[0] for path in paths if path != RULES_FILE}
        return tops & {SETTINGS, JURY_FOLDER, *([DATA] if SETTINGS in before else [])}

    return not after or bool(parts(before) - parts(after))


def spare(
    changes: Changes,
    pushed: Iterable[str],
    ended: Collection[str],
    reason: str,
    differs: Callable[[str], bool],
) -> Spared:
    """Take out of a push what must not be done to the `ended` rounds.

    `differs` says whether a file to put has other bytes than were pushed before. A file with the
    same bytes only mends the share's copy, and needs no reason.
    """

    def in_rounds(rounds: Iterable[str], paths: Iterable[str]) -> defaultdict[TaskKey, set[str]]:
        starts = tuple(f"{TASKS}/{round}/" for round in rounds)
        return by_task(path for path in paths if path.startswith(starts))

    put, removed = in_rounds(ended, changes.put), in_rounds(ended, changes.remove)
    if not (put or removed):
        return Spared(changes=changes)
    had = in_rounds({round for round, _ in (*put, *removed)}, pushed)
    after = {task: had[task] - removed[task] | put[task] for task in {*had, *put, *removed}}
    left = {round for (round, name), paths in after.items() if paths and not name.startswith(".")}
    spared, untouched = Spared(), set[str]()
    for task in sorted(each for each in after if put[each] | removed[each]):
        changed = (
            inside
            for inside in put[task] | removed[task]
            # A new starter regrades nothing, but a final run or a rerun would have its files.
            if (decides_points(inside) or inside.startswith(f"{STARTER}/"))
            and (inside in removed[task] or differs(path_of(task, inside)))
        )
        if is_gone(had[task], after[task]) if task[1] else task[0] not in left:
            spared.kept.append(task)
        elif not (task[1] and SETTINGS in after[task] and any(changed)):
            # Another release may write the same task.yaml's rules in other words.
            if RULES_FILE in had[task] & put[task] and differs(path_of(task, RULES_FILE)):
                generated = RULES_FILE, SEATS_RULES_FILE, SEATS_DRIVER
                untouched.update(path_of(task, each) for each in generated)
            continue
        elif reason.strip():
            spared.regraded.append(task)
            continue
        else:
            spared.withheld.append(task)
        untouched.update(path_of(task, inside) for inside in put[task] | removed[task])
    lists = ([p for p in paths if p not in untouched] for paths in (changes.put, changes.remove))
    spared.changes = Changes(next(lists), next(lists), changes.restamp)
    return spared
