"""crane and Helm, which only `olympiad bundle` needs."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from olympiad.downloads import conda
from olympiad.downloads.cache import open_cache

_PACKAGES = ("crane==0.21.6", "kubernetes-helm==4.2.0")


@cache
def tool(name: str) -> Path:
    """The program, which is fetched the first time."""
    with open_cache(Console(stderr=True)) as downloads:

        def install(folder: Path) -> None:
            with TemporaryDirectory(dir=downloads.folder) as scratch:
                conda.install(_PACKAGES, folder, Path(scratch))

        return downloads.stock("tools", "crane and Helm", _PACKAGES, install).wait() / "bin" / name
