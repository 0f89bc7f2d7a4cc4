"""`olympiad:recovery`: what the hall does about a lost worker."""

from typing import Annotated

from olympiad.config.stack.values.fields import Duration, Section, lasting, written


class Recovery(Section):
    after: Annotated[Duration, lasting("15s")] = written("20s")
    """How long a worker may be silent before its seats move. It must be at least `15s`."""
