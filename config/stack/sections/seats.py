"""`olympiad:seats`: how many workstations there are, and what each one gets."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from olympiad.config.stack.sections.versions import SEAT_IMAGE
from olympiad.config.stack.values.environment import Environment
from olympiad.config.stack.values.fields import (
    Bytes,
    Count,
    Duration,
    Image,
    LocalFile,
    Millicores,
    Name,
    Section,
    Several,
    written,
)
from olympiad.config.stack.values.quantities import MIB
from olympiad.config.stack.values.software import Model, Packages

MAX_SEATS = 5000
SERVER_MEMORY = 256 * MIB
"""What JupyterLab and one idle kernel need."""


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"'{name}' is not an encoding; write it like cp1251 or utf-16") from None
    return name


class RosterColumns(Section):
    name: Annotated[Several[str], Field(min_length=1)] | None = None
    """The headings of the roster's columns that make up a name, in order. Unset, the usual ones."""
    seat: Several[str] | None = None
    """That of the seat's number, or `[]` for none."""
    group: Several[str] | None = None
    """Those of the groups, or `[]` for none."""
    ip: Several[str] | None = None
    """That of the desk's address, or `[]` for none."""
    code: Several[str] | None = None
    """That of the code by which a person is known, or `[]` for none."""
    extra_time: Several[str] | None = None
    """That of a person's standing allowance, or `[]` for none."""
    details: Several[str] | None = None
    """Those shown beside a name on slips, at the desk and in results. Unset, the code alone."""


class Seats(Section):
    count: Annotated[Count, Field(le=MAX_SEATS)] | None = None
    """Seats without names: at most 5,000, and 100 on a worker. Give this or `roster`."""
    roster: LocalFile | None = None
    """A CSV or xlsx file with a row for each person."""
    roster_encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    """That of a CSV roster."""
    roster_sheet: str | None = None
    """The sheet of an xlsx roster, if several hold names."""
    roster_columns: RosterColumns = written({})
    roster_keep: Several[str] = ()
    """Names that are someone's, though they look like a row of totals or a comment."""
    draw: str | None = None
    """Any text, such as dice thrown in public, from which seats are drawn. A new one draws anew."""
    apart: str | None = None
    """A column of the roster, like `region`. The draw parts those who have the same in it."""
    cpu: Millicores
    """Of one seat."""
    memory: Bytes
    """Of one seat."""
    disk: Bytes = written("20Gi")
    """The size of a home. Only an NFS server that this program sets up enforces it."""
    image: Image = SEAT_IMAGE
    """Jupyter's own, or one laid out like it."""
    pool: Several[Name] = ()
    """The pools that take seats, in the order that they fill. Unset, those with GPUs, by name."""
    shm: Bytes | None = None
    """The size of `/dev/shm`, whose contents count as memory. Unset, a quarter of the memory."""
    scratch: Bytes | None = None
    """The size of `/tmp`, whose contents count as memory. Unset, an eighth of the memory."""
    packages: Packages = ()
    """Python packages besides the image's: a requirements file, or a list like `[timm]`."""
    models: Several[Model] = ()
    """Hugging Face models for every round, like `google-bert/bert-base-uncased@REVISION`."""
    env: Environment = written({})
    """Variables of kernels and terminals. A value may be encrypted, or be `{column: HEADING}`."""
    ready_timeout: Duration = written("30m")
    """How long a deployment waits for the seats."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.count is None) == (self.roster is None):
            raise ValueError("give either count or roster")
        if self.draw and not self.roster:
            raise ValueError("a draw needs a roster")
        if self.apart and not self.draw:
            raise ValueError("only a draw keeps people apart; set seats.draw too")
        return self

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
