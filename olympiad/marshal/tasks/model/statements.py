"""The names of a task's statement and its translations. Pure.

Seats get a copy of this file, so it imports nothing of ours.
"""

from __future__ import annotations

import re

TRANSLATIONS = "translations"
INDEX = ".statements.json"
"""The file that a push adds to a task with translations. By each version's path in the task, it has
`language`, `isOfficial`, and `isBehind` if the official version has been corrected since.
Of two versions in one language, the earlier one opens.
"""
STATEMENT = re.compile(
    r"(?i)statement(?:\.(?P<language>(?:[a-z]{2}|fil|cnr|ckb|yue)(?:[-_][a-z0-9]{2,4})*))?"
    r"\.(?:md|pdf|html|ipynb)"
)
"""Other words of three letters are not taken for languages, or `statement.old.md` would be public.
"""


def version_name(path: str) -> str | None:
    """What a version of the statement is called, given its path in the task.

    That is `pl` for `statement.pl.md`, `Mexico` for `translations/Mexico/statement.md`, and the
    empty string for the official version. It is None if the file is no statement.
    """
    *folders, file = path.split("/")
    if not (found := STATEMENT.fullmatch(file)):
        return None
    if not folders:
        return found["language"] or ""
    is_a_translation = len(folders) == 2 and folders[0] == TRANSLATIONS
    return folders[1] if is_a_translation and not folders[1].startswith(".") else None


def stand_ins(path: str) -> list[str]:
    """The files of the official statement that a missing file in `translations/` may mean.

    A translator keeps the original's link `a.png`, or makes it `../a.png`. So both
    `tasks/r/t/translations/pl/a.png` and `tasks/r/t/translations/a.png` may mean `tasks/r/t/a.png`.
    """
    found = re.fullmatch(rf"(tasks/[^/]+/[^/]+/){TRANSLATIONS}/((?:[^/]+/)?(.+))", path)
    return [found[1] + found[3], found[1] + found[2]] if found else []


def is_of_a_translation(path: str) -> bool:
    """Whether a path in a task is that of a translation, one of its pictures, or the index."""
    return path == INDEX or path.startswith(f"{TRANSLATIONS}/") or bool(version_name(path))
