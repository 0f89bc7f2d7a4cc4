"""The steward's end of the second copy: a heartbeat for the backup host, and its receipts.

The backup host copies the heartbeat with everything else, and sends it back when the copy is whole.
So the copy's age is measured end to end, and by one clock.
"""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

from olympiad.marshal.journal.journal_queue import SCRATCH
from olympiad.marshal.storage import share


@dataclass(frozen=True)
class Receipt:
    copied: float | None = None
    """The copy has all that the share had by then."""
    trouble: str = ""


class Heartbeat:
    def __init__(self) -> None:
        self.receipt = Receipt()

    def beat(self) -> None:
        (folder := share.OWN / "backup").mkdir(exist_ok=True)
        (draft := folder / "heartbeat.part").write_text(f"{time.time():.3f}\n")
        draft.replace(folder / "heartbeat")
        with suppress(FileNotFoundError, ValueError):  # It may be half written.
            with (folder / "receipt").open(errors="replace") as file:
                copied, trouble, _ = file.read(1000).split("\n")
            self.note(Receipt(float(copied) if copied else None, trouble))

    def note(self, receipt: Receipt) -> None:
        """Keep the latest receipt.

        It is kept off the share, so that `status` can ask while that hangs.
        """
        self.receipt = receipt
        (draft := SCRATCH / "receipt.part").write_text(json.dumps(asdict(receipt)))
        draft.replace(SCRATCH / "receipt")


def backup_status() -> dict[str, Any]:
    """A command: the copy's `age` in seconds, if there is one, and any `trouble`."""
    receipt = Receipt()
    with suppress(FileNotFoundError):
        receipt = Receipt(**json.loads((SCRATCH / "receipt").read_text()))
    age = None if receipt.copied is None else time.time() - receipt.copied
    return {"age": age, "trouble": receipt.trouble}
