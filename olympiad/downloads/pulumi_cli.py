"""Pulumi's command, for an organiser who has never installed it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from olympiad.config.versions import PULUMI
from olympiad.downloads import conda
from olympiad.downloads.shelf import Item, Shelf, open_shelf

_PACKAGES = (f"pulumi-core=={PULUMI}", f"pulumi-sdk-python=={PULUMI}")


def stock_pulumi(shelf: Shelf) -> Item:
    def install(folder: Path) -> None:
        with TemporaryDirectory(dir=shelf.folder) as scratch:
            conda.install(_PACKAGES, folder, Path(scratch))

    return shelf.stock("pulumi", "Pulumi", _PACKAGES, install)


def pulumi_root() -> Path | None:
    """The folder whose bin/ holds it. None if the user has their own."""
    if shutil.which("pulumi"):
        return None
    with open_shelf(Console(stderr=True)) as shelf:
        return stock_pulumi(shelf).wait()
