"""The guard that keeps a deployment from disturbing a round, or leaving its work behind."""

import os
from collections.abc import Callable, Iterator, Mapping

from olympiad.cluster import marshal
from olympiad.cluster.connect import find_cluster
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.cluster.readiness.survey import look
from olympiad.components.marshal.hall_spec import THE_SHARE
from olympiad.config.stack.event import Event
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.hall.model.destroy_guard import in_use
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.entries import Override
from olympiad.names import OVERRIDE
from olympiad.prose import listed

_ANYWAY = f"To do it anyway: `olympiad up --override REASON`, or {OVERRIDE}=REASON for plain Pulumi"


async def disturbance(
    event: Event,
    wanted: Mapping[str, str],
    *,
    preview: bool,
    last: Mapping[str, str] | None = None,
    warn: Callable[[str], None] = lambda _: None,
    found: Callable[[Access], None] = lambda _: None,
) -> str | None:
    """Why a deployment must not go on, if it must not. `wanted` are its fingerprints.

    `last` are those of the last deployment: empty if there was none, and None if they are not
    known. While the clock cannot be read, a round is taken to be running. `found` is given the
    cluster, if there is one.
    """
    try:
        if not (access := await find_cluster(event)):
            return None
        found(access)
        state, now = await marshal.read_clock(access)
        for warning in new_resets(state.clock(now), event) if state else ():
            warn(warning)
        if not state:
            return None
        changed = _changed(state.spec.fingerprints, wanted) + _of_the_assistant(state, now, event)
        return await _by_the_clock(access, state, now, changed, preview)
    except ClusterAway as error:
        what = "the seats" if last is None else listed(_changed(last, wanted))
        if not what or os.environ.get(OVERRIDE):
            return None
        return f"this may disturb {what}, and a round may be running: {error}. {_ANYWAY}"


def new_resets(deployed: Clock, event: Event) -> Iterator[str]:
    """A warning for each round that was to keep the passwords before it, and now would not."""
    keeping = {each.name for each in deployed.unstarted if not each.reset}
    for index, each in enumerate(event.rounds):
        if each.reset and each.name in keeping and (index or deployed.current):
            yield (
                f"{each.name} will now begin with empty homes and new passwords. Print the slips "
                f"for it and for later rounds again, or set rounds[{index}].reset to false to "
                "keep the files and the slips."
            )


async def _by_the_clock(
    access: Access, state: State, now: float, changed: list[str], preview: bool
) -> str | None:
    if not (why := in_use(state, now)):
        return None
    # On another share, a round that is over would be collected as empty.
    if not state.clock(now).is_running(now):
        changed = [name for name in changed if name == THE_SHARE]
    if workers := [name for name in changed if name.startswith("the worker ")]:
        # A lost worker may be removed in a round, since that is how its seats are rescued.
        hall = await look(access)
        lost = {name for name in workers if hall.has_lost(name.rpartition(" ")[2])}
        changed = [name for name in changed if name not in lost]
    if not changed:
        return None
    if not (reason := os.environ.get(OVERRIDE)):
        return f"{why}, and this would disturb {listed(changed)}. {_ANYWAY}"
    if not preview:
        await marshal.record_action(access, Override(what=listed(changed), reason=reason))
    return None


def _of_the_assistant(state: State, now: float, event: Event) -> list[str]:
    """What would change of the present round's assistant, besides what its fingerprint covers."""
    was, wanted, started = state.spec.assistant, event.assistant, state.clock(now).current
    if not (was and wanted and started):
        return []
    had_it = started.name not in was.without
    if had_it != all(each.assistant for each in event.rounds if each.name == started.name):
        return [f"the assistant of {started.name}"]
    is_restarted = wanted.runs_vllm and wanted.at_once != was.at_once
    return ["the assistant's servers"] if had_it and is_restarted else []


def _changed(deployed: Mapping[str, str], wanted: Mapping[str, str]) -> list[str]:
    return [name for name, was in deployed.items() if wanted.get(name) != was]
