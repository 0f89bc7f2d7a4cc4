"""The gates' duty to note on the destroy guard whether the hall is in use.

The gates do this, and not the steward, because a round can start while the steward is away.
"""

import time

from olympiad.marshal import kube
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD, IN_USE, RELEASED, in_use
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.recovery.model.marks import marks_on

RELEASE_SECONDS = 300
"""Pulumi deletes the guard first, so if a released guard still exists after this long, its `down`
was killed.
"""


class GuardKeeper:
    def __init__(self, view: View) -> None:
        self._view = view
        self._release: str | None = None
        self._release_seen = 0.0
        """When this gate first saw the release. Its own clock is used, since the laptop's may
        differ.
        """

    def keep(self) -> None:
        if not ((guard := self._view.destroy_guard) and (state := self._view.state)):
            return
        marks = marks_on(guard)
        if marks.get(IN_USE) != (why := in_use(state, time.time())):
            _annotate(IN_USE, why)
        if (release := marks.get(RELEASED)) != self._release:
            self._release, self._release_seen = release, time.monotonic()
        elif release and time.monotonic() > self._release_seen + RELEASE_SECONDS:
            _annotate(RELEASED, None)


def _annotate(name: str, value: str | None) -> None:
    note = {"metadata": {"annotations": {name: value}}}
    kube.call("PATCH", f"{CONFIG_MAPS}/{DESTROY_GUARD}", note)
