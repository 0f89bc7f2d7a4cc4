"""Refusing an event folder that would show seats the wrong files, or grade on the wrong ones."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from unicodedata import is_normalized, normalize

from olympiad.config.tasks.local_files import LocalFile, opened, reading
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.data_sets import DRIVER, SEATS_DRIVER
from olympiad.marshal.tasks.model.jury_copies import Files
from olympiad.marshal.tasks.model.public_files import (
    PUBLIC_LIST,
    UNLISTED,
    described,
    held_back,
    to_open_after,
)
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, folder_of
from olympiad.marshal.tasks.model.statements import TRANSLATIONS
from olympiad.marshal.tasks.model.task_rules import SETTINGS, TaskRules

_MOST_SHOWN = 10
_LFS_POINTER = b"version https://git-lfs"
_LFS_SIZES = range(len(_LFS_POINTER), 1024)
"""Git LFS's specification keeps a pointer under 1024 bytes."""
_GRADED_BY = ("jury/data", "jury/answers", "jury/solutions", "jury/score.py", "jury/judge.py")
_HIDDEN_DATA = re.compile(r"/jury/(?:live/|final/)?data/")
ADVICE = (
    "Seats get a task's statement and its pictures, data/, starter/ and task.yaml, its public/ "
    "if that has a judge.py or a score.py, and documents that lie loose in a round. A translation "
    f"is statement.pl.md or {TRANSLATIONS}/NAME/statement.md. Move anything "
    f"else into {JURY_FOLDER}/. If contestants should have it, write its path on a line of "
    f"{PUBLIC_LIST} in its task's or round's folder, or in datasets/ or models/."
)


def refuse_leaks(
    files: Mapping[str, LocalFile], changed: Collection[str] | None, unsent: tuple[str, ...] = ()
) -> set[str]:
    """Refuse files that seats must not see. Returns hidden ones to leave out, like `.gitignore`.

    Reading a data set can take long, so only the `changed` files are opened, with any others that
    their change could have made a leak. None stands for all of them. The `unsent` files and
    folders are left out too, unless they are public.
    """
    with reading():
        to_open = None if changed is None else to_open_after(changed)
        held = held_back(Files(files, lambda path: opened(files[path])), to_open)
        for path in files if changed is None else changed:
            if path in files and files[path].size in _LFS_SIZES:
                with opened(files[path], buffering=0) as file:
                    require_no_lfs_pointer(path, file.read(len(_LFS_POINTER)))
    starts = tuple(f"{each}/" for each in unsent)
    wrong = {
        path: why
        for path, why in held.items()
        if why != UNLISTED or not ("/." in path or f"{path}/".startswith(starts))
    }
    if lines := described(wrong):
        rest = [f"and {len(lines) - _MOST_SHOWN} more"] * (len(lines) > _MOST_SHOWN)
        heading = "these files could show contestants what they must not see:"
        raise BadInput("\n  ".join([heading, *lines[:_MOST_SHOWN], *rest]) + f"\n{ADVICE}")
    return {*held}


def require_no_lfs_pointer(path: str, start: bytes) -> None:
    if start.startswith(_LFS_POINTER):
        raise BadInput(f"{path} is a Git LFS pointer; run `git lfs pull`")


def composed(files: dict[str, LocalFile]) -> dict[str, LocalFile]:
    """The files with their names in NFC, as a keyboard types them. macOS often stores NFD."""
    if all(is_normalized("NFC", path) for path in files):
        return files
    found: dict[str, LocalFile] = {}
    for path, file in files.items():
        if found.setdefault(name := normalize("NFC", path), file) is not file:
            raise BadInput(f"two files are called {name}, in two forms of Unicode; keep one")
    return found


def outline(paths: Collection[str]) -> Iterator[str]:
    """Yield only the paths that `layout_problems` needs, since data may have a million files.

    From each folder of a task's `data/`, it keeps the files that hidden data replaces, and the
    first one that it does not.
    """
    hidden = (_HIDDEN_DATA.sub("/data/", path, 1) for path in paths if "/jury/" in path)
    replaced, last = with_folders(map(str.casefold, hidden)), ""
    for path in paths:
        if path.casefold() in replaced:
            yield path
        elif (folder := folder_of(path)) != last:
            last = folder if folder.split("/")[3:4] == ["data"] else ""
            yield path


def layout_problems(place: str, inside: set[str]) -> Iterator[str]:
    """What is wrong with the names in a task's folder. `inside` are the paths of its files."""
    entries = with_folders(inside)
    for path in sorted(entries):
        name, _, rest = path.lower().partition("/")
        if not rest and path != SETTINGS and _is_meant_as_settings(name) and SETTINGS not in inside:
            yield f"{place}/{path} is not read, so the task would not be graded; call it {SETTINGS}"
        is_own = path.lower() in ("data", "starter", TRANSLATIONS) or (
            SETTINGS in inside and path.lower() in (JURY_FOLDER, *_GRADED_BY)
        )
        if is_own and path != path.lower():
            yield f"{place}/{path} must be called {path.lower()}, in lower case"
        is_a_task = rest == SETTINGS or (rest.startswith("statement.") and "/" not in rest)
        if is_a_task and name != JURY_FOLDER and not any("/" not in each for each in inside):
            yield (
                f"{place}/{folder_of(path)} is a task inside a task, as if it was unzipped one "
                f"level too deep; move what it holds up into {place}"
            )
    if SETTINGS in inside and "data" in inside:
        yield f"{place}/data must be a folder"


def clashes(place: str, rules: TaskRules, inside: set[str]) -> Iterator[str]:
    """Sentences about files that are in the place of something that the task gets by itself."""
    entries, name = with_folders(inside), rules.data_name
    if f"starter/{name}" in entries and "data" in entries:
        yield f"{place} has both data and starter/{name}; keep one"
    if name in entries and name != "data" and "data" not in entries:
        yield f"{place}/{name} must be called data. Contestants will see it as {name}"
    for path in (f"starter/{DRIVER}", SEATS_DRIVER) if rules.has_a_driver else ():
        if path in inside:
            yield f"{place}/{path}: seats get jury/{DRIVER} by themselves, so delete this one"


def misspelt_starters(rules: TaskRules, inside: set[str]) -> Iterator[str]:
    """Sentences about names in task.yaml that the starter has only in other letter case."""
    starter = with_folders(p.partition("/")[2] for p in inside if p.startswith("starter/"))
    by_letters = {path.casefold(): path for path in starter}
    for name in filter(None, (rules.run, *rules.submit)):
        if name not in starter and (other := by_letters.get(name.casefold())):
            yield f"it names {name}, but the starter has {other}; write them alike"


def _is_meant_as_settings(name: str) -> bool:
    return name.removesuffix(".txt") in (SETTINGS, "task.yml", "tasks.yaml", "task.yaml.yaml")


def with_folders(paths: Iterable[str]) -> set[str]:
    found = set()
    for path in paths:
        step = path
        while step and step not in found:
            found.add(step)
            step = folder_of(step)
    return found
