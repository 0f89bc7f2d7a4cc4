"""Fetching the files behind the results: each hand-in that counts, and what its run left."""

import json
import shutil
import tarfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from olympiad.cluster.kube import Access
from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.protocol import HAND_INS, RUNS
from olympiad.marshal.tasks.model.task_rules import hash_of_files
from olympiad.staff.collect.download import download
from olympiad.staff.collect.names import portable
from olympiad.staff.results.table import BEHIND, Results

HANDED_IN = "handed-in"
_AT_ONCE = 50


async def fetch_files(access: Access, results: Results, root: Path) -> None:
    """A hand-in that is not what its receipt says is added to the cautions."""
    places, receipts = {}, {}
    for row in results.rows:
        for rules, mark in results.marks(row):
            if made := mark.hand_in:
                places[name := f"{HAND_INS}/{made.id}"] = (
                    f"{results.folder(row, rules)}/{HANDED_IN}"
                )
                receipts[name] = made.receipt.sha256
                if run := made.run(rules):
                    places[f"{RUNS}/{run['id']}"] = results.folder(row, rules)
    names = list(places)
    sums: dict[str, dict[str, str]] = {name: {} for name in names}
    for start in range(0, len(names), _AT_ONCE):
        with TemporaryFile(dir=root) as archive:
            await download(access, archive, "export_graded", names=names[start : start + _AT_ONCE])
            archive.seek(0)
            try:
                with tarfile.open(fileobj=archive) as tar:
                    _unpack(tar, places, root, sums)
            except tarfile.TarError as error:
                raise OlympiadError(f"the steward's answer was damaged: {error}") from None
    for notebook in root.glob(f"{BEHIND}/*/*/*/executed.ipynb") if results.anonymous else ():
        _remove_times(notebook)
    for name, sha256 in receipts.items():
        if hash_of_files(sums[name]) != sha256:
            results.cautions.append(f"{places[name]} is missing or damaged on the share")


def _remove_times(notebook: Path) -> None:
    """A run notes when each cell ran, and so when it was handed in, and who had extra time."""
    with suppress(AttributeError, KeyError, RecursionError, TypeError, ValueError):
        content = json.loads(notebook.read_bytes())
        for cell in content["cells"]:
            cell.get("metadata", {}).pop("execution", None)
        notebook.write_text(json.dumps(content, indent=1))


def _unpack(
    tar: tarfile.TarFile, places: dict[str, str], root: Path, sums: dict[str, dict[str, str]]
) -> None:
    members = {member.name: member for member in tar if member.isfile()}
    for original, safe in portable(members).items():
        kind, id, path = original.split("/", 2)
        target = root / places[f"{kind}/{id}"] / safe.removeprefix(f"{kind}/{id}/")
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as copy:
            shutil.copyfileobj(tar.extractfile(members[original]), copy)  # type: ignore[arg-type]
        sums[f"{kind}/{id}"][path] = checksum(target)
