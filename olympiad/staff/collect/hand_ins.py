"""A contestant's hand-ins in a collection, and whether each is what its receipt says. Pure."""

from collections.abc import Iterable, Iterator, Mapping

from olympiad.marshal.grading.model.grading_entries import HandedIn
from olympiad.marshal.hall.model.protocol import HAND_INS
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.tasks.model.task_rules import hash_of_files
from olympiad.staff.collect.manifest import File


def receipts(journal: Iterable[Entry], round: str | None) -> dict[str, dict[str, Entry]]:
    """The receipts of a round's hand-ins, by home and then by a folder such as `spirals/2`.

    A hand-in that was taken from a frozen home is left out, since its files are in `work/`.
    """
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
