"""Unpacking a tar as it is written to us. `tarfile` can only read one, and would need a thread."""

import re
import sys
import tarfile
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from io import RawIOBase
from typing import Any

Take = Callable[[memoryview], object]


class TarSink(RawIOBase):
    """A stream that unpacks the tar written to it.

    Each member's bytes go to what `receive` gives for its name.
    """

    def __init__(self, receive: Callable[[str], AbstractContextManager[Take]]) -> None:
        self.is_complete = False
        self._steps = self._members(receive)
        self._take, self._wanted = next(self._steps)

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        while rest:
            part, rest = rest[: self._wanted], rest[self._wanted :]
            self._take(part)
            self._wanted -= len(part)
            while not self._wanted:
                self._take, self._wanted = next(self._steps)
        return len(data)

    def close(self) -> None:
        self._steps.close()
        super().close()

    def _members(
        self, receive: Callable[[str], AbstractContextManager[Take]]
    ) -> Generator[tuple[Take, int], None, None]:
        """What to do with the next so many bytes."""
        extended = bytearray()
        while True:
            header = bytearray()
            yield header.extend, tarfile.BLOCKSIZE
            if not any(header):
                break
            member = tarfile.TarInfo.frombuf(bytes(header), "utf-8", "surrogateescape")
            if member.type == tarfile.XHDTYPE:  # The first release's, for 8 GiB or more.
                yield extended.extend, member.size
            else:
                if larger := re.search(rb" size=(\d+)\n", extended):
                    member.size = int(larger[1])
                extended = bytearray()
                with receive(member.name) as take:
                    yield take, member.size
            yield len, -member.size % tarfile.BLOCKSIZE
        self.is_complete = True
        yield len, sys.maxsize
