"""Fetching the files behind the results: each hand-in that counts, and what its run left."""

import json
import shutil
import tarfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import OlympiadError
from olympiad.marshal.grading.model.hand_in import job_of
from olympiad.marshal.grading.model.requests import ExportGraded
from olympiad.marshal.hall.model.protocol import HAND_INS, RUNS
from olympiad.marshal.history.model.requests import TAR_BUFFER
from olympiad.marshal.tasks.model.task_rules import hash_of_files
from olympiad.staff.collect.names import portable
from olympiad.staff.results.folders import HANDED_IN
from olympiad.staff.results.table import BEHIND, Results


async def fetch_files(access: Access, results: Results, root: Path) -> None:
    """Fetch them into `root`. A hand-in that differs from its receipt is added to the cautions."""
    places, receipts = {}, {}
    for row in results.rows:
        for rules, mark in results.marks(row):
            if made := mark.hand_in:
                places[name := f"{HAND_INS}/{made.id}"] = (
                    f"{results.folder(row, rules)}/{HANDED_IN}"
                )
                receipts[name] = made.receipt.sha256
                if run := mark.graded.run:
                    places[f"{RUNS}/{job_of(run)}"] = results.folder(row, rules)
    sums: dict[str, dict[str, str]] = {name: {} for name in places}
    with TemporaryDirectory(dir=root) as spool:
        receive = partial(_receive, Path(spool))
        arrived = await marshal.download(access, ExportGraded(names=[*places]), receive)
        for original, safe in portable(arrived).items():
            kind, id, path = original.split("/", 2)
            target = root / places[f"{kind}/{id}"] / safe.removeprefix(f"{kind}/{id}/")
            target.parent.mkdir(parents=True, exist_ok=True)
            sums[f"{kind}/{id}"][path] = checksum(arrived[original].replace(target))
    for notebook in root.glob(f"{BEHIND}/*/*/*/executed.ipynb") if results.anonymous else ():
        _remove_times(notebook)
    for name, sha256 in receipts.items():
        if hash_of_files(sums[name]) != sha256:
            results.cautions.append(f"{places[name]} is missing or damaged on the share")


def _remove_times(notebook: Path) -> None:
    """Remove when each cell ran, since that would show who had extra time."""
    with suppress(AttributeError, KeyError, RecursionError, TypeError, ValueError):
        content = json.loads(notebook.read_bytes())
        for cell in content["cells"]:
            cell.get("metadata", {}).pop("execution", None)
        notebook.write_text(json.dumps(content, indent=1))


def _receive(spool: Path, stream: BinaryIO) -> dict[str, Path]:
    """Save a tar's files under numbers, since portable names can be chosen only once all are known.

    Returns where each file is, by its name in the tar.
    """
    arrived: dict[str, Path] = {}
    try:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=TAR_BUFFER) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    arrived[member.name] = spool / str(member.offset)
                    with arrived[member.name].open("wb") as copy:
                        shutil.copyfileobj(content, copy)
    except tarfile.TarError as error:
        raise OlympiadError(f"the steward's answer was damaged: {error}") from None
    return arrived
