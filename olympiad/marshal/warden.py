"""The warden: the program on every worker that fences it when it is cut off, and rescues the seats
of other workers. This file only wires it up.
"""

import os
import signal
from pathlib import Path

from olympiad.marshal import kube
from olympiad.marshal.clock.disconnect import Disconnector
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.recovery import rescue
from olympiad.marshal.recovery.fence import Fence
from olympiad.marshal.recovery.freezer import Freezer

CGROUPS = Path("/run/cgroups")


def main() -> None:
    (freezer := Freezer(CGROUPS)).prove(os.environ["POD"])
    fence = Fence(os.environ["WORKER"], freezer)
    fence.start()
    Disconnector(os.environ["WORKER"], freezer).start()
    kube.keep_doing(journal_queue.send_what_waits, pause=2)
    rescue.stand_by(os.environ["WORKER"], fence)
    signal.pause()
