"""`olympiad:recovery`: what the hall does about a lost worker."""

from datetime import timedelta
from typing import Annotated

from pydantic import Field

from olympiad.config.stack.values.fields import Duration, Section, written


class Recovery(Section):
    after: Annotated[Duration, Field(ge=timedelta(seconds=15))] = written("20s")
    """How long a worker may be silent before its seats move. It must be at least `15s`."""
