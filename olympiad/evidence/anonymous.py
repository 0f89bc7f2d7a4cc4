"""An anonymous collection's key, and the disguise of what the staff added to a home."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from posixpath import splitext

from olympiad.config.credentials import Keyring
from olympiad.config.plan import Seat
from olympiad.marshal.model.snapshot import Snapshot

_RESTORED = re.compile(r"\.restored-\w+")
_RESET = re.compile(r"\.before-reset-\d{8}T\d{6}Z")


def disguised(work: Snapshot) -> Snapshot:
    """Names from `seat restore` and `seat reset` match lines of the journal.

    A restored copy is named as Jupyter names a copy. What a reset set aside goes back in its place.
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


def anonymous_id(keys: Keyring, round: str | None, seat: Seat) -> str:
    return f"entry-{keys.key('anonymous', f'{round}/{seat.home}')[:8]}"


def never_a_formula(text: str) -> str:
    """Text for a CSV file that a spreadsheet will open."""
    return f"'{text}" if text.startswith(tuple("=+-@")) else text


def key_file(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.key.csv")


def write_key(path: Path, seats: Mapping[str, Seat]) -> None:
    path.touch(mode=0o600)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        rows = csv.writer(file)
        headings = headings_of(seats.values())
        rows.writerow(["id", "seat", "name", *map(never_a_formula, headings)])
        for called, seat in seats.items():
            cells = seat.name or "", *(seat.details.get(each, "") for each in headings)
            rows.writerow([called, seat.id, *map(never_a_formula, cells)])


def headings_of(seats: Iterable[Seat]) -> list[str]:
    """Those of the details that any of them has."""
    return list(dict.fromkeys(heading for seat in seats for heading in seat.details))
