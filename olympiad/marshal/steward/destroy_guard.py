"""The steward's duty to note on the destroy guard whether the hall is in use."""

import time

from olympiad.marshal import api
from olympiad.marshal.model.destroy_guard import DESTROY_GUARD, IN_USE, in_use
from olympiad.marshal.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.model.marks import marks_on
from olympiad.marshal.steward.view import View


def keep_the_guard(view: View) -> None:
    why = in_use(view.state, time.time())
    if (guard := view.destroy_guard) and marks_on(guard).get(IN_USE) != why:
        note = {"metadata": {"annotations": {IN_USE: why}}}
        api.call("PATCH", f"{CONFIG_MAPS}/{DESTROY_GUARD}", note)
