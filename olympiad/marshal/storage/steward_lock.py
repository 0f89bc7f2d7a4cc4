"""The lock on the share by which only one steward runs at a time."""

import fcntl
from typing import TextIO

from olympiad.marshal.storage import share


def take_the_share() -> TextIO:
    """Wait until no other process has the lock, and hold it until this file is closed.

    A steward whose worker was cut off may not have ended.
    """
    fcntl.lockf(lock := (share.OWN / "steward.lock").open("w"), fcntl.LOCK_EX)
    return lock
