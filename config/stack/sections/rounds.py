"""`olympiad:rounds` and `olympiad:history`: the contest's clock, and what is kept of the work."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from olympiad.config.stack.values.fields import (
    Bytes,
    Duration,
    Name,
    Section,
    Several,
    lasting,
    written,
)
from olympiad.config.stack.values.software import Model
from olympiad.errors import Problem
from olympiad.marshal.hall.model import hall_spec


def _local_time(value: object) -> datetime:
    # With seconds and no quotes, YAML makes it a timestamp, which Pulumi would take for UTC.
    if isinstance(value, str) and re.fullmatch(
        r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?", value.strip()
    ):
        return datetime.fromisoformat(value.strip())
    raise ValueError('write it in quotes and in the event\'s time zone, like "2027-03-01 10:00"')


LocalTime = Annotated[datetime, BeforeValidator(_local_time, json_schema_input_type=str)]


class Round(Section):
    name: Name
    """The round's name. Its tasks are in `tasks/<name>/` in the event folder."""
    duration: Annotated[Duration, lasting("1s")]
    """How long the round lasts, not counting pauses."""
    start: LocalTime | None = None
    """When the round starts by itself, like `"2027-03-01 10:00"`, in `event.timezone`.

    If this is unset, you start the round with `olympiad round start`.
    """
    review: Duration = written("0s")
    """For how long after the round contestants can still read their files."""
    required: Several[str] = ()
    """Files that every contestant is expected to have, as paths in the home.

    `*` matches anything. `olympiad collect` flags those that are missing or empty.
    """
    models: Several[Model] = ()
    """Hugging Face models that seats can load in this round only."""
    assistant: bool = True
    """Whether this round has the assistant, if the event has one."""
    practice: bool = False
    """Whether this is a practice round.

    A practice round need not be collected, and is left out of the results by default.
    """
    reset: bool = True
    """Whether the round begins with empty homes and new passwords.

    With `false`, the files and passwords of the round before are kept.
    """

    def starts_at(self, timezone: str) -> float | None:
        return self.start.replace(tzinfo=ZoneInfo(timezone)).timestamp() if self.start else None

    def for_the_marshal(self, timezone: str) -> hall_spec.Round:
        seconds, review = self.duration.total_seconds(), self.review.total_seconds()
        start = self.starts_at(timezone)
        return hall_spec.Round(self.name, seconds, start, review, self.required, self.reset)


class History(Section):
    every: Annotated[Duration, lasting("1s", "2m")] = written("1m")
    """How often a snapshot of each home is taken. It can be at most `2m`."""
    size: Bytes = written("1Gi")
    """How much of the share one home's snapshots may take, not counting the work that is frozen at
    deadlines.
    """
    file_size: Bytes = written("64Mi")
    """A file that is larger than this is kept only at deadlines, unless it is a notebook."""


def schedule_problems(rounds: tuple[Round, ...], timezone: str) -> Iterator[Problem]:
    free_from = 0.0
    for index, each in enumerate(rounds):
        if each.name in (earlier.name for earlier in rounds[:index]):
            yield Problem(f"rounds[{index}].name", f"two rounds are called {each.name}")
        if not each.start or (start := each.starts_at(timezone)) is None:
            continue
        if each.start.replace(tzinfo=ZoneInfo(timezone), fold=1).timestamp() != start:
            yield Problem(f"rounds[{index}].start", f"the clocks of {timezone} change at that time")
        if start < free_from:
            yield Problem(f"rounds[{index}].start", "is before the end of an earlier round")
        free_from = start + each.duration.total_seconds()
