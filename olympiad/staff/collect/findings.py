"""What the jury should know of one seat's work: its flags. Pure."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from olympiad.marshal.history.model.differences import differences
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS, File, Snapshot, changed_at
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.tasks.model.task_rules import is_hidden
from olympiad.prose import counted
from olympiad.staff.collect.manifest import ASIDE, NOMINAL, NOMINAL_ASIDE, Entrant
from olympiad.staff.collect.names import legible
from olympiad.staff.collect.required import unmet
from olympiad.staff.collect.restores import restore_flag

_EDITED = re.compile(r"\.edited-\d+(?=(\.[^./]*)?$)")
_MOST_OLDER = 10


@dataclass(frozen=True)
class Brief:
    """What one seat's work is judged by."""

    required: tuple[str, ...] = ()
    start: float | None = None
    """When the round began."""
    restores: Sequence[Entry] = ()
    """The files that the staff restored after the seat's deadline."""
    anonymous: bool = False
    hand_ins: Mapping[str, Entry] = field(default_factory=dict)
    """The receipts of the seat's hand-ins, by folder."""
    starters: Sequence[str] = ()
    """The fingerprints of the files that were handed out."""

    def predates(self, file: File) -> bool:
        """Whether a file is older than the round.

        This goes by its change time, which no contestant can set and which unzipping does not keep.
        """
        changed = changed_at(file) if "stamp" in file else inf
        return self.start is not None and changed < self.start - GRACE_SECONDS


def judge(
    work: Snapshot,
    brief: Brief,
    nominal: Snapshot | None = None,
    spoilt: Sequence[str] = (),
    copies: Container[str] = (),
    untouched: Container[str] = (),
) -> Entrant:
    """A seat's entry in the manifest, with its flags but without its files.

    `spoilt` are the flags of the files that did not arrive. `copies` are the paths of the late
    restores that did arrive. `untouched` are the paths of the required files that are still as they
    were handed out.
    """
    own = dict.fromkeys(differences(work))
    differing = {f"{legible(path) or 'the home'}: {words}": loss for path, words, loss in own}
    for path, words, loss in differences(nominal) if nominal else ():
        if (path, words, loss) not in own:
            differing[f"{NOMINAL}/{legible(path)}: {words.replace(ASIDE, NOMINAL_ASIDE)}"] = loss
    missing = list(unmet(work, brief.required, brief.predates, untouched))
    restores = (
        restore_flag(entry) + "; see set-aside" * (entry.get("copy", "") in copies)
        for entry in brief.restores
    )
    others = [*restores, *_oddities(work), *_older(work, brief)]
    return Entrant(
        flags=[*missing, *spoilt, *differing, *others],
        unmet=missing,
        lacks=[*spoilt, *(flag for flag, is_loss in differing.items() if is_loss)],
    )


def _oddities(work: Snapshot) -> Iterator[str]:
    if not work.files:
        yield "the home: holds no files"
    for path in sorted(work.files.keys() & _folders(work.files)):
        yield f"{legible(path)}: was a file and a folder, so the folder has %~ added to its name"
    for path in sorted(p for p in work.files if _EDITED.search(p) and not is_hidden(p)):
        original = legible(_EDITED.sub("", path))
        yield f"{legible(path)}: edits to {original}, saved apart since that had changed meanwhile"


def _older(work: Snapshot, brief: Brief) -> Iterator[str]:
    """Flag the files that are older than the round. Hidden files are usually settings, so only the
    manifest marks those.
    """
    paths = [p for p, file in work.files.items() if brief.predates(file) and not is_hidden(p)]
    paths.sort(key=lambda path: (not path.endswith((".ipynb", ".py")), path.count("/"), path))
    for path in paths[:_MOST_OLDER]:
        yield f"{legible(path)}: is older than the round"
    if rest := len(paths[_MOST_OLDER:]):
        yield f"the home: {counted(rest, 'more file')} older than the round; see the manifest"


def _folders(paths: Iterable[str]) -> set[str]:
    parents = {path.rpartition("/")[0] for path in paths} - {""}
    return parents | _folders(parents) if parents else parents
