"""An archive for each person, with their own work from each collection and nothing else."""

import zipfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from olympiad.atomic_write import replacing
from olympiad.errors import BadInput, file_errors
from olympiad.marshal.hall.model.protocol import HAND_INS
from olympiad.staff.collect.manifest import WORK
from olympiad.staff.collect.names import portable
from olympiad.staff.collect.verify import named_manifest, require_outside_collections


@dataclass
class _Parcel:
    label: str = ""
    files: dict[str, Path] = field(default_factory=dict)
    """The person's files, by their paths in the archive."""


def hand_back(collections: Sequence[Path], folder: Path) -> list[Path]:
    """Write the archives and return them. People are matched by home, since seats can change."""
    require_outside_collections(folder)
    parcels = _parcels(collections)
    labels = [parcel.label for parcel in parcels.values()]
    for home, parcel in parcels.items():
        parcel.label += f" {home}" * (labels.count(parcel.label) > 1) + ".zip"
    names = portable(parcel.label for parcel in parcels.values())
    archives = {folder / names[parcel.label]: parcel for parcel in parcels.values()}
    if there := [each for each in archives if each.exists()]:
        raise BadInput(f"{there[0]} exists; choose another folder with -o")
    with file_errors(f"cannot write to {folder}"):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for archive, parcel in archives.items():
            _write(archive, parcel)
    return list(archives)


def _parcels(collections: Sequence[Path]) -> dict[str, _Parcel]:
    parcels = defaultdict[str, _Parcel](_Parcel)
    manifests = {each: named_manifest(each) for each in collections}
    if len({manifest.event for manifest in manifests.values()}) > 1:
        raise BadInput("these collections are of different events")
    for collection, manifest in sorted(manifests.items(), key=lambda pair: pair[1].collected):
        round = manifest.round or "home"
        for seat, entrant in manifest.entrants.items():
            parcel = parcels[entrant.home or seat]
            parcel.label = f"{seat} {(entrant.name or '')[:40]}".strip().replace("/", " ")
            # Of two collections of one round, the later counts.
            parcel.files = {p: f for p, f in parcel.files.items() if not p.startswith(f"{round}/")}
            own = (path for path in entrant.files if path.startswith((f"{WORK}/", f"{HAND_INS}/")))
            parcel.files |= {f"{round}/{path}": collection / seat / path for path in own}
    return parcels


def _write(archive: Path, parcel: _Parcel) -> None:
    with (
        replacing(archive, private=True) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as out,
    ):
        for name, file in sorted(parcel.files.items()):
            out.write(file, name)
