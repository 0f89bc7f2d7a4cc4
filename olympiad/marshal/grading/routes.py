"""The requests about grading that need only the share, and not the steward's gradebook."""

import tarfile
from typing import BinaryIO

from olympiad.marshal.grading import folders
from olympiad.marshal.grading.model.requests import ExportGraded
from olympiad.marshal.history.model.requests import TAR_BUFFER
from olympiad.marshal.marking.files import read_piece
from olympiad.marshal.marking.model.requests import ReadHandedIn
from olympiad.marshal.storage import fresh


def export_graded(request: ExportGraded, out: BinaryIO) -> None:
    with tarfile.open(fileobj=out, mode="w|", bufsize=TAR_BUFFER) as tar:
        for name in request.names:
            if (folder := fresh.path(folders.root() / name)).is_dir():
                tar.add(folder, name)


ROUTES = [ExportGraded.handled_by(export_graded), ReadHandedIn.handled_by(read_piece)]
