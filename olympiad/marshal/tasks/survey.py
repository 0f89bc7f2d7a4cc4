"""Telling the laptop how the share differs from its folders. It changes nothing."""

import os
import time
from contextlib import suppress

from olympiad.marshal.hall import record
from olympiad.marshal.storage import share
from olympiad.marshal.tasks import manifest
from olympiad.marshal.tasks.incoming import Incoming, place_of
from olympiad.marshal.tasks.model.ended_rounds import ended_rounds
from olympiad.marshal.tasks.model.pushed import fingerprint
from olympiad.marshal.tasks.model.requests import Survey, SurveyShare
from olympiad.marshal.tasks.release import Tasks


def survey(request: SurveyShare) -> Survey:
    """Compare the share with the laptop's folders.

    Only one folder is read into memory at a time, and only those that differ are kept.
    """
    revision, written, incoming = manifest.revision(), manifest.written(), Incoming()
    placed, ended = incoming.placed(), rounds_that_ended()
    matching, differing, damaged = set(), manifest.restored(ended), {}
    for folder in (each for each in manifest.folders() if each.is_in(*request.areas)):
        files, intact = folder.files(), _sizes_if_older(folder.path, written)
        for path, file in files.items():
            if path in placed:
                files[path] = placed[path]
            elif intact.get(path) != file.size:
                files[path], damaged[path] = file._replace(sha256=""), file.sha256
        facts = ((p, it.size, it.stamp or it.sha256, it.executable) for p, it in files.items())
        is_whole = all(file.sha256 for file in files.values())
        if is_whole and fingerprint(facts) == request.folders.get(folder.path):
            matching.add(folder.path)
        else:
            differing |= files
    space = os.statvfs(share.OWN)
    return Survey(
        matching=matching,
        files=differing,
        damaged=damaged,
        arrived=incoming.arrived(),
        free=space.f_bavail * space.f_frsize,
        ended=sorted(ended),
        is_unfinished=bool(placed or Tasks(share.OWN).unfinished()),
        held_back=held_back(),
        revision=revision,
    )


def held_back() -> list[str]:
    """Sentences about the files that seats do not get, in the rounds that have not ended."""
    rounds, ended = record.fetch()[0].spec.rounds, rounds_that_ended()
    return Tasks(share.OWN).held_back(each.name for each in rounds if each.name not in ended)


def rounds_that_ended() -> set[str]:
    return ended_rounds(record.fetch()[0].clock(now := time.time()), now)


def _sizes_if_older(folder: str, moment: int) -> dict[str, int]:
    """The size of each entry of a folder that has not been changed since a moment.

    NFS sends the attributes in bulk, along with the listing.
    """
    area, _, rest = folder.partition("/")
    with suppress(OSError), os.scandir(place_of(area) / rest) as entries:
        found = ((each.name, each.stat(follow_symlinks=False)) for each in entries)
        return {f"{folder}/{name}": it.st_size for name, it in found if it.st_mtime_ns <= moment}
    return {}
