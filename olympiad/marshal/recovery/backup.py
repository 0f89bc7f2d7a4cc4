"""The steward's end of the second copy: a heartbeat for the backup host, and its receipts.

The backup host copies the heartbeat with everything else, and sends it back when the copy is whole.
So the copy's age is measured end to end, and by one clock.
"""

import time
from contextlib import suppress
from dataclasses import dataclass

from olympiad.marshal.clock.model.blackout import with_blackout
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.recovery.model.requests import BackupStatus, ReadBackupStatus
from olympiad.marshal.storage import disk, share


@dataclass(frozen=True)
class Receipt:
    copied: float | None = None
    """The copy has everything that the share had at this time."""
    trouble: str = ""


class Heartbeat:
    def __init__(self) -> None:
        self.receipt = Receipt()

    def beat(self) -> None:
        """Write the heartbeat. A full share is not an error, since it has still answered."""
        with disk.unless_full():
            self._beat()

    def _beat(self) -> None:
        (folder := share.OWN / "backup").mkdir(exist_ok=True)
        disk.write_whole({folder / "heartbeat": f"{time.time():.3f}\n".encode()}, flush=False)
        with suppress(FileNotFoundError, ValueError):  # It may be half written.
            with (folder / "receipt").open(errors="replace") as file:
                copied, trouble, _ = file.read(1000).split("\n")
            self.receipt = Receipt(float(copied) if copied else None, trouble)

    def status(self, _request: ReadBackupStatus) -> BackupStatus:
        copied, trouble = self.receipt.copied, self.receipt.trouble
        return BackupStatus(None if copied is None else time.time() - copied, trouble)


def last_heartbeat() -> float | None:
    """When a steward last ran on this share, if one has."""
    file = share.OWN / "backup/heartbeat"
    try:
        return float(file.read_text())
    except ValueError:  # The power went before it reached the disk.
        return file.stat().st_mtime
    except FileNotFoundError:
        return None


def with_the_outage(orders: list[Order]) -> list[Order]:
    """The journal's orders, for a new cluster. The hall has been down since the last heartbeat."""
    return list(with_blackout(orders, last_heartbeat() or time.time(), time.time()))
