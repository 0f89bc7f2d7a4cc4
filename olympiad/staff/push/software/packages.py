"""Downloading the locked packages, and unpacking them in the layout that they have on the share."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx2
from installer import install
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile
from rich.console import Console
from rich.progress import Progress

from olympiad.config.tasks.local_files import LocalFile, files_in
from olympiad.deploy.downloads.bundle import checksum
from olympiad.deploy.downloads.cache import open_cache
from olympiad.deploy.downloads.download import Downloader
from olympiad.errors import OlympiadError, first_line
from olympiad.staff.push.software.lock import LockedPackages, Wheel

Locate = Callable[[], Mapping[str, str]]
"""A function that asks the package index for the wheels' URLs, and returns them by file name."""


def listing(packages: LockedPackages) -> bytes:
    """The list of the packages that is kept on the share.

    A push compares it, to learn whether the share already has these packages.
    """
    wheels = (
        f"{each.name}=={each.version} --hash=sha256:{each.sha256}" for each in packages.wheels
    )
    return "\n".join([f"# Python {packages.python}", *wheels, ""]).encode()


def wheel_entry(wheel: Wheel) -> str:
    """A wheel's path in a bundle or in the download cache."""
    return f"wheels/{wheel.file}"


def fetch_wheels(
    packages: LockedPackages, folder: Path, store: Path, locate: Locate, console: Console
) -> list[Path]:
    """Return the paths of the wheels, after downloading those that `store` lacks.

    The package index is asked only if some are lacking.
    """
    files = [folder / w.source if w.source else store / wheel_entry(w) for w in packages.wheels]
    missing = {
        file: wheel
        for file, wheel in zip(files, packages.wheels, strict=True)
        if not (wheel.source or (file.exists() and checksum(file) == wheel.sha256))
    }
    addresses = locate() if missing else {}
    with (
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
        httpx2.Client(follow_redirects=True, timeout=60) as http,
        ThreadPoolExecutor(4) as threads,
    ):
        fetch = partial(_fetch, Downloader(http, progress), addresses)
        list(threads.map(fetch, missing, missing.values()))
    return files


def package_files(
    packages: LockedPackages,
    folder: Path,
    store: Path,
    locate: Locate,
    prefix: str,
    console: Console,
) -> dict[str, LocalFile]:
    """The packages' files for a push, laid out under `prefix`."""
    wheels = fetch_wheels(packages, folder, store, locate, console)
    with open_cache(console) as cache:
        unpack = partial(_unpack, wheels, packages.python)
        unpacked = cache.stock("packages", "the packages ready", listing(packages), unpack).wait()
    return {
        path: file._replace(executable=file.executable or path.startswith(f"{prefix}/bin/"))
        for path, file in files_in(unpacked / "prefix", prefix).items()
    }


def _fetch(downloader: Downloader, addresses: Mapping[str, str], file: Path, wheel: Wheel) -> None:
    if wheel.file not in addresses:
        raise OlympiadError(
            f"the package index does not have {wheel.file}. To choose anew, delete the lock file"
        )
    try:
        downloader.save(addresses[wheel.file], file, wheel.sha256, file.name)
    except httpx2.HTTPError as error:
        raise OlympiadError(f"cannot fetch {file.name}: {first_line(error)}") from None


def _unpack(wheels: list[Path], python: str, into: Path) -> None:
    """Install the wheels as in Python's `user` scheme on Linux, even on another system."""
    (prefix := into / "prefix").mkdir()
    library = prefix / f"lib/python{python}/site-packages"
    scheme = {"purelib": library, "platlib": library, "scripts": prefix / "bin", "data": prefix}
    scheme["headers"] = prefix / "include"
    destination = SchemeDictionaryDestination(
        {name: str(path) for name, path in scheme.items()},
        interpreter="python",
        script_kind="posix",
        overwrite_existing=True,
    )
    for wheel in wheels:
        with WheelFile.open(wheel) as source:
            install(source, destination, {"INSTALLER": b"olympiad\n"})
    for script in prefix.glob("bin/*"):
        if script.is_file() and (text := script.read_bytes()).startswith(b"#!python\n"):
            script.write_bytes(b"#!/usr/bin/env " + text[2:])
