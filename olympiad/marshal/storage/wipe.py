"""Emptying the share for good. The steward retires first, or it would write its journal again."""

import os
import re
import sys

from olympiad.marshal.hall import record
from olympiad.marshal.history import reset
from olympiad.marshal.journal.journal_queue import SCRATCH
from olympiad.marshal.storage import fresh, homes, share
from olympiad.marshal.storage.steward_lock import take_the_share
from olympiad.marshal.tasks import manifest, mirror
from olympiad.marshal.tasks.incoming import place_of
from olympiad.marshal.tasks.model.pushed import DATASETS, MODELS, within

_RETIRED = "retired"


def is_retired() -> bool:
    return (SCRATCH / _RETIRED).exists()


def retire_if_asked() -> None:
    """If a wipe has begun, restart the program, which ends its threads but keeps its pod."""
    if is_retired():
        os.execv(sys.executable, sys.orig_argv)


def wipe(former: list[str]) -> list[str]:
    """Empty the share, and return what was emptied.

    The share may also hold other people's files, so only the datasets and models that were pushed
    are removed.
    """
    places, pushed = record.fetch()[0].spec.places, manifest.read()
    (SCRATCH / _RETIRED).touch()
    take_the_share().close()
    emptied = []
    for area in (DATASETS, MODELS):
        if paths := within(area, pushed):
            mirror.remove(place_of(area), paths)
            emptied.append(f"{area}: the files that were pushed ({len(paths)})")

    # The folder of homes cannot be listed, and each that was ever used has a history.
    known = {*former, *(place.home for place in places.values())}
    known |= share.homes_with_history()
    reset.stop_all(places)
    for each in sorted(fresh.path(share.OWN).iterdir()):  # Seats have these folders mounted.
        homes.clear(each) if each.is_dir() else each.unlink(missing_ok=True)
        emptied.append(f"marshal/{each.name}")
    for name in sorted(known):
        if re.fullmatch(r"[\w-]+", name) and (home := fresh.path(share.HOMES / name)).is_dir():
            homes.clear(home)
            emptied.append(f"homes/{name}")
    return emptied
