"""A contestant's hand-ins in a collection, and whether each is what its receipt says. Pure."""

from collections.abc import Iterable, Iterator, Mapping

from olympiad.marshal.grading.model.grading_entries import HandedIn
from olympiad.marshal.hall.model.protocol import HAND_INS
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.tasks.model.task_rules import hash_of_files
from olympiad.staff.collect.manifest import File


def receipts(journal: Iterable[Entry], round: str | None) -> dict[str, dict[str, Entry]]:
    """By home, and by a folder like `spirals/2`. One from a frozen home is in `work/` already."""
    found: dict[str, dict[str, Entry]] = {}
    for entry in filter(HandedIn.matches, journal):
        if entry["round"] == round and entry["number"]:
            found.setdefault(entry["home"], {})[f"{entry['task']}/{entry['number']}"] = entry
    return found


def unlike_their_receipts(wanted: Mapping[str, Entry], files: Mapping[str, File]) -> Iterator[str]:
    sums: dict[str, dict[str, str]] = {}
    for file in (file for path, file in files.items() if path.startswith(f"{HAND_INS}/")):
        task, number, path = file.original.split("/", 2)
        sums.setdefault(f"{task}/{number}", {})[path] = file.sha256
    for name, entry in wanted.items():
        if hash_of_files(sums.get(name, {})) != entry["sha256"]:
            yield f"{HAND_INS}/{name}: does not have the hash of its receipt"
