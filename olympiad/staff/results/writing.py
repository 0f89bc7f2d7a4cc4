"""Writing the results. They replace earlier results in their folders, and no other file."""

from collections.abc import Callable
from pathlib import Path

from olympiad.staff.results import pages, sheets
from olympiad.staff.results.folders import Folders
from olympiad.staff.results.table import Results

AddFiles = Callable[[Results, Path], None]
"""Puts the files behind the scores into the jury's folder."""


def write_results(results: Results, folders: Folders, add_files: AddFiles | None = None) -> None:
    with folders.drafts(results) as (public, jury):
        if add_files:
            add_files(results, jury)
        sheets.write(results, public, jury)
        pages.write(results, public, jury)
