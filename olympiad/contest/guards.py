"""What `up` and `down` refuse to do to a contest."""

import os
import time
from collections.abc import Mapping
from contextlib import suppress

from olympiad.config.event import Event
from olympiad.contest import marshal
from olympiad.kube import Access, ClusterAway
from olympiad.names import OVERRIDE
from olympiad.prose import listed
from olympiad.readiness.survey import look
from olympiad.way_in import way_in


async def disturbance(event: Event, wanted: Mapping[str, str], *, preview: bool) -> str | None:
    """Why a deployment must not go on, if it must not. `wanted` are its fingerprints."""
    with suppress(ClusterAway):  # Then no seat can be reached to be disturbed.
        if not (access := await way_in(event)) or not (state := await marshal.read_state(access)):
            return None
        clock = state.clock(now := time.time())
        if not clock.run or not clock.is_running(now):
            return None
        changed = [name for name, was in state.roll.fingerprints.items() if wanted.get(name) != was]
        if workers := [name for name in changed if name.startswith("the worker ")]:
            hall = await look(access)  # Removing a lost one is how its seats are rescued.
            lost = {name for name in workers if hall.has_lost(name.rpartition(" ")[2])}
            changed = [name for name in changed if name not in lost]
        if not changed:
            return None
        if not (reason := os.environ.get(OVERRIDE)):
            return (
                f"{clock.run.name} is running, and this would disturb {listed(changed)}. To do it "
                f"anyway: `olympiad up --override REASON`, or {OVERRIDE}=REASON for plain Pulumi"
            )
        if not preview:
            await marshal.note(access, "override", reason, what=listed(changed))
    return None


async def uncollected(event: Event, access: Access) -> str | None:
    """What work has never been collected, if any."""
    if not (state := await marshal.read_state(access)):
        return None
    clock, practice = (
        state.clock(time.time()),
        {each.name for each in event.rounds if each.practice},
    )
    if names := [r.name for r in clock.runs if r.collected < r.last and r.name not in practice]:
        return listed(names)
    if clock.runs or clock.rounds:
        return None
    return listed(await marshal.errand(access, "changed_since", time=clock.collected)) or None
