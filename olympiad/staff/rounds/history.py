"""Listing the versions in a home's history, and restoring one."""

from typing import NamedTuple

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.plan.seat_plan import Seat
from olympiad.errors import BadInput
from olympiad.marshal.history.model.requests import ListVersions, RestoreFile, Version


class Restored(NamedTuple):
    copy: str
    """The path in the home that was written."""
    is_late: bool
    """Whether the seat's deadline has passed, so that the copy is not collected."""


async def versions(access: Access, seat: Seat, path: str | None) -> dict[str, list[Version]]:
    """The versions of every file or of one, the newest last."""
    history = await marshal.ask(access, ListVersions(seat=seat.id))
    if path and path not in history:
        raise BadInput(
            f"the history has no {path}; `olympiad seat restore {seat.id}` lists its files"
        )
    return {path: history[path]} if path else history


async def restore(access: Access, seat: Seat, path: str, version: str, reason: str) -> Restored:
    """Write a version beside the original."""
    signed = marshal.signed(reason)
    request = RestoreFile(seat=seat.id, path=path, version=version, since=0, **signed)
    copy = await marshal.ask(access, request)
    state, now = await marshal.clock_of(access)
    started = state.clock(now).current
    return Restored(copy, bool(seat.spec.timed and started and started.deadline(seat.home) < now))
