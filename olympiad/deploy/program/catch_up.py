"""What plain Pulumi does about a run of `olympiad` that was killed before it saved its state."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pulumi

from olympiad.components.base import STAMP
from olympiad.config.plan.charts import charts_of
from olympiad.config.stack.event import Event
from olympiad.deploy.engine.run_marker import Unsaved
from olympiad.names import MARKED

_AGAIN = "Every object is applied again. If one is not found, add --refresh."
_KILLED = (
    "A run of `olympiad` was killed before it saved its state. What it made and the stack file "
    "no longer wants stays until the next `olympiad up`."
)


def catch_up(event: Event) -> None:
    """Have every object applied again, once.

    Orphans are not removed here. A program cannot know that it was run with `--target`, and then
    every object that was passed over would look like an orphan.
    """
    file = Unsaved.file(Path.cwd(), pulumi.get_stack())
    if os.environ.get(MARKED) or not (unsaved := Unsaved.read(file)):
        return
    from olympiad.deploy.engine import orphans

    pulumi.warn(_KILLED if unsaved.stamp else f"{_KILLED} {_AGAIN}")
    STAMP.set(stamp := unsaved.stamp or f"{time.time():.0f}")
    if not (unsaved.stamp or pulumi.runtime.is_dry_run()):
        # Use another thread, since this one is running Pulumi's event loop.
        with ThreadPoolExecutor() as thread:
            marking = thread.submit(orphans.mark, event, unsaved, charts_of(event), label=False)
        if marking.result():  # From here on, the state will know the charts that are installed.
            Unsaved(time.time(), [], stamp).write(file)
