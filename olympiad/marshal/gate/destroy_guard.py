"""The gates' duty to note on the destroy guard whether the hall is in use.

It is theirs because a round can begin with no steward, but nobody can work in one with no gate.
"""

import time

from olympiad.marshal import api
from olympiad.marshal.gate.view import View
from olympiad.marshal.model.destroy_guard import DESTROY_GUARD, IN_USE, in_use
from olympiad.marshal.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.model.marks import marks_on


def keep_the_guard(view: View) -> None:
    if not ((guard := view.destroy_guard) and (state := view.state)):
        return
    if marks_on(guard).get(IN_USE) != (why := in_use(state, time.time())):
        note = {"metadata": {"annotations": {IN_USE: why}}}
        api.call("PATCH", f"{CONFIG_MAPS}/{DESTROY_GUARD}", note)
