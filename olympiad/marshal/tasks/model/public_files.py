"""Which files of the rounds, datasets and models seats may read. The rest is held back.

What is public is listed, since a list of what to hide would fail at the first unforeseen name. The
laptop refuses what would be held back. The steward holds it back, however it came to the share.
Paths are as in a push, like `tasks/day-1/spirals/data/train.csv`.
"""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache
from unicodedata import normalize
from urllib.parse import unquote

from olympiad.marshal.tasks.model.data_sets import JUDGE, PUBLIC_FOLDER, SCORER, SEATS_DRIVER
from olympiad.marshal.tasks.model.jury_copies import PICTURE, Files, JuryCopies, jury_folder_in
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, ROUND_MODELS, TASKS, is_the_jurys
from olympiad.marshal.tasks.model.statements import INDEX, STATEMENT, TRANSLATIONS, version_name
from olympiad.marshal.tasks.model.task_rules import SEATS_RULES_FILE, SETTINGS

PUBLIC_LIST = "public.txt"
"""A file in a round, a task, `datasets/` or `models/` that names what else is public there."""
UNLISTED = "is not among the files that seats get"
_MOST_TEXT = 2**26
_PUBLIC_PROGRAMS = f"{PUBLIC_FOLDER}/{JUDGE}", f"{PUBLIC_FOLDER}/{SCORER}"
_AS_THE_JURYS = *_PUBLIC_PROGRAMS, SEATS_DRIVER, SEATS_RULES_FILE
"""The files of a task that are there to give seats a program or the rules of the jury's."""
_CLUTTER = re.compile(
    r"\.DS_Store|__MACOSX|\._.*|Thumbs\.db|desktop\.ini|\.git|\.ipynb_checkpoints|__pycache__"
    r"|\.#.*|~\$.*|\.~lock\..*|\..*\.sw[op]|\.incoming"
)
_DOCUMENT = re.compile(r"(?i)[^.]+|[^.].*\.(md|pdf|html|txt)")
_EMBEDDED = re.compile(rf"{PICTURE.pattern}|.*\.(css|woff2?|ttf|mp[34]|wav|ogg|webm)")
_LINK = re.compile(
    r"""(?:\]\(|\]:|\b(?:src|href)\s*=)\s*(?:[<"']([^<>"'\n]+)|((?:[^\s()>]|\(\w*\))+))"""
)
_TELLING = re.compile(r"(?i)jury|solution|answer|editorial|label|truth|secret|hidden|private")


def is_clutter(name: str) -> bool:
    """Whether a file or folder of that name is something that systems and editors leave behind."""
    return bool(_CLUTTER.fullmatch(name))


def held_back(files: Files, to_open: Container[str] | None = None) -> dict[str, str]:
    """The files outside `jury/` that seats must not see, each with the reason.

    Of the files that are public by their names, only those `to_open` are compared with the jury's,
    or looked into if they are archives. None stands for all of them.
    """
    listed, copies, jury_folder = _Listed(files), JuryCopies(files), cache(jury_folder_in)
    held = {}
    for path in files.by_path:
        folder, _, name = path.rpartition("/")
        area, *rest = path.split("/", 2)
        if area == TASKS and (is_the_jurys(rest[1]) or rest[1].startswith(f"{ROUND_MODELS}/")):
            continue
        jury = jury_folder(folder, False) and jury_folder(folder, bool(PICTURE.fullmatch(name)))
        is_listed = area != TASKS or listed.has(path)
        is_opened = to_open is None or path in to_open or not is_listed
        if jury and jury not in listed.names and jury not in listed.with_statement:
            held[path] = f"is in {jury}, which looks like a jury's folder"
        elif is_opened and (why := copies.found_in(path, listed.is_named)):
            held[path] = why
        elif not is_listed:
            held[path] = UNLISTED
    return held


def to_open_after(changed: Collection[str]) -> Container[str] | None:
    """The files to open after a change to a folder that had passed `held_back`, or None for all.

    A new statement cannot make another file a copy of the jury's. A new answer can, and so can a
    change to the data or the starter that the jury's files may repeat, or to a `public.txt`.
    """
    for path in changed:
        area, _, *inside = path.lower().split("/", 4)
        is_compared = area == TASKS and {JURY_FOLDER, "data", "starter"} & {*inside[:2]}
        if is_compared or path.endswith(f"/{PUBLIC_LIST}"):
            return None
    return {*changed}


def described(held: Mapping[str, str]) -> list[str]:
    """A sentence for each file, or for each entry of a task that has several for one reason."""
    groups = defaultdict(list)
    for path, why in held.items():
        groups["/".join(path.split("/")[: 4 if path.startswith(TASKS) else 2]), why[:9]].append(
            path
        )
    return [
        f"{first} {held[first]}" + f" (and {len(more)} more in {entry})" * bool(more)
        for (entry, _), (first, *more) in groups.items()
    ]


def shown_by(path: str, text: str) -> Iterator[str]:
    """The paths of the pictures, sounds and styles that a document with that text links to."""
    if path.lower().endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            cells = (it for it in json.loads(text)["cells"] if it["cell_type"] == "markdown")
            text = "\n".join("".join(cell["source"]) for cell in cells)
    for quoted, bare in _LINK.findall(text):
        link = f"{posixpath.dirname(path)}/{unquote(re.split('[?#]', quoted or bare)[0])}"
        if _EMBEDDED.fullmatch(link):
            yield normalize("NFC", posixpath.normpath(link))


def _is_a_translation(inside: str) -> bool:
    """Whether a path in a task is that of a statement in a folder of `translations/`."""
    name = version_name(inside) if inside.startswith(f"{TRANSLATIONS}/") else None
    return bool(name and not _TELLING.search(name))


class _Listed:
    """The files that are public by their place, or because they were named."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self.names: set[str] = set()
        self.with_statement: set[str] = set()
        self._globs: list[tuple[str, list[str]]] = []
        self._embedded: set[str] = set()
        self._translations: set[str] = set()
        for path in files.by_path:
            is_in_tasks, depth = path.startswith(f"{TASKS}/"), path.count("/")
            if depth == 5 and is_in_tasks and _is_a_translation(path.split("/", 3)[3]):
                self._add_translation(path)
            if depth > (3 if is_in_tasks else 1):
                continue
            folder, _, name = path.rpartition("/")
            if name == PUBLIC_LIST:
                self._read_list(folder, self._text(path))
            elif is_in_tasks and STATEMENT.fullmatch(name):
                self.with_statement.add(folder)
                self._embedded.update(self._shown_by(path))
            elif is_in_tasks and depth == 2 and name.endswith((".md", ".html")):
                self._embedded.update(self._shown_by(path))

    def is_named(self, path: str) -> bool:
        """Whether a line of a list is about this very file or folder, or it needs no line."""
        path = normalize("NFC", path)
        if path.startswith(f"{TASKS}/") and path.split("/", 3)[-1] in _AS_THE_JURYS:
            return path.count("/") > 2
        return path in self.names or any(
            path.startswith(folder)
            and len(parts := path.removeprefix(folder).split("/")) == len(pattern)
            and all(map(fnmatchcase, parts, pattern))
            for folder, pattern in self._globs
        )

    def has(self, path: str) -> bool:
        """Whether a file in `tasks/` is public."""
        parts = path.split("/")
        if len(parts) == 3:
            is_usual = _DOCUMENT.fullmatch(name := parts[2]) or STATEMENT.fullmatch(name)
            is_listed = (is_usual or PICTURE.fullmatch(name)) and not _TELLING.search(name)
        elif "/".join(parts[:3]) not in self.with_statement and _TELLING.search(parts[2]):
            is_listed = False
        elif parts[3] in ("data", "starter", SETTINGS, PUBLIC_LIST, INDEX):
            return True
        elif parts[3] == TRANSLATIONS and len(parts) == 6:
            is_picture = PICTURE.fullmatch(name := parts[5]) and not _TELLING.search(name)
            is_beside = posixpath.dirname(path) in self._translations
            is_listed = is_beside and bool(is_picture or STATEMENT.fullmatch(name))
        elif parts[3] == PUBLIC_FOLDER:
            # A `public/` folder with no scorer or judge in it may hold anything, such as the
            # answers of a public leaderboard.
            programs = ("/".join((*parts[:3], each)) for each in _PUBLIC_PROGRAMS)
            is_listed = any(each in self._files.by_path for each in programs)
        else:
            is_beside = len(parts) == 4 and "/".join(parts[:3]) in self.with_statement
            is_picture = PICTURE.fullmatch(name := parts[3]) and not _TELLING.search(name)
            is_listed = is_beside and bool(is_picture or STATEMENT.fullmatch(name))
        places = ("/".join(parts[:end]) for end in range(3, len(parts) + 1))
        return bool(
            is_listed or normalize("NFC", path) in self._embedded or any(map(self.is_named, places))
        )

    def _add_translation(self, path: str) -> None:
        """A delegation writes its own translation, so its links make only its own files public."""
        self._translations.add(folder := posixpath.dirname(path))
        own = normalize("NFC", f"{folder}/")
        self._embedded.update(link for link in self._shown_by(path) if link.startswith(own))

    def _read_list(self, folder: str, text: str) -> None:
        folder = normalize("NFC", folder)
        for line in map(str.strip, normalize("NFC", text).splitlines()):
            name = posixpath.normpath(line.replace("\\", "/").strip("/"))
            if name != "." and not line.startswith("#"):
                self.names.add(f"{folder}/{name}")
                if {*"*?["} & {*name}:
                    self._globs.append((f"{folder}/", name.split("/")))

    def _shown_by(self, path: str) -> Iterator[str]:
        return shown_by(path, "" if path.lower().endswith(".pdf") else self._text(path))

    def _text(self, path: str) -> str:
        with self._files.open(path) as file:
            return file.read(_MOST_TEXT).decode("utf-8-sig", "replace")
