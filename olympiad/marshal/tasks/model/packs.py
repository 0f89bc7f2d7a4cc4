"""The body of a push, which is a tar archive.

Its first member lists the changes. Each further pair of members is a pack: a list of pieces, and
the bytes of those pieces. A pack holds either many small files or one piece of a large file. Files
do not get a member each, because `tarfile` takes longer over a header than the disk takes to make
a small file.
"""

import io
import json
import tarfile
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple, cast

from olympiad.marshal.tasks.model.pushed import Changes

PACK_BYTES, PACK_FILES = 2**20, 500
"""A pack is full when it has reached either of these."""


class Piece(NamedTuple):
    """`length` bytes of a file, from `offset` on. The other fields describe the whole file."""

    path: str
    offset: int
    length: int
    size: int
    stamp: int
    executable: bool
    sha256: str
    """It is empty in all pieces but the file's last."""


Pack = tuple[list[Piece], bytes]


class _Forward:
    """A stream with a position, so that `tarfile` takes it for a file.

    The modes that `tarfile` has for streams would copy each byte three more times.
    """

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self._position = stream, 0
        # Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it
        # returns each pack's memory to the kernel, and the page faults cost more than the hashing.
        bytes(16 * PACK_BYTES)

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        self.read(position - self._position)

    def read(self, size: int) -> bytes:
        self._position += size
        if len(data := self._stream.read(size)) < size:
            raise tarfile.ReadError("the archive was cut off")
        return data

    def write(self, data: bytes) -> None:
        self._position += self._stream.write(data)


def write_push(body: BinaryIO, changes: Changes, packs: Iterable[Pack]) -> None:
    stream = cast(BinaryIO, _Forward(body))
    with tarfile.TarFile(None, "w", stream, tarfile.GNU_FORMAT, copybufsize=2 * PACK_BYTES) as tar:

        def add(name: str, content: bytes) -> None:
            (member := tarfile.TarInfo(name)).size = len(content)
            tar.addfile(member, io.BytesIO(content))
            tar.members.clear()  # type: ignore[attr-defined]  # A terabyte would have millions.

        add("changes.json", json.dumps(vars(changes)).encode())
        for number, (pieces, data) in enumerate(packs):
            add(f"{number}.json", json.dumps(pieces).encode())
            add(f"{number}.data", data)


def read_push(body: BinaryIO) -> tuple[Changes, Iterator[Pack]]:
    """Return a push's changes and its packs. The packs are read only as they are asked for."""
    stream = cast(BinaryIO, _Forward(body))
    contents = _contents(tarfile.TarFile(fileobj=stream), stream)
    changes = Changes(**json.loads(next(contents)))
    pairs = zip(contents, contents, strict=False)
    return changes, (([*map(Piece._make, json.loads(pieces))], data) for pieces, data in pairs)


def _contents(tar: tarfile.TarFile, stream: BinaryIO) -> Iterator[bytes]:
    while member := tar.next():
        tar.members.clear()  # type: ignore[attr-defined]
        yield stream.read(member.size)
