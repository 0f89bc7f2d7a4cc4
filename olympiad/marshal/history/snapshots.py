"""Taking a snapshot of a home: as it is, or as it was at a deadline."""

import errno
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from olympiad.marshal.history.capture import Capture, Copier, Found, Limits
from olympiad.marshal.history.drafts import Drafts
from olympiad.marshal.history.freeze_rules import judge
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS, Snapshot
from olympiad.marshal.history.store import Store

MOST_WATCHED = 20_000
"""The most files of a home that are kept between deadlines, not counting the precious ones."""


@dataclass(frozen=True)
class Snapshotter:
    seat: str
    home: Path
    store: Store
    required: Sequence[str] = ()
    """The patterns of the round's required files. Like notebooks and sources, they are precious."""

    def take(self, budget: int, largest: int, seconds: float = inf) -> list[str]:
        """Add a snapshot if something has changed. Returns the paths that there was no room for."""
        latest = self.store.latest()
        # One snapshot may take half of the budget, which leaves room for older ones.
        limits = Limits(budget // 2, largest, MOST_WATCHED, seconds, required=self.required)
        with self._drafts() as drafts:
            found = self.survey(Capture(self.home, limits, drafts.copy, [latest]))
            drafts.describe(found.files)
            now = judge(found, latest, Snapshot(time.time(), self.seat))
            if not latest or now != replace(latest, taken=now.taken):
                self._save(now, found, drafts)
                self.store.thin(budget)
        return list(found.left_out)

    def pin(self, name: str, budget: int, as_of: float = inf) -> Snapshot:
        """Keep the whole home for good, as it was at `as_of`."""
        with self._drafts() as drafts:
            skew = self.store.skew()
            found = self.survey(self.capture(budget, drafts.copy))
            require_all(found)
            drafts.describe(found.files)
            self._save(now := self.judge(found, as_of, skew), found, drafts, name)
        return now

    def capture(self, budget: int, copier: Copier) -> Capture:
        """A capture with no limit but the home's own size."""
        known = (find() for find in (self.store.latest, self.store.latest_pinned))
        return Capture(
            self.home, Limits(budget, urgent=True, required=self.required), copier, known
        )

    def survey(self, capture: Capture) -> Found:
        """Capture the whole home. It raises BlockingIOError while the seat is moving."""
        with self.store.moves.no_move():
            return capture.whole()

    def judge(self, found: Found, as_of: float, skew: float) -> Snapshot:
        before = self.store.latest(by=(cutoff := as_of + GRACE_SECONDS))
        cutoff = max(cutoff + skew, self.store.moves.excused_until(as_of))
        return judge(found, before, Snapshot(time.time(), self.seat), cutoff)

    @contextmanager
    def _drafts(self) -> Iterator[Drafts]:
        (drafts := Drafts(self.store, self.store.folder / "drafts")).begin()
        try:
            yield drafts
        finally:
            drafts.discard()

    def _save(self, now: Snapshot, found: Found, drafts: Drafts, pin: str | None = None) -> None:
        """Store a snapshot and its new contents: all or nothing."""
        drafts.sync()
        moves = drafts.moves(found.files)
        new = [content for content in moves.values() if not content.exists()]
        try:
            for draft, content in moves.items():
                draft.replace(content)
            self.store.save(now, pin)
        except OSError:
            for path in new:
                with suppress(OSError):
                    path.unlink()
            raise


def require_all(found: Found) -> None:
    for path in found.left_out:
        raise OSError(errno.ENOSPC, f"the share is nearly full, with no room for {path!r}")
