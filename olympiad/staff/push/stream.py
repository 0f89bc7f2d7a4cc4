"""A push as the bytes that the steward reads. marshal/model/push.py has the format."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping

from olympiad.config.tasks.local_files import LocalFile, local_file
from olympiad.config.tasks.task_layout import opened, require_no_lfs_pointer
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.tasks.model.pushed import Changes, Part, Pushed, line

_CHUNK = 2**20


def parts_to_send(
    changes: Changes, files: Mapping[str, LocalFile], arrived: Mapping[str, tuple[Pushed, int]]
) -> Iterator[Part]:
    """The files to put, less what has `arrived` of them already."""
    for path in changes.put:
        file, (had, size) = files[path], arrived.get(path, (None, 0))
        facts = file.size, file.stamp, file.executable
        if not had or had[:3] != facts or isinstance(file.source, bytes):
            yield Part(path, *facts, 0)
        elif not had.sha256:
            yield Part(path, *facts, size)


def stream(
    changes: Changes, parts: list[Part], files: Mapping[str, LocalFile], sent: Callable[[int], None]
) -> Iterator[bytes]:
    """In pieces of about a megabyte, however small the files."""
    piece, size = [line(vars(changes))], 0
    for part in parts:
        piece.append(line(part))
        digest = hashlib.sha256()
        for start, chunk in _chunks(part, files[part.path]):
            digest.update(chunk)
            if start >= part.offset:
                piece.append(chunk)
                if (size := size + len(chunk)) >= _CHUNK or len(piece) > 3000:
                    yield b"".join(piece)
                    sent(size)
                    piece, size = [], 0
        piece.append(line(digest.hexdigest()))
    yield b"".join([*piece, line(None)])
    sent(size)


def _chunks(part: Part, file: LocalFile) -> Iterator[tuple[int, bytes]]:
    """A file from its first byte, with a chunk that starts at the part's offset."""
    try:
        with opened(file) as content:
            for first, end in ((0, part.offset), (part.offset, part.size)):
                for start in range(first, end, _CHUNK):
                    if len(chunk := content.read(size := min(_CHUNK, end - start))) < size:
                        raise _changed(part)
                    require_no_lfs_pointer(part.path, b"" if start else chunk)
                    yield start, chunk
            if isinstance(source := file.source, str) and (
                local_file(source, os.fstat(content.fileno())).stamp != file.stamp
            ):
                raise _changed(part)
    except OSError as error:
        raise BadInput(f"cannot read {part.path}: {error.strerror}") from None


def _changed(part: Part) -> OlympiadError:
    return OlympiadError(f"{part.path} changed while it was being sent; push again")
