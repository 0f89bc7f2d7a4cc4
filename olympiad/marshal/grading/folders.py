"""Where grading keeps things on the share. A Job mounts single folders of these, and no more.

hand-ins/<id>/   what was handed in
runs/<job>/      a run's executed notebook, its log and its output/
views/<name>/    a task's files as a Job sees them, as hard links
"""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from olympiad.marshal.hall.model.protocol import GRADING_FOLDER, HAND_INS, RUNS
from olympiad.marshal.storage import disk, fresh, share


def root() -> Path:
    return share.OWN / GRADING_FOLDER


def of_hand_in(id: str) -> Path:
    return root() / HAND_INS / id


def of_run(job: str) -> Path:
    return root() / RUNS / job


def of_view(name: str) -> Path:
    return root() / "views" / name


def discard_drafts() -> None:
    """Delete the drafts that the last steward left."""
    shutil.rmtree(root() / "drafts", ignore_errors=True)


@contextmanager
def whole(folder: Path) -> Iterator[Path]:
    """A draft to fill. It takes the folder's place in one step, once it is on the disk."""
    (draft := root() / "drafts" / uuid.uuid4().hex).mkdir(parents=True)
    try:
        yield draft
        files = (path for path in draft.rglob("*") if path.is_file())
        # 1,000 files are enough, since with that many `sync` flushes the whole filesystem.
        disk.sync([*islice(files, 1000)])
        folder.parent.mkdir(exist_ok=True)
        shutil.rmtree(fresh.path(folder), ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
