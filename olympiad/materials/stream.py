"""A push as the bytes that the steward reads. marshal/model/push.py has the format."""

import hashlib
import io
import os
from collections.abc import Callable, Iterator, Mapping
from typing import BinaryIO

from olympiad.config.local_files import LocalFile, local_file
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.model.push import Changes, Part, Pushed, line

_CHUNK = 2**20
_LFS_POINTER = b"version https://git-lfs"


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
        with _open(file) as content:
            for first, end in ((0, part.offset), (part.offset, part.size)):
                for start in range(first, end, _CHUNK):
                    if len(chunk := content.read(size := min(_CHUNK, end - start))) < size:
                        raise _changed(part)
                    if not start and chunk.startswith(_LFS_POINTER):
                        raise BadInput(f"{part.path} is a Git LFS pointer; run `git lfs pull`")
                    yield start, chunk
            if isinstance(source := file.source, str) and (
                local_file(source, os.fstat(content.fileno())).stamp != file.stamp
            ):
                raise _changed(part)
    except OSError as error:
        raise BadInput(f"cannot read {part.path}: {error.strerror}") from None


def _open(file: LocalFile) -> BinaryIO:
    source = file.source
    return io.BytesIO(source) if isinstance(source, bytes) else open(source, "rb")  # noqa: PTH123


def _changed(part: Part) -> OlympiadError:
    return OlympiadError(f"{part.path} changed while it was being sent; push again")
