"""The ConfigMap that Pulumi deletes first, and that cannot be deleted while the hall is in use."""

from olympiad.marshal.hall.model.state import State

DESTROY_GUARD = "destroy-guard"
IN_USE = "olympiad/in-use"
"""The gates' annotation, which says why the hall must stay."""
RELEASED = "olympiad/released"
"""The annotation with which `olympiad down` allows the deletion, once it has made its own checks.

Each `down` gives it a new value, and the gates remove a value that has stayed too long.
"""


def in_use(state: State, now: float) -> str | None:
    clock = state.clock(now)
    if clock.current and clock.is_running(now):
        return f"{clock.current.name} is running"
    if names := clock.uncollected(state.spec.practice):
        return f"the work of {', '.join(names)} was never collected"
    return None
