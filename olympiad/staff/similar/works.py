"""Choosing the files of a collection to compare, and the starter's to leave out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.hall.model.protocol import HAND_INS
from olympiad.marshal.tasks.model.data_sets import DRIVER, PUBLIC_FOLDER
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS, is_the_jurys
from olympiad.marshal.tasks.model.task_rules import is_hidden
from olympiad.staff.collect.manifest import WORK, Entrant, File, Manifest
from olympiad.staff.similar.texts import has_code

WHOLE_HOME = ""
"""It stands for a task's name in a round that had no tasks."""


@dataclass(frozen=True)
class Work:
    """What one entrant did for one task."""

    origin: str
    """Where the files come from, in words for the jury."""
    files: Mapping[str, tuple[str, File]]
    """Each file's path in the entrant's folder and its record, by its name in the task."""


def works_by_task(manifest: Manifest, book: Gradebook, event: Path) -> dict[str, dict[str, Work]]:
    """Each task's works, by the name of the entrant's folder."""
    round = manifest.round or ""
    handed_out = event.glob(f"{TASKS}/{round}/[!.]*/") if round else ()
    tasks = {each.name for each in handed_out if not is_the_jurys(each.name)}
    folders = {called: _folders(entrant) for called, entrant in manifest.entrants.items()}
    tasks |= {key[0] for own in folders.values() for key in own if key[1]}
    tasks |= book.rounds[round].tasks.keys()
    found: dict[str, dict[str, Work]] = {}
    for task in sorted(tasks) or [WHOLE_HOME]:
        rules, found[task] = book.rounds[round].tasks.get(task), {}
        for called, entrant in manifest.entrants.items():
            counts = book.counting(rules, entrant.home) if rules and entrant.home else None
            last = max((number for name, number in folders[called] if name == task), default=0)
            work = _work(folders[called], task, counts.receipt.number if counts else last)
            found[task] |= {called: work} if work.files else {}
    return found


def starter_files(event: Path, round: str | None, task: str) -> list[Path]:
    """What every contestant was given of a task, apart from its data."""
    if not (round and task):
        return []
    patterns = "starter/**/*", f"{PUBLIC_FOLDER}/**/*", "statement.*", f"{JURY_FOLDER}/{DRIVER}"
    found = (each for it in patterns for each in (event / TASKS / round / task).glob(it))
    return sorted(filter(Path.is_file, found))


_Folders = Mapping[tuple[str, int], Mapping[str, tuple[str, File]]]


def _folders(entrant: Entrant) -> _Folders:
    """An entrant's files by task and hand-in. The number 0 is the task's folder in their home."""
    folders = defaultdict[tuple[str, int], dict[str, tuple[str, File]]](dict)
    for path, file in entrant.files.items():
        if path.startswith(f"{HAND_INS}/"):
            task, number, name = file.original.split("/", 2)
            folders[task, int(number)][name] = path, file
        elif path.startswith(f"{WORK}/") and not is_hidden(file.original):
            task, _, name = file.original.partition("/")
            folders[WHOLE_HOME, 0][file.original] = path, file
            folders[task, 0] |= {name: (path, file)} if name else {}
    return dict(folders)


def _work(folders: _Folders, task: str, number: int) -> Work:
    """The files to compare for one hand-in or, with the number 0, for the home.

    A hand-in of predictions alone does not show how they were made, so the home's code is added to
    it.
    """
    files, at_home = folders.get((task, number), {}), folders.get((task, 0), {})
    if not number:
        return Work("their home", files)
    if _any_code(files) or not _any_code(at_home):
        return Work(f"hand-in {number}", files)
    code = {name: file for name, file in at_home.items() if has_code(name)}
    return Work(f"hand-in {number}, and the code in their home", {**code, **files})


def _any_code(names: Iterable[str]) -> bool:
    return any(map(has_code, names))
