"""The gates' duty to note on the destroy guard whether the hall is in use.

It is theirs because a round can begin with no steward, but nobody can work in one with no gate.
"""

import time

from olympiad.marshal import kube
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD, IN_USE, RELEASED, in_use
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.recovery.model.marks import marks_on

RELEASE_SECONDS = 300
"""Pulumi deletes the guard first. If it is still there after so long, that `down` was killed."""


class GuardKeeper:
    def __init__(self, view: View) -> None:
        self._view = view
        self._release: str | None = None
        self._release_seen = 0.0
        """By this gate's own clock, since the organiser's may differ."""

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
