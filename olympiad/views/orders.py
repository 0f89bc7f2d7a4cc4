"""Orders, and the checklist before a start, for a terminal."""

from collections.abc import Iterable, Iterator

from olympiad.marshal.clock.model.checklist import Checklist
from olympiad.marshal.clock.model.order_list import Summary
from olympiad.prose import counted, in_order, listed, local, printable
from olympiad.staff.collect.sentences import duration, sentence


def lines(orders: Iterable[Summary], timezone: str) -> Iterator[str]:
    for order in orders:
        what = sentence({**order, "desk": order.get("location")}, timezone)
        whom = f"{order['seat']}: " if "seat" in order else ""
        total = f" ({duration(order['total'])} in all)" if "total" in order else ""
        by = f", by {order['by']}" if "by" in order else ""
        reason = f": {order['reason']}" if "reason" in order else ""
        said = printable(f"{whom}{what}{total}{by}{reason}", 700)
        yield f"  {local(order['at'], timezone, '%H:%M:%S')}  {said}"


def checklist(found: Checklist) -> str:
    marks = {True: "ok", False: "NO", None: "??"}
    rows = (f"  {marks[is_well]}  {text}" for is_well, text in _checks(found))
    return "\n".join([f"Before {found.round} starts:", *rows])


def _checks(found: Checklist) -> Iterator[tuple[bool | None, str]]:
    if found.uncollected:
        yield False, f"Not collected: {listed(found.uncollected)}. Run `olympiad collect DIR`."
    else:
        yield True, "No round waits to be collected."
    if found.prepared:
        yield True, "The homes and passwords are ready for this round."
    else:
        yield False, "The homes hold the last round's work. Run `olympiad round prepare`."
    if not found.closed:
        yield False, "The seats have not been shown to be closed to the network."
    if found.tasks is None or found.down is None or found.absent is None:
        yield None, "The steward does not answer, so the tasks, seats and logins are not known."
        return
    if found.tasks:
        yield True, f"Tasks pushed: {printable(listed(found.tasks))}."
    else:
        yield False, f"{found.round} has no tasks. `olympiad push` sends tasks/{found.round}/."
    for missing, state in ((found.down, "up"), (found.absent, "logged in")):
        count = f"{found.seats - len(missing)} of {counted(found.seats, 'seat')} {state}"
        rest = f"; not {listed(in_order(missing))}" * (0 < len(missing) < found.seats)
        yield not missing, f"{count}{rest}."
