"""Two things that are observed beside a hand-in's code. This file runs in the seats' image."""

import ctypes
import os
import struct
import threading
import time
from contextlib import suppress
from pathlib import Path

_IN_OPEN, _EVENT = 0x20, struct.Struct("iIII")
"""From inotify(7). An event is a watch, a mask, a cookie and the length of the name after it."""


class Stalls:
    """Measures the longest time for which this worker, or its link to the share, stood still.

    The steward cannot see that from its own machine. Time in which this process computed is left
    out, since a judge's long computation can keep this thread waiting too.
    """

    def __init__(self, on_the_share: Path) -> None:
        self._last, self._longest = _idle_time(), 0.0
        threading.Thread(target=self._probe, args=[on_the_share], daemon=True).start()

    @property
    def longest(self) -> float:
        return max(self._longest, _idle_time() - self._last)

    def _probe(self, folder: Path) -> None:
        while True:
            with suppress(OSError):
                os.statvfs(folder)  # An NFS client asks the server every time.
                self._longest, self._last = self.longest, _idle_time()
            time.sleep(1)


def _idle_time() -> float:
    return time.monotonic() - time.process_time()


class Opens:
    """Notices whether any of some files is opened on this worker, by Python or by a C library.

    Listing a file's folder counts too, unless that is `top`, since a baseline may need only names.
    """

    def __init__(self, top: Path, files: list[Path]) -> None:
        libc = ctypes.CDLL(None)
        self._works = hasattr(libc, "inotify_init1")  # An author's laptop may not run Linux.
        if not self._works:
            return
        self._events, self._seen = libc.inotify_init1(os.O_CLOEXEC), threading.Event()
        # A watch on the file itself would also report its other hard links, which scorers open.
        self._wanted = {
            (libc.inotify_add_watch(self._events, bytes(file.parent), _IN_OPEN), name.encode())
            for file in files
            for name in (file.name, "")[: 1 if file.parent == top else 2]
        }
        self._works = all(watch >= 0 for watch, _ in self._wanted)
        if self._works:
            threading.Thread(target=self._read, daemon=True).start()

    def were_seen(self) -> bool | None:
        """Whether any of the files was opened, or None if the worker did not allow them to be
        watched.
        """
        return self._seen.wait(0.5) if self._works else None

    def _read(self) -> None:
        while not self._seen.is_set():
            events, start = os.read(self._events, 2**16), 0
            while start < len(events):
                watch, _, _, length = _EVENT.unpack_from(events, start)
                start += _EVENT.size + length
                if (watch, events[start - length : start].rstrip(b"\0")) in self._wanted:
                    self._seen.set()
