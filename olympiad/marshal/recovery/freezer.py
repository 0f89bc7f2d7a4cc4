"""Stopping every process of a pod at once, through its control group."""

import os
import signal
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

_DEEPEST = 6


@dataclass(frozen=True)
class Freezer:
    top: Path
    """The worker's /sys/fs/cgroup, of either version."""

    def prove(self, own_uid: str) -> None:
        """Raise an error unless this warden can freeze pods, so that one which cannot never becomes
        ready.
        """
        if not self._group(own_uid):
            raise OSError("the pods' control groups are not where a warden looks for them")
        self.set(own_uid, frozen=False)

    def set(self, uid: str, *, frozen: bool) -> None:
        with suppress(FileNotFoundError):  # The pod has ended meanwhile.
            if not (group := self._group(uid)):
                return
            if (switch := group / "cgroup.freeze").exists():
                switch.write_text("1" if frozen else "0")
            else:
                (group / "freezer.state").write_text("FROZEN" if frozen else "THAWED")

    def end(self, uid: str) -> None:
        """Kill a pod's processes. They are frozen first, so that none of them does
        anything more.
        """
        self.set(uid, frozen=True)
        for pid in self.processes(uid):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.set(uid, frozen=False)  # In version 1, a frozen process cannot even die.

    def processes(self, uid: str) -> Iterator[int]:
        for members in group.glob("**/cgroup.procs") if (group := self._group(uid)) else ():
            with suppress(FileNotFoundError):
                yield from filter(None, map(int, members.read_text().split()))

    def _group(self, uid: str) -> Path | None:
        top = self.top if (self.top / "cgroup.procs").exists() else self.top / "freezer"
        name = f"*pod{uid.replace('-', '?')}*"  # systemd spells it with underscores.
        found = (top.glob("*/" * depth + name) for depth in range(_DEEPEST))
        return next(chain.from_iterable(found), None)
