"""Comparing every entrant's work in a collection with every other's, task by task."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import OlympiadError, file_errors
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.journal import Entry
from olympiad.staff.collect.manifest import JOURNAL, Manifest
from olympiad.staff.collect.names import legible
from olympiad.staff.similar.pairs import Pair, is_common, most_alike
from olympiad.staff.similar.seats import Seats
from olympiad.staff.similar.texts import Text, has_code, has_text, texts_in
from olympiad.staff.similar.works import Work, starter_files, works_by_task

_LARGEST_FILE, _MOST_CHARACTERS = 2**26, 300_000
_LEAST_TELLING = 200
"""Smaller files are not compared, since they are often the same by chance."""
_WORTH_PROCESSES = 200
"""With fewer works than this, comparing them takes less time than starting processes would."""


@dataclass(frozen=True)
class SameFiles:
    names: list[str]
    who: list[str]


@dataclass(frozen=True)
class TaskFindings:
    task: str
    origins: dict[str, str]
    """Which work was compared, for each entrant who has any."""
    has_a_starter: bool
    pairs: list[Pair]
    same_files: list[SameFiles]
    left_out: list[str]
    """Sentences about the files that could not be compared."""


@dataclass(frozen=True)
class Findings:
    manifest: Manifest
    seats: Seats
    tasks: list[TaskFindings]


def compare(collection: Path, event: Path, most: int) -> Findings:
    """Find each task's `most` alike pairs. The starters are read from the `event` folder."""
    manifest = Manifest.read(collection)
    entries = [] if manifest.anonymous else _journal(collection)
    works = works_by_task(manifest, Gradebook(entries), event)
    jobs = [
        (collection, task, own, starter_files(event, manifest.round, task), most)
        for task, own in works.items()
    ]
    if len(jobs) > 1 and sum(map(len, works.values())) > _WORTH_PROCESSES:
        with ProcessPoolExecutor(min(len(jobs), os.cpu_count() or 1), get_context("spawn")) as pool:
            tasks = [*pool.map(_of_a_task, *zip(*jobs, strict=True))]
    else:
        tasks = [_of_a_task(*each) for each in jobs]
    return Findings(manifest, Seats(manifest, entries), tasks)


def _journal(collection: Path) -> Sequence[Entry]:
    try:
        with file_errors(f"{collection} lacks its {JOURNAL}"):
            return journal.examine((collection / JOURNAL).read_bytes()).entries
    except journal.Broken as error:
        raise OlympiadError(f"{collection / JOURNAL}: {error}") from None


def _of_a_task(
    collection: Path, task: str, works: Mapping[str, Work], given: list[Path], most: int
) -> TaskFindings:
    starter, left_out = list[Text](), list[str]()
    with file_errors(f"cannot read the starter of {task}"):
        sums = {*map(checksum, given)}
        for file in (it for it in given if has_text(it.name) and it.stat().st_size < _LARGEST_FILE):
            with suppress(ValueError):
                starter += texts_in(file.name, file.read_bytes())
    texts = {name: _texts(collection / name, work, sums, left_out) for name, work in works.items()}
    return TaskFindings(
        task,
        origins={name: work.origin for name, work in works.items()},
        has_a_starter=bool(given),
        pairs=most_alike({name: own for name, own in texts.items() if own}, starter, most),
        same_files=[*_same_files(works, sums)],
        left_out=left_out,
    )


def _texts(folder: Path, work: Work, given: set[str], left_out: list[str]) -> list[Text]:
    """The texts of one work, as far as they fit. Code comes first, and then shallow files."""
    found, seen, room = list[Text](), {*given}, _MOST_CHARACTERS
    names = filter(has_text, work.files)
    for name in sorted(names, key=lambda it: (not has_code(it), it.count("/"), it)):
        path, file = work.files[name]
        if file.sha256 in seen:
            continue
        seen.add(file.sha256)
        try:
            if file.size > _LARGEST_FILE:
                left_out.append(f"{folder.name}/{path} is too large.")
                continue
            texts = texts_in(legible(name), _read(folder / path, file.sha256))
        except ValueError:
            left_out.append(f"{folder.name}/{path} is not a sound notebook.")
            continue
        for text in texts:
            found.append(text._replace(source=text.source[:room]))
            if (room := room - len(text.source)) < 0:
                left_out.append(f"{folder.name} has too much text, from within {path} onwards.")
                return found
    return found


def _read(file: Path, sha256: str) -> bytes:
    with file_errors(f"cannot read {file}"):
        content = file.read_bytes()
    if hashlib.sha256(content).hexdigest() != sha256:
        raise OlympiadError(f"{file} has changed since it was collected; see `olympiad verify`")
    return content


def _same_files(works: Mapping[str, Work], given: set[str]) -> Iterator[SameFiles]:
    """The files without text, such as predictions and models, that several people have."""
    holders = defaultdict[str, dict[str, str]](dict)
    for called, work in works.items():
        for name, (_, file) in work.files.items():
            if file.size >= _LEAST_TELLING and not has_text(name) and file.sha256 not in given:
                holders[file.sha256].setdefault(called, name)
    groups = defaultdict[tuple[str, ...], list[str]](list)
    for names in holders.values():
        if len(names) > 1 and not is_common(len(names), len(works)):
            groups[tuple(names)].append(legible(min(names.values())))
    for who in sorted(groups, key=len):
        yield SameFiles(sorted(groups[who]), [*who])
