"""What a push must leave as it is, so that the points of a round that has ended stay. Pure.

The laptop leaves these changes out and says so. The steward refuses a push that still has them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS, Changes
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, SETTINGS, TaskKey


@dataclass
class Spared:
    """Tasks are by round and name. The files that lie loose in a round have the empty name."""

    kept: list[TaskKey] = field(default_factory=list)
    """Those that the event folder no longer has, or not with all their parts."""
    withheld: list[TaskKey] = field(default_factory=list)
    """Those with a change to what decides points, which needs a reason."""
    regraded: list[TaskKey] = field(default_factory=list)
    """Those with such a change, and a reason."""
    changes: Changes = field(default_factory=Changes)
    """What is left to do."""


def ended_rounds(clock: Clock, now: float) -> set[str]:
    running = clock.latest().name if clock.is_running(now) else None
    return {started.name for started in clock.started_rounds if started.name != running}


def decides_points(inside: str) -> bool:
    """Whether a file of a graded task does, by its path in the task."""
    is_idle = inside == RULES_FILE or inside.startswith(f"{JURY_FOLDER}/solutions/")
    return inside == SETTINGS or (inside.startswith(("data/", f"{JURY_FOLDER}/")) and not is_idle)


def by_task(paths: Iterable[str]) -> defaultdict[TaskKey, set[str]]:
    """The paths inside each task."""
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
        return tops & {SETTINGS, JURY_FOLDER, *(["data"] if SETTINGS in before else [])}

    return not after or bool(parts(before) - parts(after))


def spare(
    changes: Changes,
    pushed: Iterable[str],
    ended: Collection[str],
    reason: str,
    differs: Callable[[str], bool],
) -> Spared:
    """Split a push. `differs` says whether a file to put has other bytes than were pushed.

    One that has the same mends the share's, and needs no reason.
    """
    had, put, removed = by_task(pushed), by_task(changes.put), by_task(changes.remove)
    after = {task: had[task] - removed[task] | put[task] for task in {*had, *put, *removed}}
    left = {round for (round, name), paths in after.items() if paths and not name.startswith(".")}
    spared, untouched = Spared(), set[str]()
    for task in sorted(each for each in after if each[0] in ended and put[each] | removed[each]):
        changed = (
            inside
            for inside in put[task] | removed[task]
            if decides_points(inside)
            and (inside in removed[task] or differs(path_of(task, inside)))
        )
        if is_gone(had[task], after[task]) if task[1] else task[0] not in left:
            spared.kept.append(task)
        elif not (task[1] and SETTINGS in after[task] and any(changed)):
            # Another release may write the same task.yaml's rules in other words.
            if RULES_FILE in had[task] & put[task] and differs(path_of(task, RULES_FILE)):
                untouched.add(path_of(task, RULES_FILE))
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
