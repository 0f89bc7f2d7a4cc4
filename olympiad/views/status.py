"""The hall's status, as a table and as JSON."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.backup.status import CopyStatus
from olympiad.cluster.readiness.diagnosis import CHOICES, STRANDED, WAITING
from olympiad.config.quantities import rounded_size
from olympiad.contest.status import READY, SeatStatus, Use

_NEARLY_FULL = 0.9


def as_json(seats: list[SeatStatus]) -> dict[str, Any]:
    return {"seats": [asdict(seat) for seat in seats]}


def show(
    seats: list[SeatStatus],
    console: Console,
    *,
    afresh: bool,
    warnings: Sequence[str] = (),
    copy: CopyStatus | None = None,
) -> None:
    """The causes and the summary are last: a screen may not hold a whole hall."""
    named = any(seat.name for seat in seats)
    headings = ("seat", *["name"] * named, "node", "state", "restarts", "memory", "disk")
    table = Table(*headings, box=None, pad_edge=False)
    for seat in seats:
        style = {READY: "green", WAITING.state: "yellow"}.get(seat.state, "bold red")
        who = [Text(seat.name or "")] * named
        where, state = seat.node or "-", Text(seat.state, style)
        table.add_row(
            seat.id, *who, where, state, str(seat.restarts), _use(seat.memory), _use(seat.disk)
        )
    ready = sum(seat.state == READY for seat in seats)
    with console:  # All at once, without flicker.
        if afresh:
            console.clear()
        console.print(table, soft_wrap=False)
        console.print()
        for seat in (seat for seat in seats if seat.why):
            console.print(f"{seat.id}: {seat.why}")
        if any(seat.state == STRANDED for seat in seats):
            console.print(CHOICES)
        if copy:
            console.print(copy.line, style="bold red" if copy.is_stale else "")
        for warning in warnings:
            console.print(Text.assemble(("Warning: ", "bold yellow"), warning))
        console.print(f"{ready} of {len(seats)} ready at {time.strftime('%X')}", style="bold")


def _use(use: Use | None) -> Text:
    if not use:
        return Text("-")
    style = "bold red" if use.used > use.limit * _NEARLY_FULL else ""
    return Text(f"{rounded_size(use.used)}/{rounded_size(use.limit)}", style)
