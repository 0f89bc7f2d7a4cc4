"""Programs from conda-forge."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from olympiad.deploy.downloads.cache import DownloadCache, Item, open_cache
from olympiad.errors import OlympiadError


def stock(cache: DownloadCache, name: str, label: str, specs: Sequence[str]) -> Item:
    """Install packages in a folder of the download cache, in the background."""

    def make(folder: Path) -> None:
        with TemporaryDirectory(dir=cache.folder) as scratch:
            install(specs, folder, Path(scratch))

    return cache.stock(name, label, specs, make)


def installed(name: str, label: str, specs: Sequence[str], console: Console | None = None) -> Path:
    """The folder that holds those packages, which are fetched the first time."""
    with open_cache(console or Console(stderr=True)) as cache:
        return stock(cache, name, label, specs).wait()


def install(
    specs: Sequence[str], prefix: Path, downloads: Path, runs_at: str | None = None
) -> None:
    """Install packages.

    `runs_at` is where the prefix will be found when it runs, if not where it is.
    """
    import rattler  # Late: it is slow to import, and seldom needed.

    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records,
            prefix,
            cache_dir=downloads / "packages",
            show_progress=False,
            alternative_target_prefix=runs_at,
        )

    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's errors have no narrower base.
        raise OlympiadError(f"cannot get {specs[0]} from conda-forge: {error}") from None
