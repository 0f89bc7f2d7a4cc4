"""The locked packages, fetched and unpacked on the laptop as they are to lie on the share."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import httpx2
from installer import install
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile
from rich.console import Console
from rich.progress import Progress

from olympiad.config.local_files import LocalFile, files_in
from olympiad.downloads.bundle import checksum
from olympiad.downloads.cache import open_cache
from olympiad.downloads.download import Downloader
from olympiad.errors import OlympiadError, first_line
from olympiad.marshal.model.push import PACKAGES
from olympiad.materials.lock import LockedPackages, Wheel


def listing(packages: LockedPackages) -> bytes:
    """What the share keeps beside them, by which a push knows whether they are there."""
    wheels = (
        f"{each.name}=={each.version} --hash=sha256:{each.sha256}" for each in packages.wheels
    )
    return "\n".join([f"# Python {packages.python}", *wheels, ""]).encode()


def wheel_entry(wheel: Wheel) -> str:
    """Its place in a bundle, or in the download cache."""
    return f"wheels/{unquote(wheel.source.rpartition('/')[2])}"


def fetch_wheels(
    packages: LockedPackages, folder: Path, store: Path, console: Console
) -> list[Path]:
    """The wheels' files. Those that `store` lacks are downloaded into it."""
    with (
        Progress(console=console, transient=True, disable=not console.is_terminal) as progress,
        httpx2.Client(follow_redirects=True, timeout=60) as http,
        ThreadPoolExecutor(4) as threads,
    ):
        fetch = partial(_fetch, Downloader(http, progress), folder, store)
        return list(threads.map(fetch, packages.wheels))


def package_files(
    packages: LockedPackages, folder: Path, store: Path, console: Console
) -> dict[str, LocalFile]:
    wheels = fetch_wheels(packages, folder, store, console)
    with open_cache(console) as cache:
        unpack = partial(_unpack, wheels, packages.python)
        unpacked = cache.stock("packages", "the packages ready", listing(packages), unpack).wait()
    return {
        path: file._replace(executable=file.executable or path.startswith(f"{PACKAGES}/bin/"))
        for path, file in files_in(unpacked / "prefix", PACKAGES).items()
    }


def _fetch(downloader: Downloader, folder: Path, store: Path, wheel: Wheel) -> Path:
    if "://" not in wheel.source:
        return folder / wheel.source
    if not ((file := store / wheel_entry(wheel)).exists() and checksum(file) == wheel.sha256):
        try:
            downloader.save(wheel.source, file, wheel.sha256, file.name)
        except httpx2.HTTPError as error:
            raise OlympiadError(f"cannot fetch {file.name}: {first_line(error)}") from None
    return file


def _unpack(wheels: list[Path], python: str, into: Path) -> None:
    """Laid out as Python's `user` scheme on Linux, whatever the laptop runs."""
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
