"""Keeping the meaning of a task that is on the share already.

Its author may have used a name, or laid out hidden data, before that meant what it does now.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from olympiad.config.plan.seat_plan import Task
from olympiad.config.tasks.local_files import LocalFile
from olympiad.config.tasks.task_folders import generated_files, questions_about
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.data_sets import DRIVER, DataSet
from olympiad.marshal.tasks.model.ended_rounds import by_task, decides_points, path_of
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, Changes
from olympiad.marshal.tasks.model.task_rules import RULES_FILE, SEATS_RULES_FILE


def keep_meanings(
    tasks: Iterable[Task], files: dict[str, LocalFile], pushed: Callable[[], Iterable[str]]
) -> list[str]:
    """Go on treating a driver or two sets as plain files, where the share has them as such.

    Seats would otherwise get a `jury/driver.py` that was written as a secret. This edits the
    generated `files`, and returns warnings. `pushed` gives the paths on the share.
    """
    warnings = []
    for rules in (task.rules for task in tasks if task.rules):
        plain = replace(rules, has_a_driver=False, has_two_sets=False, public_program="")
        if plain.has_options or not (rules.has_a_driver or rules.has_two_sets):
            continue
        start = f"{path_of(rules.key)}/"
        had = by_task(path for path in pushed() if path.startswith(start))[rules.key]
        if RULES_FILE in had and SEATS_RULES_FILE not in had and (name := next(_names(had), None)):
            for path in generated_files(rules, files):
                del files[path]
            files |= generated_files(plain, files)
            warnings.append(
                f"{start}{name} was pushed by a release that gave it no meaning, so the task is "
                "graded as before. To use it, give the task's folder a new name."
            )
    return warnings


def require_answers(
    tasks: Iterable[Task], files: Mapping[str, LocalFile], changes: Changes
) -> None:
    """Refuse to change the grading of a task whose hidden data can be read in two ways."""
    touched = by_task([*changes.put, *changes.remove])
    changed = [it for it in tasks if any(map(decides_points, touched[it.round, it.name]))]
    if changed and (questions := questions_about(changed, files)):
        raise BadInput("\n".join(questions.values()))


def _names(had: set[str]) -> Iterator[str]:
    for name in (f"{JURY_FOLDER}/{DRIVER}", DataSet.FINAL.folder):
        if any(f"{path}/".startswith(f"{name}/") for path in had):
            yield name
