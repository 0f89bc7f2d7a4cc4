"""The event folder's `references/`: a folder, a zip or a PDF for each manual."""

from collections.abc import Mapping
from pathlib import Path
from unicodedata import normalize

from olympiad.config.references.describing import describe
from olympiad.config.references.zips import files_in_zip
from olympiad.config.tasks.local_files import Guard, LocalFile, files_in, local_file, reading
from olympiad.config.tasks.task_layout import composed
from olympiad.errors import BadInput
from olympiad.marshal.hall.model.protocol import PREFIX
from olympiad.marshal.references.model.catalogue import (
    CATALOGUE,
    Reference,
    read_catalogue,
    write_catalogue,
)
from olympiad.marshal.tasks.model.public_files import PUBLIC_LIST, is_clutter
from olympiad.marshal.tasks.model.pushed import REFERENCES
from olympiad.prose import printable

MOST_REFERENCES = 50
_CATALOGUE = f"{REFERENCES}/{CATALOGUE}"


def read_references(folder: Path, guard: Guard) -> tuple[dict[str, LocalFile], list[str]]:
    """The files to push for this `references/`, with their catalogue, and warnings."""
    files, doubts, references = {}, [], dict[str, Reference]()
    for entry in _entries(folder):
        place = f"{REFERENCES}/{printable(entry.name)}"
        guard(place, entry.resolve())
        suffix = entry.suffix.lower() if entry.is_file() else ""
        if entry.is_dir():
            name, inside = entry.name, _files_in_folder(entry, place, guard)
        elif suffix == ".zip":
            name, inside = entry.stem, files_in_zip(entry, place)
        elif suffix == ".pdf":
            name, inside = entry.stem, {entry.name: local_file(str(entry), entry.stat())}
        elif entry.name == PUBLIC_LIST:
            files[place] = local_file(str(entry), entry.stat())
            continue
        else:
            doubts.append(f"{place} is left out, since a reference is a folder, .zip or .pdf.")
            continue
        if (name := normalize("NFC", name)) in references:
            raise BadInput(f"{place} and {REFERENCES}/{name} are the same reference; keep one")
        if not name.isprintable() or name.startswith(PREFIX[1:]):
            raise BadInput(f"{place} cannot be served under that name; call it something else")
        if len(references) == MOST_REFERENCES:
            raise BadInput(f"{REFERENCES}/ has over {MOST_REFERENCES} manuals, which is the limit")
        references[name] = describe(name, place, inside := _unwrapped(composed(inside)))
        files |= {f"{REFERENCES}/{name}/{path}": file for path, file in inside.items()}
    if references:
        text = write_catalogue(sorted(references.values(), key=lambda it: it.title.casefold()))
        files[_CATALOGUE] = LocalFile(text, len(text), 0)
    return files, doubts


def references_among(files: Mapping[str, LocalFile]) -> list[Reference]:
    """The references among the files of a push."""
    file = files.get(_CATALOGUE)
    return read_catalogue(file.source) if file and isinstance(file.source, bytes) else []


def _entries(folder: Path) -> list[Path]:
    with reading():
        entries = [it for it in folder.iterdir() if not (it.name[0] == "." or is_clutter(it.name))]
    if broken := next((each for each in entries if not each.exists()), None):
        raise BadInput(
            f"{REFERENCES}/{broken.name} is a link to {broken.readlink()}, which does not exist"
        )
    return sorted(entries)


def _files_in_folder(folder: Path, place: str, guard: Guard) -> dict[str, LocalFile]:
    try:
        found = files_in(folder, place, guard)
    except BadInput as error:
        if "/javascript/" not in str(error):
            raise
        raise BadInput(
            f"{error}. Debian's manuals link to scripts in other packages: install the manual, "
            "and copy it with `cp -rL`"
        ) from None
    return {path.removeprefix(f"{place}/"): file for path, file in found.items()}


def _unwrapped(files: dict[str, LocalFile]) -> dict[str, LocalFile]:
    """The files without the folders that hold all of them, like `python-3.13-docs-html/`.

    Those are named for a version, and the addresses of pages should outlive that.
    """
    while len(tops := {path.partition("/")[:2] for path in files}) == 1 and tops.pop()[1]:
        files = {path.partition("/")[2]: file for path, file in files.items()}
    return files
