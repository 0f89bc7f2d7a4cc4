"""Whether all that a wipe would destroy is in a sound collection on this machine."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.orders import Collected
from olympiad.marshal.history.model.requests import ListChangedSeats
from olympiad.staff.collect.manifest import SUMS
from olympiad.staff.collect.participants import read_entrants
from olympiad.staff.collect.verify import named_manifest


async def require_safe(access: Access, folders: Iterable[Path]) -> list[Path]:
    """Refuse a wipe unless every round but those for practice is in a sound collection, and return
    those collections.
    """
    state, now = await marshal.clock_of(access)
    clock = state.clock(now)
    if clock.is_running(now):
        raise OlympiadError(f"{clock.latest().name} is still running")
    records = await read_entrants(access)
    practice = {name for name, record in records.items() if record.practice}
    ends: dict[str | None, float] = {
        r.name: r.last for r in clock.started_rounds if r.name not in practice
    }
    if not clock.started_rounds and not clock.rounds:
        changed = await marshal.ask(access, ListChangedSeats(since=clock.collected))
        ends = {None: now if changed else 0} if changed or clock.collected else {}

    by_receipt = {checksum(each / SUMS): each for each in folders if (each / SUMS).is_file()}
    collected = [order for order in state.orders if Collected.matches(order)]
    found = []
    for round, end in ends.items():
        what = round or "the homes"
        receipts = [
            it["receipt"] for it in collected if it.get("round") == round and it["at"] >= end
        ]
        if not receipts:
            raise OlympiadError(f"the work of {what} was never collected; see `olympiad collect`")
        if not (here := [by_receipt[each] for each in receipts if each in by_receipt]):
            raise OlympiadError(
                f"the collection of {what} is not here. Name its folder, or collect it again"
            )
        found.append(_first_sound(here, records[round].seats))
    return found


def _first_sound(folders: Iterable[Path], seats: Mapping[str, str]) -> Path:
    flaws = []
    for folder in dict.fromkeys(folders):
        if not (flaw := _flaw(folder, seats)):
            return folder
        flaws.append(flaw)
    raise OlympiadError("; ".join(flaws))


def _flaw(folder: Path, seats: Mapping[str, str]) -> str | None:
    """Why a collection is not enough for a wipe, or None if it is. `seats` has the seat of each of
    the round's entrants, by home.
    """
    try:
        manifest = named_manifest(folder)
    except OlympiadError as error:
        return str(error)
    held = {entrant.home for entrant in manifest.entrants.values()}
    if absent := [seat for home, seat in seats.items() if home not in held]:
        return f"{folder} lacks the work of someone who had {absent[0]}; collect it again"
    short = [seat for seat, entrant in manifest.entrants.items() if not entrant.is_whole]
    return (
        f"{folder} lacks some of the work of {short[0]}; its manifest says what" if short else None
    )
