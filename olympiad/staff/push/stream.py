"""Reading the files of a push into packs. marshal/tasks/model/packs.py describes those."""

import hashlib
import os
from collections.abc import Callable, Iterator, Mapping

from olympiad.config.tasks.local_files import LocalFile, opened, reading, stamp_of
from olympiad.config.tasks.task_layout import require_no_lfs_pointer
from olympiad.errors import OlympiadError
from olympiad.marshal.tasks.model.packs import PACK_BYTES, PACK_FILES, Pack, Piece
from olympiad.marshal.tasks.model.pushed import Pushed


def offsets_to_send(
    paths: list[str], files: Mapping[str, LocalFile], arrived: Mapping[str, tuple[Pushed, int]]
) -> dict[str, int]:
    """The byte from which each file must be sent. One that has arrived whole is left out."""
    offsets = dict.fromkeys(paths, 0)
    for path in arrived.keys() & offsets.keys():
        file, (had, size) = files[path], arrived[path]
        if had[:3] == file[1:4] and not isinstance(file.source, bytes):
            if had.sha256:
                del offsets[path]
            else:
                offsets[path] = size
    return offsets


def packs(
    offsets: Mapping[str, int], files: Mapping[str, LocalFile], sent: Callable[[int], None]
) -> Iterator[Pack]:
    """Yield the packs of a push. `sent` is called with each one's size once it has been taken."""
    for pieces, data in _packs(offsets, files):
        if pieces:
            yield pieces, data
            sent(len(data))


def _packs(offsets: Mapping[str, int], files: Mapping[str, LocalFile]) -> Iterator[Pack]:
    pieces, contents, size = list[Piece](), list[bytes](), 0
    with reading():
        for path, offset in offsets.items():
            for piece, content in _pieces(path, files[path], offset):
                if piece.length < piece.size:
                    yield pieces, b"".join(contents)
                    yield [piece], content
                else:
                    pieces.append(piece)
                    contents.append(content)
                    if len(pieces) < PACK_FILES and (size := size + piece.length) < PACK_BYTES:
                        continue
                    yield pieces, b"".join(contents)
                pieces, contents, size = [], [], 0
    yield pieces, b"".join(contents)


def _pieces(path: str, file: LocalFile, offset: int) -> Iterator[tuple[Piece, bytes]]:
    """A file's pieces from `offset` on. The bytes before that are only read for the hash."""
    digest, start, sha256 = hashlib.sha256(), 0, ""
    with opened(file, buffering=0) as source:
        while not sha256:
            length = min(PACK_BYTES, (offset if start < offset else file.size) - start)
            digest.update(content := source.read(length))
            require_no_lfs_pointer(path, b"" if start else content)
            is_last = start >= offset and start + len(content) == file.size
            if (length and not content) or (
                is_last
                and isinstance(file.source, str)
                and stamp_of(os.fstat(source.fileno())) != file.stamp
            ):
                raise OlympiadError(f"{path} changed while it was being sent; push again")
            sha256 = digest.hexdigest() if is_last else ""
            if start >= offset:
                yield Piece(path, start, len(content), *file[1:4], sha256), content
            start += len(content)
