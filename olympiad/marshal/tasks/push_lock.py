"""One push at a time.

A later push stops one that is still receiving, since that one's laptop may have gone without a
word. It waits for one that is putting files in place.
"""

import fcntl
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from olympiad.marshal.errors import Refused
from olympiad.marshal.journal import journal_queue


@contextmanager
def latest_push() -> Iterator[Callable[[], None]]:
    """Hold the lock, and give a function to call when all files have arrived.

    Until that call, a later push stops this one with SIGTERM.
    """
    scratch = journal_queue.SCRATCH
    with (scratch / "push.lock").open("w") as lock, (scratch / "push.pid").open("a+") as receiver:

        def received() -> None:
            with _alone(receiver):
                receiver.truncate(0)

        try:
            while not _take(lock, receiver):
                time.sleep(0.1)
            yield received
        except SystemExit:  # SIGTERM raises this, and the laptop must be told why its push ended.
            raise Refused(
                "this push was stopped, since another began or the steward is restarting. "
                "Run it again when the other has ended"
            ) from None


def _take(lock: TextIO, receiver: TextIO) -> bool:
    """Try to take the lock, and stop its holder if that is still receiving.

    The file `receiver` has the holder's process id for as long as the holder may be stopped.
    """
    with _alone(receiver):
        receiver.seek(0)
        other = receiver.read()
        receiver.truncate(0)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            with suppress(ValueError, ProcessLookupError):
                os.kill(int(other), signal.SIGTERM)
            return False
        print(os.getpid(), file=receiver, flush=True)
        return True


@contextmanager
def _alone(file: TextIO) -> Iterator[None]:
    fcntl.flock(file, fcntl.LOCK_EX)
    try:
        yield
    finally:
        fcntl.flock(file, fcntl.LOCK_UN)
