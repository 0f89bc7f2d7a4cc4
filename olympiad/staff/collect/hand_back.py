"""An archive for each person, with their own work and results, and nothing else."""

import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from olympiad.atomic_write import replacing
from olympiad.config.languages.language_files import phrasebook
from olympiad.errors import BadInput, file_errors
from olympiad.marshal.hall.model.protocol import HAND_INS
from olympiad.marshal.web.model.phrasebook import Texts
from olympiad.staff.collect.manifest import WORK, Manifest
from olympiad.staff.collect.names import portable
from olympiad.staff.collect.own_results import OwnPages
from olympiad.staff.collect.verify import named_manifest, require_outside_collections


@dataclass
class _Parcel:
    label: str = ""
    name: str = ""
    files: dict[str, Path] = field(default_factory=dict)
    """The person's files, by their paths in the archive."""


class HandedBack(NamedTuple):
    archives: list[Path]
    unfinished: list[str]
    """The rounds whose results were not final when the last collection was made."""


def hand_back(
    collections: Sequence[Path], folder: Path, languages: Mapping[str, Texts]
) -> HandedBack:
    """Write the archives. People are matched by home, since seats can change.

    `languages` are those that the event adds to the pages.
    """
    require_outside_collections(folder)
    manifests = {each: named_manifest(each) for each in collections}
    if len({manifest.event for manifest in manifests.values()}) > 1:
        raise BadInput("these collections are of different events")
    in_order = sorted(manifests.items(), key=lambda pair: pair[1].collected)
    parcels = _parcels(in_order)
    pages = OwnPages(
        *in_order[-1], {each.round for each in manifests.values()}, phrasebook(languages)
    )
    labels = [parcel.label for parcel in parcels.values()]
    for home, parcel in parcels.items():
        parcel.label += f" {home}" * (labels.count(parcel.label) > 1) + ".zip"
    names = portable(parcel.label for parcel in parcels.values())
    archives = {folder / names[parcel.label]: home for home, parcel in parcels.items()}
    if there := [each for each in archives if each.exists()]:
        raise BadInput(f"{there[0]} exists; choose another folder with -o")
    with file_errors(f"cannot write to {folder}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for archive, home in archives.items():
            _write(archive, parcels[home], pages.of(home, parcels[home].name))
    return HandedBack([*archives], pages.unfinished)


def _parcels(collections: Iterable[tuple[Path, Manifest]]) -> dict[str, _Parcel]:
    parcels = defaultdict[str, _Parcel](_Parcel)
    for collection, manifest in collections:
        round = manifest.round or "home"
        for seat, entrant in manifest.entrants.items():
            parcel = parcels[entrant.home or seat]
            parcel.name = entrant.name or ""
            parcel.label = f"{seat} {parcel.name[:40]}".strip().replace("/", " ")
            # Of two collections of one round, the later counts.
            parcel.files = {p: f for p, f in parcel.files.items() if not p.startswith(f"{round}/")}
            own = (path for path in entrant.files if path.startswith((f"{WORK}/", f"{HAND_INS}/")))
            parcel.files |= {f"{round}/{path}": collection / seat / path for path in own}
    return parcels


def _write(archive: Path, parcel: _Parcel, pages: Iterable[tuple[str, str]]) -> None:
    with (
        replacing(archive, private=True) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as out,
    ):
        for name, text in pages:
            out.writestr(name, text.encode(errors="backslashreplace"))
        for name, file in sorted(parcel.files.items()):
            out.write(file, name)
