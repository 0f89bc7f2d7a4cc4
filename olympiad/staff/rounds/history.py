"""Listing the versions in a home's history, and restoring one."""

from typing import Any, NamedTuple

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.plan.seat_plan import Seat
from olympiad.errors import BadInput


class Restored(NamedTuple):
    copy: str
    """The path in the home that was written."""
    is_late: bool
    """Whether the seat's deadline has passed, so that the copy is not collected."""


async def versions(access: Access, seat: Seat, path: str | None) -> dict[str, list[dict[str, Any]]]:
    """The versions of every file or of one, the newest last."""
    history = dict(await marshal.ask_steward(access, "versions", seat=seat.id))
    if path and path not in history:
        raise BadInput(
            f"the history has no {path}; `olympiad seat restore {seat.id}` lists its files"
        )
    return {path: history[path]} if path else history


async def restore(access: Access, seat: Seat, path: str, version: str, reason: str) -> Restored:
    """Write a version beside the original."""
    which = {"seat": seat.id, "path": path, "version": version, **marshal.signed(reason)}
    copy = await marshal.ask_steward(access, "restore", None, **which)
    state, now = await marshal.clock_of(access)
    started = state.clock(now).current
    return Restored(copy, bool(seat.spec.timed and started and started.deadline(seat.home) < now))
