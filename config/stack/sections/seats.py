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
"""The memory that JupyterLab and one idle kernel need."""


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"'{name}' is not an encoding; write it like cp1251 or utf-16") from None
    return name


class RosterColumns(Section):
    name: Annotated[Several[str], Field(min_length=1)] | None = None
    """The headings of the roster's columns that make up a person's name, in order.

    By default, [the usual headings](people.md#the-roster) are recognised, as for all of these keys.
    """
    seat: Several[str] | None = None
    """The heading of the column with seat numbers, or `[]` to read none."""
    group: Several[str] | None = None
    """The headings of the columns with groups, or `[]` to read none."""
    ip: Several[str] | None = None
    """The heading of the column with the IP address of each person's laptop, or `[]` to read none.
    """
    code: Several[str] | None = None
    """The heading of the column with the code that identifies each person, or `[]` to read none."""
    extra_time: Several[str] | None = None
    """The heading of the column with each person's extra time, or `[]` to read none."""
    language: Several[str] | None = None
    """The heading of the column with each person's language, or `[]` to read none."""
    details: Several[str] | None = None
    """The headings of the columns that are shown beside a name on slips, at the desk and in
    results. By default only the code is shown.
    """


class Seats(Section):
    count: Annotated[Count, Field(le=MAX_SEATS)] | None = None
    """The number of contestants' seats, for an event without a roster.

    A hall can have at most 5,000 seats of all roles, and a worker at most 100. Give either this or
    `roster`.
    """
    roster: LocalFile | None = None
    """A CSV or xlsx file with a row for each person."""
    roster_encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    """The text encoding of a CSV roster."""
    roster_sheet: str | None = None
    """Which sheet of an xlsx roster to read, if several sheets have names in them."""
    roster_columns: RosterColumns = written({})
    roster_keep: Several[str] = ()
    """Names that belong to real people, although they look like a row of totals or a comment."""
    draw: str | None = None
    """Any text, such as the results of dice thrown in public, from which the seats are drawn by
    lot. Changing it draws everyone's seat again.
    """
    apart: str | None = None
    """The heading of a column of the roster, like `region`.

    The draw avoids giving neighbouring seats to people who have the same value in it.
    """
    cpu: Millicores
    """The number of cores that one seat gets."""
    memory: Bytes
    """The memory that one seat gets."""
    disk: Bytes = written("20Gi")
    """The size of one home. The limit is enforced only on an NFS server that `olympiad` sets up."""
    image: Image = SEAT_IMAGE
    """The seats' container image: one of Jupyter's own, or [one like them](seat.md#the-image)."""
    pool: Several[Name] = ()
    """The pools on which seats run, in the order in which they are filled.

    The default is the pools that have GPUs, in alphabetical order.
    """
    shm: Bytes | None = None
    """The size of `/dev/shm`, whose contents count towards the seat's memory.

    The default is a quarter of the memory.
    """
    scratch: Bytes | None = None
    """The size of `/tmp`, whose contents count towards the seat's memory.

    The default is an eighth of the memory.
    """
    packages: Packages = ()
    """Python packages to add to those of the image, as a requirements file or a list like `[timm]`.
    """
    models: Several[Model] = ()
    """Hugging Face models that seats can load in every round, like `google-bert/bert-base-uncased`.

    You may add `@REVISION` to a name.
    """
    env: Environment = written({})
    """Environment variables for kernels and terminals.

    A value may be encrypted, or may be `{column: HEADING}` to take each seat's value from the
    roster.
    """
    ready_timeout: Duration = written("30m")
    """How long a deployment waits for the seats to be ready before it fails."""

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
        """The number of threads that libraries in a seat should use.

        It is rounded down, because with one thread too many every parallel step waits for the CPU
        limit's throttle.
        """
        return max(1, self.cpu // 1000)
