"""File objects over functions, and threads in which code can block on them."""

import asyncio
import io
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, BinaryIO, TypeVar

CHUNK = 2**20
_T = TypeVar("_T")

# Once glibc has freed a block this large, it reuses the memory of smaller ones. Otherwise it gets
# fresh pages for every chunk, which costs an upload a second of CPU for each GiB.
bytes(8 * CHUNK)


def start_thread(job: Callable[[], None]) -> None:
    """A pool would fill up with threads that hang on the share, and Python would wait for them."""
    threading.Thread(target=job, daemon=True).start()


async def in_thread(
    work: Callable[[], _T], start: Callable[[Callable[[], None]], None] = start_thread
) -> _T:
    """Wait for blocking work, which runs in a new thread unless `start` hands it to another."""
    (outcome := Future[_T]()).set_running_or_notify_cancel()

    def job() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    start(job)
    return await asyncio.wrap_future(outcome)


def reader(receive: Callable[[], bytes]) -> BinaryIO:
    """A file of the pieces that `receive` returns. It ends at the first that is empty."""

    class Pieces(io.RawIOBase):
        left = memoryview(b"")

        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            piece = self.left or memoryview(receive())
            size = min(len(piece), len(buffer))
            buffer[:size], self.left = piece[:size], piece[size:]
            return size

    return io.BufferedReader(Pieces(), CHUNK)


def write_through(write: Callable[[BinaryIO], object], send: Callable[[bytes], object]) -> None:
    """Call `write` with a file, and `send` with each piece of what it writes.

    If `write` fails, what it left in the buffer is not sent.
    """

    class Pieces(io.RawIOBase):
        def writable(self) -> bool:
            return True

        def write(self, data: Any) -> int:
            send(piece := bytes(data[:CHUNK]))
            return len(piece)

    with Pieces() as pieces:
        write(file := io.BufferedWriter(pieces, CHUNK))
        file.close()
