"""What `collect` and `verify` found, in lines for a terminal. Pure."""

from collections.abc import Iterator, Sequence

from olympiad.marshal.journal.model.chain import Flaw
from olympiad.prose import counted, listed
from olympiad.staff.collect.manifest import JOURNAL, Manifest
from olympiad.staff.collect.verify import Verification

_MOST_NOTES, _MOST_GRAVE = 5, 20


def of_collection(manifest: Manifest, flaws: Sequence[Flaw]) -> Iterator[str]:
    for name, entrant in manifest.entrants.items():
        if entrant.error:
            yield f"{name} FAILED: {entrant.error}"
        elif entrant.flags:
            yield name if entrant.is_whole else f"{name} INCOMPLETE"
        lines = _first([f"LACKS {flag}" for flag in entrant.lacks], _MOST_GRAVE, "the manifest")
        lines += entrant.unmet + _first(entrant.notes, _MOST_NOTES, "the manifest")
        yield from (f"  {line}" for line in lines)
    yield from _first([f"{JOURNAL}: {flaw}" for flaw in flaws], _MOST_GRAVE, "`verify --json`")
    short = [name for name, entrant in manifest.entrants.items() if not entrant.is_whole]
    seats = len(manifest.entrants)
    rest = f" in full; not {listed(short)}" if short else ""
    yield f"Collected {seats - len(short)} of {counted(seats, 'seat')}{rest}"


def of_verification(checked: Verification) -> Iterator[str]:
    yield from _first(checked.faults, _MOST_GRAVE, "`verify --json`")
    yield from _first(checked.damage, _MOST_GRAVE, "`verify --json`")
    if checked.litter:
        yield f"Passed over, as left by a file manager: {listed(checked.litter, 3)}"
    if not checked.faults:
        yield f"All {checked.files} files are as collected. The receipt is {checked.receipt}"
    elif checked.is_intact:
        yield "Nothing that was collected has changed. Move what was added out of the folder."
    if not checked.digits and checked.is_intact:
        yield "With no --receipt, that rules out accidents but not forgery."
    elif checked.digits < len(checked.receipt) and checked.is_intact:
        yield f"Its first {checked.digits} digits match. At an appeal, compare all 64."


def _first(lines: Sequence[str], most: int, where: str) -> list[str]:
    rest = [f"and {len(lines) - most} more, in {where}"] if len(lines) > most else []
    return [*lines[:most], *rest]
