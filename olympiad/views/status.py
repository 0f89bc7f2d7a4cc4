"""The hall's status, as a table and as JSON."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from olympiad.cluster.readiness.diagnosis import CHOICES, STRANDED, WAITING
from olympiad.config.stack.sections.roles import CONTESTANT
from olympiad.config.stack.values.quantities import rounded_size
from olympiad.marshal.hall.model.floor import Attendance
from olympiad.prose import listed, local
from olympiad.staff.backup.status import CopyStatus
from olympiad.staff.rounds.attendance import SeatClock
from olympiad.staff.rounds.extra_slices import ExtraStatus
from olympiad.staff.rounds.status import READY, SeatStatus, Use
from olympiad.views.clock_face import span

_NEARLY_FULL = 0.9


@dataclass(frozen=True)
class People:
    present: Mapping[str, Attendance] | None
    remarks: Mapping[str, str]
    timezone: str
    clocks: Mapping[str, SeatClock] = field(default_factory=dict)
    round: str = ""
    """The round's own clock, in one line."""

    def of(self, seat: str) -> Attendance:
        return (self.present or {}).get(seat) or Attendance(None, None, None, [])


def as_json(seats: list[SeatStatus], people: People | None = None) -> dict[str, Any]:
    def person(seat: str) -> dict[str, Any]:
        if not people:
            return {}
        one, remark = people.of(seat), people.remarks.get(seat)
        times = {"loggedIn": one.logged_in, "seen": one.seen, "saved": one.saved}
        return times | {
            "browsers": one.browsers,
            "remark": remark,
            "clock": people.clocks.get(seat),
        }

    return {"seats": [asdict(seat) | person(seat.id) for seat in seats]}


def show(
    seats: list[SeatStatus],
    console: Console,
    *,
    afresh: bool,
    warnings: Sequence[str] = (),
    copy: CopyStatus | None = None,
    people: People | None = None,
    extra: ExtraStatus | None = None,
) -> None:
    """Print the hall's status. The causes of trouble and the summary come last, since a whole hall
    may not fit on the screen.
    """
    named = any(seat.name for seat in seats)
    headings: tuple[str, ...] = (
        "seat",
        *["name"] * named,
        "node",
        "state",
        "restarts",
        "memory",
        "disk",
    )
    attended = bool(people and any(people.of(seat.id).logged_in for seat in seats))
    deadlines = _deadlines(people) if people else {}
    headings += ("seen", "saved") * attended + ("deadline",) * bool(deadlines)
    table = Table(*headings, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"  # On a narrow screen, no figure is cut short.
    for seat in seats:
        style = {READY: "green", WAITING.state: "yellow"}.get(seat.state, "bold red")
        who = [Text(seat.name or "")] * named
        where, state = seat.node or "-", Text(seat.state, style)
        state.append(f" on {seat.extra}" if seat.extra else "", "yellow")
        use = str(seat.restarts), _use(seat.memory), _use(seat.disk)
        times = _times(people, seat) * attended + [deadlines.get(seat.id, "-")] * bool(deadlines)
        table.add_row(seat.id, *who, where, state, *use, *times)
    ready = sum(seat.state == READY for seat in seats)
    with console:  # All at once, without flicker.
        if afresh:
            console.clear()
        console.print(table, soft_wrap=False)
        console.print()
        for seat in (seat for seat in seats if seat.why):
            console.print(f"{seat.id}: {seat.why}")
        for line in _of_people(people, seats) if people else ():
            console.print(line)
        for line in _of_extra(extra) if extra else ():
            console.print(line)
        if any(seat.state == STRANDED for seat in seats):
            console.print(CHOICES)
        if copy:
            console.print(copy.line, style="bold red" if copy.is_stale else "")
        for warning in warnings:
            console.print(Text.assemble(("Warning: ", "bold yellow"), warning))
        console.print(f"{ready} of {len(seats)} ready at {time.strftime('%X')}", style="bold")


def _times(people: People | None, seat: SeatStatus) -> list[str]:
    if not people:
        return []
    one = people.of(seat.id)
    return [local(at, people.timezone, "%H:%M") if at else "-" for at in (one.seen, one.saved)]


def _deadlines(people: People) -> dict[str, str]:
    """Each seat's deadline, or the time on its standing clock. Nothing if all have the same."""

    def shown(clock: SeatClock) -> str:
        if clock["deadline"] is not None:
            return local(clock["deadline"], people.timezone, "%H:%M:%S")
        return f"{'stopped' if clock['stopped'] else 'paused'} at {span(clock['left'])}"

    found = {seat: shown(clock) for seat, clock in people.clocks.items()}
    is_alike = len({*found.values()}) < 2 and not any(c["stopped"] for c in people.clocks.values())
    return {} if is_alike else found


def _of_people(people: People, seats: Sequence[SeatStatus]) -> Iterator[str]:
    if people.round:
        yield people.round
    yield from (f"{seat}: {remark}" for seat, remark in people.remarks.items())
    if people.present is None:
        yield "The steward does not answer, so it is not known who has logged in."
        return
    contestants = [seat.id for seat in seats if seat.role == CONTESTANT]
    absent = [seat for seat in contestants if not people.of(seat).logged_in]
    there = len(contestants) - len(absent)
    rest = f"; not {listed(absent, most=20)}" if there and absent else ""
    yield f"{there} of {len(contestants)} contestants have logged in{rest}"


def _of_extra(extra: ExtraStatus) -> Iterator[str]:
    for each in extra.sheltered:
        back = f"; there is room for `olympiad seat unshelter {each.seat}`" * each.room
        yield f"{each.seat}: sent to an extra slice, at {each.speed}{back}"
    taken = f"; seats have {len(extra.sheltered)}" * bool(extra.sheltered)
    yield f"{extra.offered} of {extra.planned} extra slices are in service{taken}"


def _use(use: Use | None) -> Text:
    if not use:
        return Text("-")
    style = "bold red" if use.used > use.limit * _NEARLY_FULL else ""
    return Text(f"{rounded_size(use.used)}/{rounded_size(use.limit)}", style)
