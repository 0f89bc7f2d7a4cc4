"""The files of a zipped manual, which are pushed straight from the zip."""

import posixpath
import stat
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from olympiad.config.stack.values.quantities import GIB, MIB, rounded_size
from olympiad.config.tasks.local_files import LocalFile, Zipped, reading
from olympiad.config.tasks.task_layout import require_no_lfs_pointer, with_folders
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.public_files import is_clutter
from olympiad.marshal.tasks.model.pushed import folder_of
from olympiad.prose import printable

MOST_ENTRIES, MOST_UNPACKED, LARGEST_FILE = 200_000, 8 * GIB, 256 * MIB
_LONGEST_PATH, _LONGEST_NAME = 1024, 255
_ENCRYPTED, _UTF_8 = 0x1, 0x800
_UNPACK = "if it is really a manual, unpack it into a folder"


def files_in_zip(file: Path, place: str) -> dict[str, LocalFile]:
    """The zip's files by their paths in it. `place` is what messages call the zip.

    The limits are checked against the sizes that the zip declares, and no more is ever unpacked.
    """
    archive = _opened(file, place)
    if len(entries := archive.infolist()) > MOST_ENTRIES:
        raise BadInput(f"{place} has over {MOST_ENTRIES:,} files, which is the limit; {_UNPACK}")
    if (size := sum(each.file_size for each in entries)) > MOST_UNPACKED:
        raise BadInput(
            f"{place} would unpack to {rounded_size(size)}, and the limit is "
            f"{rounded_size(MOST_UNPACKED)}; {_UNPACK}"
        )
    members = {}
    for entry in entries:
        if path := _path_of(entry):
            if problem := _problem(path, entry):
                raise BadInput(f"{place}: {printable(path)} {problem}")
            members[path] = Zipped(archive, entry, place)
    if both := members.keys() & with_folders({*map(folder_of, members)}):
        raise BadInput(f"{place}: {printable(min(both))} is both a file and a folder")
    return {path: _followed(path, members).as_file() for path in members}


def _opened(file: Path, place: str) -> ZipFile:
    with reading():
        with file.open("rb") as start:
            require_no_lfs_pointer(place, start.read(100))
        try:
            return ZipFile(file)
        except (BadZipFile, NotImplementedError, ValueError):
            raise BadInput(f"{place} is not a zip, or not a whole one; download it again") from None


def _path_of(entry: ZipInfo) -> str:
    """An entry's path as a browser would ask for it. It is empty for a folder and for clutter."""
    name = entry.filename.replace("\\", "/")
    if not entry.flag_bits & _UTF_8:
        with suppress(UnicodeError):  # macOS writes UTF-8 and does not say so.
            name = name.encode("cp437").decode()
    steps = [step for step in name.split("/") if step not in ("", ".")]
    return "" if name.endswith("/") or any(map(is_clutter, steps)) else "/".join(steps)


def _problem(path: str, entry: ZipInfo) -> str | None:
    steps = path.encode().split(b"/")
    if b".." in steps:
        return "leads out of the zip; zip the manual again from inside its folder"
    if len(path.encode()) > _LONGEST_PATH or max(map(len, steps)) > _LONGEST_NAME:
        return "has too long a name for the share"
    if entry.flag_bits & _ENCRYPTED:
        return "needs a password; unpack the zip into a folder"
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        return "is compressed in an unusual way; unpack the zip into a folder"
    if entry.file_size > (_LONGEST_PATH if _is_link(entry) else LARGEST_FILE):
        return f"is too large: the limit for one file is {rounded_size(LARGEST_FILE)}; {_UNPACK}"
    return None


def _is_link(entry: ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)


def _followed(path: str, members: dict[str, Zipped]) -> Zipped:
    """The member at that path or, if it is a link, the file of the same zip that it leads to."""
    if not _is_link((member := members[path]).entry):
        return member
    target = member.read().decode(errors="replace")
    found = members.get(posixpath.normpath(posixpath.join(folder_of(path), target)))
    if not found or _is_link(found.entry):
        raise BadInput(
            f"{member.place}: {printable(path)} is a link to {printable(target)}, which is not a "
            "file in the zip. Make the zip with `zip -r` and no -y, which stores what links lead to"
        )
    return found
