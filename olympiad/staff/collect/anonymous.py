"""An anonymous collection's key, and the disguise of what the staff added to a home."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from posixpath import splitext

from olympiad.atomic_write import write_atomically
from olympiad.config.plan.credentials import Keyring
from olympiad.marshal.history.model.snapshot import Snapshot
from olympiad.staff.collect.participants import Participant

_RESTORED = re.compile(r"\.restored-\w+")
_RESET = re.compile(r"\.before-reset-\d{8}T\d{6}Z")


def disguised(work: Snapshot) -> Snapshot:
    """Rename the files that `seat restore` and `seat reset` made, which would identify the seat.

    A restored copy is named as Jupyter names a copy: `a.restored-1.py` becomes `a-Copy1.py`. What a
    reset set aside goes back in its place.
    """
    by_path = {name: each for name, each in vars(work).items() if isinstance(each, dict)}
    paths = set().union(*by_path.values())
    names = {}
    for path in sorted(each for each in paths if _RESTORED.search(each) or _RESET.search(each)):
        names[path] = next(name for name in _disguises(path) if name not in paths)
        paths.add(names[path])
    renamed = {
        name: {names.get(path, path): value for path, value in each.items()}
        for name, each in by_path.items()
    }
    return replace(work, **renamed)  # type: ignore[arg-type]


def _disguises(path: str) -> Iterator[str]:
    path = _RESET.sub("", path)
    if not _RESTORED.search(path):
        yield path
        stem, suffix = splitext(path)
        path = f"{stem}.restored-1{suffix}"
    for number in count(1):
        yield _RESTORED.sub(f"-Copy{number}", path)


def anonymous_id(keys: Keyring, round: str | None, home: str) -> str:
    return f"entry-{keys.key('anonymous', f'{round}/{home}')[:8]}"


def never_a_formula(text: str) -> str:
    """Text for a CSV file that a spreadsheet will open."""
    return f"'{text}" if text.startswith(tuple("=+-@")) else text


def key_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.key.csv")


def write_key(path: Path, people: Mapping[str, Participant]) -> None:
    write_atomically(path, key_text(people), private=True)


def key_text(people: Mapping[str, Participant]) -> bytes:
    """A CSV file that says who has each anonymous id."""
    rows = csv.writer(text := io.StringIO())
    headings = headings_of(people.values())
    rows.writerow(["id", "seat", "name", *map(never_a_formula, headings)])
    for called, one in people.items():
        cells = one.name or "", *(one.details.get(each, "") for each in headings)
        rows.writerow([called, one.seat, *map(never_a_formula, cells)])
    return text.getvalue().encode("utf-8-sig")


def headings_of(people: Iterable[Participant]) -> list[str]:
    """The headings of the details that any of them has."""
    return list(dict.fromkeys(heading for one in people for heading in one.details))
