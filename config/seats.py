"""`olympiad:seats`: how many workstations there are, and what each one gets."""

from typing import Annotated

from pydantic import Field

from olympiad.config.fields import Count, Image, Name, Section, Several, written
from olympiad.config.quantities import MIB, Bytes, Duration, Millicores
from olympiad.config.versions import SEAT_IMAGE

MAX_SEATS = 5000
SERVER_MEMORY = 256 * MIB
"""What JupyterLab and one idle kernel need."""


class Seats(Section):
    count: Annotated[Count, Field(le=MAX_SEATS)]
    cpu: Millicores
    memory: Bytes
    disk: Bytes = written("20Gi")
    image: Image = SEAT_IMAGE
    pool: Several[Name] = ()
    shm: Bytes | None = None
    scratch: Bytes | None = None
    ready_timeout: Duration = written("30m")

    @property
    def shm_size(self) -> int:
        return self.shm or self.memory // 4

    @property
    def scratch_size(self) -> int:
        return self.scratch or self.memory // 8

    @property
    def threads(self) -> int:
        """Rounded down: one thread too many has every parallel step wait on the throttle."""
        return max(1, self.cpu // 1000)
